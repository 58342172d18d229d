import assert from 'node:assert/strict';
import { test } from 'node:test';
import { format } from 'node:util';
import { memoryStore } from 'hookvouch';
import { event, OTHER_KEY, signed } from '../support/fixtures';
import { recording, sleep, virtualTime } from '../support/receiver';

function logging(t, options) {
  const lines = [];
  t.mock.method(
    console,
    'error',
    (...args) => format(...args).startsWith('hookvouch') && lines.push(format(...args)),
  );
  return { lines, ...recording({ onOutcome: undefined, ...options }) };
}

test('what a stranger can cause is logged once a minute for each code', async (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() });
  const { send, lines } = logging(t);
  const forged = signed('utilia', event(), {}, OTHER_KEY);
  for (const request of [signed('utilia'), forged, forged, forged, { body: '', headers: {} }])
    await send(request);
  t.mock.timers.tick(60_000);
  await send(forged);
  assert.deepEqual(
    lines.map((line) => /WEBHOOK_(\w+)/.exec(line)[1]),
    ['SIGNATURE_INVALID', 'SIGNATURE_MISSING', 'SIGNATURE_INVALID'],
  );
  assert.match(lines[2], /2 more since/);
});

test('each ignored type is logged once, as text on one line', async (t) => {
  const { send, lines } = logging(t, { on: { PAID() {} }, otherwise: undefined });
  for (const type of ['PAYED', 'PAYED', 'a\n\u001B[2J%s\u009B'])
    await send(signed('utilia', event(type)));
  assert.equal(lines.length, 2);
  assert.match(lines[1], /^[ -~]+%s[ -~]+$/);
});

test('a delivery that went well is logged only if it was late, or could not be recorded', async (t) => {
  const advance = virtualTime(t);
  const slow = logging(t, { scheme: 'slack', otherwise: ({ ms }) => sleep(ms) });
  const answers = [2900, 3100].map((ms) => slow.send(signed('slack', event('a', { ms }))));
  await advance(3200);
  assert.deepEqual(await Promise.all(answers), ['200', '200']);
  assert.equal(slow.lines.length, 1);
  assert.match(slow.lines[0], /handled: WEBHOOK_REPLY_LATE/);

  const claim = () => ({ complete: () => assert.fail('disk full'), release() {} });
  const { send, lines } = logging(t, { store: { ...memoryStore(), claim }, namespace: 'a' });
  assert.equal(await send(signed('utilia')), '200 handled');
  assert.match(lines.join(), /handled: WEBHOOK_STORE_UNAVAILABLE.*disk full/s);
});

test('every failure of a handler is logged with its error', async (t) => {
  const { send, lines } = logging(t, { otherwise: () => assert.fail('out of stock') });
  for (const id of ['%s', '%d']) await send(signed('utilia', event(), { id }));
  assert.equal(lines.filter((line) => /"%[sd]" failed.*out of stock/s.test(line)).length, 2);
});

test('an outage is logged once a minute, but each event that will not be retried is named', async (t) => {
  const advance = virtualTime(t);
  const store = { ...memoryStore(), claim: () => assert.fail('down') };
  for (const [scheme, count] of [
    ['utilia', 1],
    ['github', 3],
  ]) {
    const { send, lines } = logging(t, { scheme, store, namespace: 'a' });
    const answers = ['a', 'b', 'c'].map((id) => send(signed(scheme, event(), { id })));
    await advance(35_000, 500);
    await Promise.all(answers);
    assert.equal(lines.length, count);
    assert.equal(/"a" failed.*have it resent/.test(lines[0]), scheme === 'github');
  }
});
