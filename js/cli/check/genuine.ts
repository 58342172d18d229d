// Deliveries that a receiver must accept.
import { conductOf } from '../../testing/conduct';
import type { Probe } from './kit';

const canOverlap: Probe['appliesTo'] = (scheme) => conductOf(scheme).canOverlap;
const ANY_SIGNATURE =
  'During a key renewal a delivery has several signatures. Accept it if any of them matches any of your keys.';

export const GENUINE: Probe[] = [
  {
    name: 'genuine, compact',
    send: (kit) => kit.send(),
    fix: 'Check the URL, that the receiver has this key and signs what the sender does, and its clock. Answer 2xx to a type that you do not handle.',
  },
  {
    name: 'genuine, oddly spaced',
    send: (kit) =>
      kit.send({
        write: (event) => ` ${JSON.stringify(event, null, 3).replaceAll('\n', ' \r\n')}\n`,
      }),
    fix: 'Hash the raw bytes of the body. Do not trim it, or parse it and write it again.',
  },
  {
    name: 'genuine, non-ASCII',
    send: (kit) =>
      kit.send({
        write: (event) =>
          JSON.stringify({ ...event, note: 'Año ≥ 12 € 🎉 é' }).replace('é', '\\u00e9'),
      }),
    fix: 'Hash the raw bytes of the body. Do not decode them to text and encode them again.',
  },
  {
    name: 'genuine, a retry',
    async send(kit) {
      const sample = kit.sample();
      await kit.send({ sample, ageMs: 2000 });
      return kit.send({ sample });
    },
    fix: 'Answer 2xx to a delivery that you have handled before, or the sender takes it for a failure.',
  },
  {
    name: 'genuine, two minutes old',
    appliesTo: (scheme) => scheme.timestamp !== null,
    send: (kit) => kit.send({ ageMs: 120_000 }),
    fix: 'Allow five minutes either way: a narrower window loses events when a clock drifts.',
    isOnlyWarning: () => true,
  },
  {
    name: 'mid-renewal, you hold the old key',
    appliesTo: canOverlap,
    send: (kit) => kit.sendMidRenewal('previous'),
    fix: ANY_SIGNATURE,
  },
  {
    name: 'mid-renewal, you hold the new key',
    appliesTo: canOverlap,
    send: (kit) => kit.sendMidRenewal('new'),
    fix: ANY_SIGNATURE,
  },
  {
    name: 'genuine, 200 KB',
    send: (kit) =>
      kit.send({ write: (event) => JSON.stringify({ ...event, note: 'ñ€.'.repeat(34_000) }) }),
    fix: "Read the whole body as bytes, and raise its size limit. For Express: express.raw({ type: () => true, limit: '5mb' }).",
    // A server that refuses a large body may close the connection before its answer is read.
    isOnlyWarning: (status) => status === 413 || status === undefined,
  },
];
