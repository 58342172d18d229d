import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { MemoryBudget } from '../../js/limits/memory-budget';
import { deferred, event, SEEDED, signed } from '../support/fixtures';
import { READING_THE_STREAM } from '../support/frameworks';
import { post, serve } from '../support/http';
import { eventually } from '../support/process';
import { brief, recording } from '../support/receiver';

/** Sends the start of a body and never its end. */
function upload(url, start, headers) {
  const request = httpRequest(url, {
    method: 'POST',
    agent: false,
    headers: { ...signed('utilia').headers, ...headers },
  });
  request.on('error', () => {}).write(start);
  return request;
}

async function answerTo(request) {
  const [response] = await once(request, 'response');
  return brief({ status: response.statusCode, body: await text(response) });
}

for (const [name, mount] of Object.entries(READING_THE_STREAM)) {
  test(`${name}: oversized, slow, compressed and aborted uploads each get their outcome`, async (t) => {
    const { receiver, reports, events } = recording({ maxBodyBytes: 1000, bodyTimeoutMs: 500 });
    const url = `${await mount(t, receiver)}/hook`;
    assert.equal(
      await answerTo(upload(url, '{', { 'content-length': 1e9 })),
      '413 refused BODY_TOO_LARGE',
    );
    assert.equal(await answerTo(upload(url, ' '.repeat(1001))), '413 refused BODY_TOO_LARGE');
    assert.equal(await answerTo(upload(url, '{')), '408 refused BODY_INCOMPLETE');
    assert.equal(
      await answerTo(upload(url, gzipSync('{}'), { 'content-encoding': 'gzip' })),
      '415 refused ENCODING_UNSUPPORTED',
    );

    const aborted = upload(url, '{', { expect: '100-continue' });
    await once(aborted, 'continue');
    aborted.destroy();
    assert.match((await eventually(() => reports[4])).message, /connection closed/);
    assert.deepEqual(events, []);
    assert.equal(brief(await post(url, signed('utilia'))), '200 handled');
  });
}

for (const [name, mount] of Object.entries(READING_THE_STREAM)) {
  test(`${name}: an unsigned upload is refused before its end`, async (t) => {
    const url = `${await mount(t, recording().receiver)}/hook`;
    const request = httpRequest(url, { method: 'POST', headers: { 'content-type': 'text/plain' } });
    request.on('error', () => {}).write('{');
    assert.equal(await answerTo(request), '401 refused SIGNATURE_MISSING');
  });
}

test('a connection that stalls after its refusal is closed', async (t) => {
  const url = await serve(t, recording({ bodyTimeoutMs: 1 }).receiver.node);
  const request = upload(url, '{', { connection: 'keep-alive' });
  const trickle = setInterval(() => request.write(' '), 50);
  t.after(() => clearInterval(trickle));
  assert.equal(await answerTo(request), '408 refused BODY_INCOMPLETE');
  await eventually(() => request.socket.destroyed);
});

/** A Fetch request whose body the test writes. */
function streaming(receiver, headers = signed('utilia').headers) {
  let controller;
  const body = new ReadableStream({ start: (given) => void (controller = given) });
  const reply = receiver
    .fetch(new Request('http://localhost/', { method: 'POST', headers, body, duplex: 'half' }))
    .then(async (response) => brief({ status: response.status, body: await response.text() }));
  const write = (chunk) => (controller.enqueue(chunk), setImmediate());
  return { controller, reply, write };
}

test('a body is the same however it is cut, and whatever length it claims', async () => {
  const cuts = fc.array(fc.nat(300), { maxLength: 30 });
  const claims = fc.option(fc.nat(3000));
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme', size: 'medium' }),
      cuts,
      claims,
      async (note, sizes, claim) => {
        const { receiver, events } = recording();
        const content = event('PAID', { note });
        const { body, headers } = signed('utilia', content);
        const { controller, reply } = streaming(receiver, {
          ...headers,
          ...(claim && { 'content-length': claim }),
        });
        let start = 0;
        for (const size of [...sizes, Infinity])
          controller.enqueue(body.subarray(start, (start += size)));
        controller.close();
        assert.equal(await reply, '200 handled');
        assert.deepEqual(events, [content]);
      },
    ),
    SEEDED,
  );
});

const SMALL = { maxBodyBytes: 10_000, maxBufferedBytes: 10_000 };

