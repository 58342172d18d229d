// Deliveries that a receiver must accept.
import { sendsForms } from '../../testing/body';
import { canOverlap } from '../../testing/conduct';
import { writePayload } from '../sample';
import { KEY_PAIR_ADVICE, usesKeyPair } from '../throwaway-key';
import { agesOf } from './clock';
import type { Kit, Probe } from './kit';

const ANY_SIGNATURE =
  'During a key renewal a delivery has several signatures. Accept it if any of them matches any of your keys.';

export function genuineProbes(kit: Kit): Probe[] {
  const { definition } = kit;
  const { window, inside } = agesOf(kit);
  const isForm = sendsForms(definition);
  // After a signed URL, white space could belong to either, so a careful receiver refuses it.
  const margin = kit.endpoint.scheme.signsUrl ? '' : ' ';
  return [
    {
      name: 'genuine, compact',
      send: () => kit.send(),
      fix: firstAdvice(kit),
    },
    {
      name: 'genuine, oddly spaced',
      applies: !isForm,
      send: () =>
        kit.send({
          write: (payload) =>
            `${margin}${JSON.stringify(payload, null, 3).replaceAll('\n', ' \r\n')}\n`,
        }),
      fix: 'Hash the raw bytes of the body. Do not trim it, or parse it and write it again.',
    },
    {
      name: 'genuine, non-ASCII',
      send: () =>
        kit.send({
          fields: { note: 'Año ≥ 12 € 🎉 é' },
          write: (payload) => writePayload(definition, payload).replace('é', '\\u00e9'),
        }),
      fix: isForm
        ? 'Decode the names and values of the form as UTF-8, with + as a space, before you sort and hash them.'
        : 'Hash the raw bytes of the body. Do not decode them to text and encode them again.',
    },
    {
      name: 'genuine, JSON',
      applies: definition.url?.bodyHashParameter !== undefined,
      send: () => kit.send({ write: JSON.stringify }),
      fix: `If this endpoint gets JSON: the URL alone is signed then, and its ${definition.url?.bodyHashParameter} parameter is the hash of the body.`,
      isOnlyWarning: () => true,
    },
    {
      name: 'genuine, several events',
      applies: definition.batch !== undefined,
      send: () => kit.send({ samples: [kit.sample(), kit.sample(), kit.sample()] }),
      fix: 'One request can bring several events. Handle each of them, and then answer once.',
    },
    {
      name: 'genuine, a retry',
      async send() {
        const samples = [kit.sample()];
        await kit.send({ samples, ageMs: 2000 });
        return kit.send({ samples });
      },
      fix: 'Answer 2xx to a delivery that you have handled before, or the sender takes it for a failure.',
    },
    {
      name: `genuine, ${inside.words} old`,
      applies: definition.timestamp !== undefined,
      send: () => kit.send({ ageMs: inside.ms }),
      fix: `Allow ${window.words} either way: a narrower window loses events when a clock drifts.`,
      isOnlyWarning: () => true,
    },
    {
      name: 'mid-renewal, you hold the old key',
      applies: canOverlap(definition),
      send: () => kit.sendMidRenewal('previous'),
      fix: ANY_SIGNATURE,
    },
    {
      name: 'mid-renewal, you hold the new key',
      applies: canOverlap(definition),
      send: () => kit.sendMidRenewal('new'),
      fix: ANY_SIGNATURE,
    },
    {
      name: 'genuine, 200 KB',
      // A form writes each of these bytes, but the full stop, as three.
      send: () => kit.send({ fields: { note: 'ñ€.'.repeat(isForm ? 12_750 : 34_000) } }),
      fix: "Read the whole body as bytes, and raise its size limit. For Express: express.raw({ type: () => true, limit: '5mb' }).",
      // A server that refuses a large body may close the connection before its answer is read.
      isOnlyWarning: (status) => status === 413 || status === undefined,
    },
  ];
}

function firstAdvice({ definition, endpoint }: Kit): string {
  return [
    'Check the URL, that the receiver has this key and signs what the sender does, and its clock. Answer 2xx to a type that you do not handle.',
    usesKeyPair(definition) && KEY_PAIR_ADVICE,
    endpoint.scheme.signsUrl && 'If the receiver expects another address, give that with --url.',
  ]
    .filter(Boolean)
    .join(' ');
}
