// The receiver's entry points with no network, beside a plain function that does the same work.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { createReceiver, memoryStore, type Store } from 'hookvouch';
import { generatedBody, KEY, RECORDS, requestHeaders, SIZES } from './bodies';
import { formatTime, printTable, race, ratio, sink } from './harness';
import { plainVerifier } from './node-crypto';

/** Releases in place of completing, so that one signed request is new every time. */
function forgetful(): Store {
  const store = memoryStore();
  return {
    ...store,
    claim(entry) {
      const claim = store.claim(entry) as { release(): void };
      return { tx: undefined, complete: claim.release, release: claim.release };
    },
  };
}

const verify = plainVerifier([KEY]);
const claimed = new Set<string>();

async function plain(body: Buffer, headers: Record<string, string>): Promise<string> {
  const bytes = Buffer.from(body);
  verify(bytes, (name) => headers[name]);
  const keys = [headers['x-utilia-delivery-id']!, bytes].map((part) =>
    createHash('sha256').update('bench').update(part).digest('hex'),
  );
  if (keys.some((key) => claimed.has(key))) throw new Error('busy');
  for (const key of keys) claimed.add(key);
  await (sink.last = JSON.parse(bytes.toString()));
  for (const key of keys) claimed.delete(key);
  return JSON.stringify({ outcome: 'handled' });
}

/** Large bodies cost what SHA-256 and `JSON.parse` cost, so there the target is to be level. */
const floorFor = (bytes: number): number => (bytes <= 2000 ? 1.5 : 0.95);

export async function adapters(): Promise<void> {
  const receiver = createReceiver({
    scheme: 'utilia',
    secrets: KEY,
    store: forgetful(),
    namespace: 'bench',
    maxBodyBytes: 30e6,
    otherwise: (event) => (sink.last = event),
  });
  const rows: Record<string, string[]> = {};
  const ratios = ['`receiver.handle` against plain'];
  for (const bytes of Object.values(SIZES)) {
    const body = generatedBody(bytes, RECORDS.accented) as Buffer<ArrayBuffer>;
    const headers = requestHeaders(body, 'utilia');
    const base64 = body.toString('base64');
    const response = { writeHead: () => response, end() {} };
    const times = await race({
      'Plain `node:crypto`': () => plain(body, headers),
      '`receiver.handle`': () => receiver.handle({ body, headers }),
      '`receiver.node`': () =>
        receiver.node(
          Object.assign(Readable.from([body]), { headers }) as never,
          response as never,
        ),
      '`receiver.fetch`': () =>
        receiver.fetch(new Request('http://localhost/', { method: 'POST', body, headers })),
      '`receiver.lambda`': () => receiver.lambda({ body: base64, isBase64Encoded: true, headers }),
    });
    for (const [name, time] of Object.entries(times))
      (rows[name] ??= [name]).push(formatTime(time));
    ratios.push(ratio(times['Plain `node:crypto`'], times['`receiver.handle`'], floorFor(bytes)));
  }
  printTable(
    'Time a delivery, with making the request',
    ['Entry', ...Object.keys(SIZES)],
    [...Object.values(rows), ratios],
  );
}
