// A receiver keeps a small body as text, and copies any other only once it has to wait.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { webhooks } from 'hookvouch';
import { KEY, SEEDED, signed } from '../support/fixtures';
import { basicStore, batchScheme, listQueue, recording, settle } from '../support/receiver';

/** An object of exactly this many bytes, which ends in characters of two, three and four. */
const ofSize = (bytes) => `{"a":"${'x'.repeat(bytes - 17)}é€🙏"}`;

const BODIES = {
  ASCII: '{"a":"b"}',
  'white space and escapes': '{ "a" : "\\u00e9\\ud800\\u0000" }\r\n',
  'a replacement character': '{"a":"\ufffd"}',
  'the largest that is kept as text': ofSize(4096),
  'one byte more': ofSize(4097),
  'a byte order mark': '\ufeff{"a":"é"}',
  'a long integer': '{"a":820982911946154508}',
  'a form': 'payload=%7B%22a%22%3A%22%C3%A9%22%7D',
  'an array': '[{"a":"é"}]',
};

const WAYS = {
  'at once': () => ({}),
  'after a look-up': () => ({ secrets: async () => KEY, tenant: null }),
  'after a wait for the store': () => ({ store: basicStore(), namespace: 'a' }),
  'through a queue': () => ({ queue: listQueue() }),
};

/** What a handler was given, read only after the caller has wiped its buffer. */
async function handed(text, options) {
  const calls = [];
  const { receiver } = recording({
    scheme: 'github',
    otherwise: (payload, { delivery }) => void calls.push({ payload, delivery }),
    ...options,
  });
  const request = signed('github', Buffer.from(text), { type: 'push' });
  const expected = webhooks.parse(request.body, request.headers, KEY, { scheme: 'github' });
  const reply = receiver.handle(request);
  request.body.fill(' ');
  assert.equal((await reply).status, 200);
  for (const job of options.queue?.jobs ?? []) await receiver.process(job);
  await settle();
  assert.equal(calls.length, 1);
  return { ...calls[0], expected };
}

for (const [way, options] of Object.entries(WAYS)) {
  test(`a handler that runs ${way} gets the signed bytes, though the caller reuses its buffer`, async () => {
    for (const [name, text] of Object.entries(BODIES)) {
      const { payload, delivery, expected } = await handed(text, options());
      assert.deepEqual([payload, delivery.json()], [expected, expected], name);
      assert.notEqual(delivery.json(), payload, name);
      assert.deepEqual(delivery.body, Buffer.from(text), name);
      assert.deepEqual(delivery.json(), expected, name);
    }
  });
}

test('any text comes back as the bytes that were signed', () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary', maxLength: 1500, size: 'max' }), async (a) => {
      const text = JSON.stringify({ a });
      const { payload, delivery } = await handed(text, {});
      assert.deepEqual([payload, delivery.body], [{ a }, Buffer.from(text)]);
    }),
    SEEDED,
  ));

test('a genuine body that is not UTF-8 reaches no handler, and a job holds its very bytes', async () => {
  for (const odd of [[0xff], [0xc3], [0xc0, 0xa2], [0xed, 0xa0, 0x80], [0xf4, 0x90, 0x80, 0x80]]) {
    const body = Buffer.from([...Buffer.from('{"a":"'), ...odd, ...Buffer.from('"}')]);
    for (const scheme of ['utilia', 'github']) {
      const { send, events } = recording({ scheme });
      const answer = await send(signed(scheme, body, { type: 'push' }));
      assert.deepEqual([answer, events], ['500 failed BODY_INVALID', []]);
    }
    const queue = listQueue();
    await recording({ scheme: 'github', queue }).send(signed('github', body, { type: 'push' }));
    assert.equal(queue.jobs[0].bodyBase64, body.toString('base64'));
  }
});

test('each item of a batch gets its own bytes, though the caller reuses its buffer', async () => {
  const items = ['é', '€', '🙏'].map((id) => JSON.stringify({ id, type: 'a' }));
  const scheme = batchScheme({ batch: { field: 'all' } });
  const bodies = [];
  const otherwise = (_, { delivery }) => void bodies.push(`${delivery.body}`);
  const request = signed(scheme, Buffer.from(`{"all":[${items}]}`));
  const answer = recording({ scheme, otherwise }).send(request);
  request.body.fill(' ');
  assert.deepEqual([await answer, bodies], ['200 handled', items]);
});
