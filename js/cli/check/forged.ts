// Deliveries that a receiver must refuse.
import type { Scheme } from '../../schemes';
import { strangerKey, type Probe } from './kit';

const TEN_MINUTES_MS = 600_000;
const hasTimestamp = (scheme: Scheme): boolean => scheme.timestamp !== null;
const NEEDS_SIGNATURE = 'Refuse a request that has no signature, instead of skipping the check.';
const NEEDS_KEY =
  "Skip a key whose variable is unset, such as the previous key's, and never turn it into text: anyone can sign with that.";

export const FORGED: Probe[] = [
  {
    name: 'forged with another key',
    send: (kit) => kit.send({ secret: strangerKey() }),
    fix: 'The receiver does not act on the signature check. Refuse the request before anything else if that fails, samples included.',
  },
  {
    name: 'altered after signing',
    send(kit) {
      const { body, headers } = kit.sign({
        write: (event) => JSON.stringify({ ...event, amount: 10 }),
      });
      return kit.post({
        body: Buffer.from(body.toString().replace('"amount":10', '"amount":99')),
        headers,
      });
    },
    fix: 'Compute the signature over the whole body that arrived, and compare it with the header.',
  },
  {
    name: 'unsigned',
    send: (kit) => kit.sendWithSignatures(() => undefined),
    fix: NEEDS_SIGNATURE,
  },
  {
    name: 'empty signature',
    send: (kit) => kit.sendWithSignatures(() => ''),
    fix: NEEDS_SIGNATURE,
  },
  {
    name: 'signature cut short',
    send: (kit) => kit.sendWithSignatures((value) => value.slice(0, -32)),
    fix: 'Compare whole digests, in constant time, after checking that their lengths are equal.',
  },
  {
    name: 'forged, list header only',
    appliesTo: (scheme) => scheme.habits.listHeader !== null,
    send: (kit) =>
      kit.sendWithSignatures(
        (value, name) => (name === kit.scheme.habits.listHeader ? value : undefined),
        { secret: strangerKey() },
      ),
    fix: NEEDS_SIGNATURE,
  },
  {
    name: 'stale, ten minutes old',
    appliesTo: hasTimestamp,
    send: (kit) => kit.send({ ageMs: TEN_MINUTES_MS }),
    fix: 'Refuse a timestamp more than five minutes old, and mind its unit, or a captured request can be replayed.',
  },
  {
    name: 'ten minutes in the future',
    appliesTo: hasTimestamp,
    send: (kit) => kit.send({ ageMs: -TEN_MINUTES_MS }),
    fix: 'Compare the absolute difference between the timestamp and your clock.',
  },
  {
    name: 'signed over the body only',
    appliesTo: hasTimestamp,
    send: (kit) => kit.send({ signer: 'signBodyOnly' }),
    fix: 'Accept only a signature that covers the timestamp too, or a captured request can be replayed for ever.',
  },
  {
    name: 'signed with the empty key',
    send: (kit) => kit.send({ signer: 'signUnchecked', secret: '' }),
    fix: NEEDS_KEY,
  },
  {
    name: 'signed with the key "undefined"',
    send: (kit) => kit.send({ signer: 'signUnchecked', secret: 'undefined' }),
    fix: NEEDS_KEY,
  },
];
