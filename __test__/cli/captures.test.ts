import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { readCapture } from '../../js/cli/capture';
import { Misuse } from '../../js/cli/command';
import { rawRequest } from '../support/cli';
import { SEEDED } from '../support/fixtures';

const headers = { 'x-signature': 'sha256=00', 'x-time': '1' };
const SAVED = [
  rawRequest({ headers: { ...headers, 'content-length': 7 }, body: '{"a":1}\n' }),
  rawRequest({
    headers: { 'transfer-encoding': 'chunked' },
    body: '3\r\n{"a\r\n4;x\r\n":1}\r\n0\r\n\r\n',
  }),
  "  -H 'x-signature: a' \\\n> x-time: 1\nx-id:\nnext line",
  JSON.stringify({ headers, body: 'e30=', isBase64Encoded: true, rawQueryString: 'a=1' }),
  JSON.stringify({ headers: [{ name: 'x-a', value: 'b' }, ['x-b', 1]], postData: { text: '{}' } }),
];

const piece = fc.oneof(
  fc.constantFrom('\r\n', '\n\n', '\r', ':', '"', 'null', '[', 'ffffffff', '\0', '\xef\xbb\xbf'),
  fc.string({ unit: 'binary', maxLength: 4 }),
);
const damaged = fc
  .tuple(
    fc.constantFrom(...SAVED),
    fc.array(fc.tuple(fc.nat(), fc.nat(8), piece), { maxLength: 4 }),
  )
  .map(([saved, edits]) =>
    edits.reduce((text, [place, removed, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + removed);
    }, saved),
  );
const names = ['headers', 'body', 'postData', 'method', 'url', 'rawQueryString', 'x-a'];
const oddJson = fc
  .oneof(
    fc.jsonValue(),
    fc.dictionary(fc.constantFrom(...names), fc.oneof(fc.jsonValue(), fc.constant(headers))),
  )
  .map((value) => JSON.stringify(value));

test('any file gives headers and no more body than it holds, or a plain refusal', () => {
  const outcomes = new Set();
  const files = fc.oneof(damaged, oddJson).map((text) => Buffer.from(text, 'latin1'));
  const property = fc.property(files, (file) => {
    try {
      const { headers: found, body } = readCapture(file);
      assert.ok(found.size > 0);
      // A byte that is not UTF-8 grows to three in a JSON capture.
      if (Buffer.isBuffer(body)) assert.ok(body.length <= 3 * file.length);
      outcomes.add('read');
    } catch (error) {
      if (!(error instanceof Misuse)) throw error;
      outcomes.add('refused');
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 5000 });
  assert.equal(outcomes.size, 2);
});

test('a raw request gives back the exact bytes of its body, however they are framed', () => {
  const bodies = fc.uint8Array().map((bytes) => Buffer.from([...Buffer.from('{'), ...bytes]));
  const property = fc.property(bodies, fc.integer({ min: 1, max: 9 }), (body, size) => {
    const text = body.toString('latin1');
    const chunks = text.match(new RegExp(`.{1,${size}}`, 'gs'));
    for (const [framing, framed] of [
      [{}, text],
      [{ 'Content-Length': body.length }, `${text}\n`],
      [
        { 'Transfer-Encoding': 'chunked' },
        [...chunks, ''].map((chunk) => `${chunk.length}\r\n${chunk}\r\n`).join(''),
      ],
    ]) {
      const saved = rawRequest({ headers: { ...headers, ...framing }, body: framed });
      assert.deepEqual(readCapture(Buffer.from(saved, 'latin1')).body, body);
    }
  });
  fc.assert(property, SEEDED);
});
