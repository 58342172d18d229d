import { webhooks, type Scheme } from 'hookvouch';
import { githubPayloads } from '../__test__/ecosystem';

export const KEY = 'whsec_c2VjcmV0LWZvci10aGUtYmVuY2htYXJr';
export const OTHER_KEY = 'whsec_YW5vdGhlci1iZW5jaG1hcmstc2VjcmV0';

export const SIZES = { '200 B': 200, '2 KB': 2000, '50 KB': 50_000, '1 MB': 1e6, '25 MB': 25e6 };

const ENVELOPE = {
  event: 'INVOICE_PAID',
  timestamp: '2027-01-01T09:30:00.000Z',
  app: { id: 'app_7f3a91c2', slug: 'billing-sync' },
  data: { id: 'inv_204817b5c9e3' },
  meta: { schemaVersion: '2026-05' },
};

/** The real payload nearest in size, with the fields that hold a type and an id. */
export function realBody(bytes: number): Buffer {
  const bodies = githubPayloads().map((payload) =>
    Buffer.from(JSON.stringify({ event: 'INVOICE_PAID', ...payload })),
  );
  return bodies.toSorted((a, b) => Math.abs(a.length - bytes) - Math.abs(b.length - bytes))[0]!;
}

export function tableBodies(): Record<string, Buffer> {
  return {
    '181 B': Buffer.from(JSON.stringify(ENVELOPE)),
    '1.1 KB': realBody(1100),
    '7.7 KB': realBody(7700),
    '27 KB': realBody(27_000),
  };
}

export const RECORDS = {
  plain: (n: number) =>
    `{"id":"line_${n}","description":"Monthly plan, seat ${n}","cents":${(n * 7919) % 100_000},"paid":true}`,
  accented: (n: number) =>
    `{"id":"línea_${n}","descripción":"Cuota de añadidos según el pedido nº ${n}","importe":"12,50 €"}`,
  emoji: (n: number) => `{"id":"msg_${n}","text":"Thanks 🙏 see you at ${n} 🎉🎉 \\"soon\\" 👩‍💻"}`,
  longNumbers: (n: number) =>
    `{"id":${820_982_911_946_154_508n + BigInt(n) * 104_729n},"at":${1_798_000_000_000_000 + n}}`,
};

/** A UTILIA event of about this size, filled with one kind of record. */
export function generatedBody(
  bytes: number,
  record: (n: number) => string = RECORDS.plain,
): Buffer {
  const records = [];
  for (let size = 40; size < bytes; size += Buffer.byteLength(records.at(-1)!) + 1) {
    records.push(record(records.length));
  }
  return Buffer.from(`{"event":"INVOICE_PAID","data":{"lines":[${records.join(',')}]}}`);
}

/** Signed headers among the others of a request, as Node's HTTP parser gives them. */
export function requestHeaders(
  body: Buffer,
  scheme: Scheme,
  key: string = KEY,
): Record<string, string> {
  const { headers } = webhooks.sign(body, key, { scheme, type: 'INVOICE_PAID' });
  const transport = {
    host: 'hooks.example.com',
    'user-agent': 'sender/1.0',
    accept: '*/*',
    'content-length': `${body.length}`,
  };
  return Object.fromEntries(
    Object.entries({ ...transport, ...headers }).map(([name, value]) => [
      name,
      Buffer.from(value).toString('latin1'),
    ]),
  );
}