test('when the room is full, the largest upload gets a 503 and a small delivery passes', async () => {
  const { receiver, send } = recording(SMALL);
  const uploads = [3000, 5000, 2000].map((size) => ({ size, ...streaming(receiver) }));
  for (const { write, size } of uploads) await write(new Uint8Array(size));

  const larger = streaming(receiver);
  await larger.write(new Uint8Array(6000));
  assert.equal(await larger.reply, '503 failed OVERLOADED');
  assert.equal(await send(signed('utilia')), '200 handled');
  for (const { controller } of uploads) controller.close();
  assert.deepEqual(await Promise.all(uploads.map(({ reply }) => reply)), [
    '401 refused SIGNATURE_INVALID',
    '503 failed OVERLOADED',
    '401 refused SIGNATURE_INVALID',
  ]);
});

test('a verified delivery keeps its room, and a claimed length takes none', async () => {
  const [started, finish] = [deferred(), deferred()];
  const { receiver, send } = recording({
    ...SMALL,
    on: { SLOW: () => (started.resolve(), finish.promise) },
  });
  const claiming = streaming(receiver, { ...signed('utilia').headers, 'content-length': 10_000 });
  await claiming.write(new Uint8Array(1));
  const { body, headers } = signed('utilia', JSON.stringify(event('SLOW')).padEnd(9990));
  const slow = streaming(receiver, headers);
  await slow.write(body);
  slow.controller.close();
  await started.promise;
  assert.equal(await send(signed('utilia')), '503 failed OVERLOADED');
  finish.resolve();
  assert.equal(await slow.reply, '200 handled');
  claiming.controller.error(new DOMException('Gone', 'AbortError'));
  assert.equal(await claiming.reply, '408 refused BODY_INCOMPLETE');
});

test('every way of ending gives the room back', async () => {
  const { receiver, send, reports } = recording({ ...SMALL, bodyTimeoutMs: 100 });
  const hostError = new Error('Past the limit');
  for (const [end, expected] of [
    [() => {}, '408 refused BODY_INCOMPLETE'],
    [(controller) => controller.close(), '401 refused SIGNATURE_INVALID'],
    [(controller) => controller.enqueue(new Uint8Array(2000)), '413 refused BODY_TOO_LARGE'],
    [(controller) => controller.enqueue({}), '500 failed BODY_INCOMPLETE'],
    [(controller) => controller.error(hostError), '500 failed BODY_INCOMPLETE'],
  ]) {
    const { controller, write, reply } = streaming(receiver);
    await write(new Uint8Array(9000));
    end(controller);
    assert.equal(await reply, expected);
    assert.equal(
      await send(signed('utilia', JSON.stringify(event()).padEnd(10_000))),
      '200 handled',
    );
  }
  assert.equal(reports.at(-2).error, hostError);
});

test('a stream with no end is refused, and is not read for ever', async () => {
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(64)) });
  const { headers } = signed('utilia');
  const request = new Request('http://localhost/', {
    method: 'POST',
    headers,
    body,
    duplex: 'half',
  });
  assert.equal((await recording(SMALL).receiver.fetch(request)).status, 413);
  await setTimeout(5);
});

test('the budget is never overdrawn, and evicts only a largest upload, for a smaller one', () => {
  const step = fc.tuple(fc.nat(7), fc.oneof(fc.nat(600), fc.constantFrom('keep', 'release')));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
      const budget = new MemoryBudget(1000);
      const held = new Map();
      const total = () => [...held.values()].reduce((sum, { bytes }) => sum + bytes, 0);
      for (const [name, action] of steps) {
        if (!held.has(name)) {
          held.set(name, { hold: budget.open(), bytes: 0, isKept: false });
          held.get(name).hold.allowEviction(() => held.delete(name));
        }
        const mine = held.get(name);
        if (typeof action === 'string') {
          mine.hold[action]();
          mine.isKept = true;
          if (action === 'release') held.delete(name);
          continue;
        }
        const before = new Map(held);
        const fits = total() - mine.bytes + action <= 1000;
        const largest = Math.max(
          0,
          ...[...held.values()].map((one) => (one.isKept ? 0 : one.bytes)),
        );
        if (mine.hold.reserve(action)) mine.bytes = action;
        else assert.ok(!fits && largest <= action * 1.05);
        for (const [other, { bytes, isKept }] of before) {
          if (!held.has(other))
            assert.ok(!fits && !isKept && bytes > action && bytes * 1.05 >= largest);
        }
        assert.ok(total() <= 1000);
      }
    }),
    SEEDED,
  );
});
