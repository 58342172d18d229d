// Time is virtual here, so these tests count deliveries and never measure speed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memoryStore } from 'hookvouch';
import { deferred, event, KEY, signed } from '../support/fixtures';
import {
  basicStore,
  listQueue,
  never,
  recording,
  settle,
  sleep,
  tally,
  virtualTime,
} from '../support/receiver';

const [HANDLED, OVERLOADED] = ['200 handled', '503 failed OVERLOADED'];
const times = (count, make) => Array.from({ length: count }, make);
const pooled = (size = 9) => ({ store: { ...basicStore(), capacity: { size } }, namespace: 'a' });
const sendMany = (send, count, scheme = 'utilia') =>
  Promise.all(times(count, () => send(signed(scheme))));

for (const load of [5, 25]) {
  test(`at ${load} times its capacity, a store stays busy and the excess is refused at once`, async (t) => {
    const advance = virtualTime(t);
    const { send, reports } = recording({ ...pooled(), otherwise: () => sleep(500) });
    const capacity = 18;
    const offer = async (seconds) => {
      reports.length = 0;
      for (let step = 0; step < 2 * seconds; step++) {
        void sendMany(send, (load * capacity) / 2);
        await advance(500, 250);
      }
    };
    await offer(3);
    await offer(12);
    const handled = reports.filter(({ outcome }) => outcome === 'handled');
    const refused = reports.filter(({ code }) => code === 'WEBHOOK_OVERLOADED');
    assert.ok(handled.length >= 0.9 * capacity * 12, `${handled.length} handled`);
    assert.ok(handled.every(({ durationMs }) => durationMs <= 5750));
    assert.equal(handled.length + refused.length, reports.length);
    const late = refused.filter(({ durationMs }) => durationMs > 0);
    assert.ok(late.length < 0.05 * refused.length, `${late.length} of ${refused.length} were late`);
    await advance(6000, 250);
    const next = sendMany(send, 20);
    await advance(1500, 250);
    assert.deepEqual(tally(await next), { [HANDLED]: 20 });
  });
}

test('a burst is not refused, even if the store is slow to start', async (t) => {
  const advance = virtualTime(t);
  const awake = sleep(1500);
  const { send } = recording({ ...pooled(), otherwise: () => awake.then(() => sleep(10)) });
  const answers = sendMany(send, 2000);
  await advance(4000, 10);
  assert.deepEqual(tally(await answers), { [HANDLED]: 2000 });
});

test('a store with no capacity does not limit how many handlers run', async () => {
  const gate = deferred();
  let running = 0;
  const { send } = recording({ otherwise: () => (running++, gate.promise) });
  const answers = sendMany(send, 1000);
  await settle();
  assert.equal(running, 1000);
  gate.resolve();
  await answers;
});

test('receivers whose stores share a capacity take turns together', async (t) => {
  const advance = virtualTime(t);
  const capacity = { size: 2 };
  let running = 0;
  const answers = times(3, () => {
    const store = { ...basicStore(), capacity };
    const otherwise = () => (running++, sleep(20_000));
    return recording({ store, namespace: 'a', otherwise }).send(signed('utilia'));
  });
  await advance(20_000, 250);
  assert.deepEqual([await Promise.all(answers), running], [[HANDLED, HANDLED, OVERLOADED], 2]);
});

test('a handler that has timed out gives its turn back', async (t) => {
  const advance = virtualTime(t);
  const { send } = recording({ ...pooled(1), handlerTimeoutMs: 100, on: { HANG: never } });
  const answers = ['HANG', 'PAID'].map((type) => send(signed('utilia', event(type))));
  await advance(100);
  assert.deepEqual(await Promise.all(answers), ['500 failed HANDLER_TIMEOUT', HANDLED]);
});

test('a sender that never retries waits for its turn, however long that takes', async (t) => {
  const advance = virtualTime(t);
  for (const count of [40, 400]) {
    const { send } = recording({ scheme: 'github', ...pooled(), otherwise: () => sleep(2000) });
    const answers = sendMany(send, count, 'github');
    await advance(count * 250, 250);
    assert.deepEqual(tally(await answers), { [HANDLED]: count });
  }
});

test('it also waits for its turn at a slow `secrets` function, and behind a slow queue', async (t) => {
  const advance = virtualTime(t);
  for (const [options, answer] of [
    [{ tenant: null, secrets: () => sleep(2000).then(() => KEY) }, HANDLED],
    [{ queue: { add: () => sleep(1000) } }, '200 queued'],
  ]) {
    const answers = sendMany(recording({ scheme: 'github', ...options }).send, 600, 'github');
    await advance(40_000, 250);
    assert.deepEqual(tally(await answers), { [answer]: 600 });
  }
});

test('empty requests that wait for their key count against maxBufferedBytes', async () => {
  const key = deferred();
  const { send, reports } = recording({
    scheme: 'github',
    tenant: null,
    secrets: () => key.promise,
    maxBufferedBytes: 65_536,
  });
  const answers = [send(signed('github', '{}'.padEnd(65_000)))];
  await settle();
  const empty = signed('github', '');
  answers.push(...times(537, () => send(empty)));
  await settle();
  key.resolve(KEY);
  assert.equal((await Promise.all(answers))[0], OVERLOADED);
  assert.equal(reports.filter(({ code }) => code === 'WEBHOOK_OVERLOADED').length, 1);
});

test('it waits only within maxBufferedBytes, and the room is free again afterwards', async () => {
  const gate = deferred();
  const { send, reports } = recording({
    scheme: 'github',
    ...pooled(1),
    maxBufferedBytes: 5000,
    otherwise: () => gate.promise,
  });
  const sendKilobytes = (count) =>
    Promise.all(times(count, () => send(signed('github', '{}'.padEnd(1000), { type: 'push' }))));
  const answers = sendKilobytes(7);
  await settle();
  assert.deepEqual(
    reports.map(({ needsResend }) => needsResend),
    [true, true],
  );
  gate.resolve();
  assert.deepEqual(tally(await answers), { [HANDLED]: 5, [OVERLOADED]: 2 });
  assert.deepEqual(tally(await sendKilobytes(5)), { [HANDLED]: 5 });
});

test('a large upload that waits for its key gives way to a small one', async () => {
  const key = deferred();
  const { send } = recording({ secrets: () => key.promise, maxBufferedBytes: 1000 });
  const answers = [send(signed('utilia', '{}'.padEnd(1000)))];
  await settle();
  answers.push(send(signed('utilia')));
  await settle();
  key.resolve(KEY);
  assert.deepEqual(await Promise.all(answers), [OVERLOADED, HANDLED]);
});

test('it also waits out a store that is down or silent for a while', async (t) => {
  const advance = virtualTime(t);
  for (const broken of [() => Promise.reject(new Error('down')), never]) {
    const working = memoryStore();
    const backAt = Date.now() + 15_000;
    const store = {
      ...working,
      claim: (entry) => (Date.now() < backAt ? broken() : working.claim(entry)),
    };
    const answers = sendMany(
      recording({ scheme: 'github', store, namespace: 'a' }).send,
      100,
      'github',
    );
    await advance(25_000, 250);
    assert.deepEqual(tally(await answers), { [HANDLED]: 100 });
  }
});

test('and it waits for a copy that is running, in case that fails', async (t) => {
  const advance = virtualTime(t);
  let runs = 0;
  const otherwise = () => ++runs === 1 && sleep(3000).then(assert.fail);
  const { send } = recording({ scheme: 'github', otherwise });
  const request = signed('github');
  const answers = Promise.all(times(3, () => send(request)));
  await advance(6000);
  assert.deepEqual((await answers).toSorted(), [
    '200 duplicate',
    HANDLED,
    '500 failed HANDLER_FAILED',
  ]);
});

const SERVICES = {
  store: (call) => {
    const store = memoryStore();
    return {
      store: { ...store, claim: (entry) => call(() => store.claim(entry)) },
      namespace: 'a',
    };
  },
  secrets: (call) => ({ secrets: () => call(() => KEY) }),
  tenant: (call) => ({ tenant: () => call(() => 'a') }),
  queue: (call) => ({ queue: { add: () => call(() => {}) } }),
};

for (const [name, optionsFor] of Object.entries(SERVICES)) {
  test(`calls to a silent ${name} do not pile up, and it is used again soon after it is back`, async (t) => {
    const advance = virtualTime(t);
    let [isSilent, unanswered] = [true, 0];
    const { send, reports } = recording(
      optionsFor(async (answer) => (isSilent ? (unanswered++, never()) : answer())),
    );
    const request = signed('utilia');
    for (let second = 0; second < 60; second++) {
      times(100, () => send(request));
      await advance(1000, 250);
    }
    assert.ok(unanswered < 200, `${unanswered} calls`);
    assert.ok(reports.length >= 5000 && reports.every(({ status }) => status === 503));
    isSilent = false;
    await advance(5000, 250);
    assert.match(await send(signed('utilia')), /^200/);
    const answers = sendMany(send, 500);
    await advance(500);
    assert.ok((await answers).every((answer) => answer.startsWith('200')));
  });
}

test('jobs wait for a turn however long it takes, behind deliveries', async (t) => {
  const advance = virtualTime(t);
  const queue = listQueue();
  await sendMany(recording({ queue, namespace: 'a' }).send, 20);
  const { send, receiver, reports } = recording({ ...pooled(1), otherwise: () => sleep(1000) });
  const done = queue.jobs.map((job) => receiver.process(job));
  done.push(send(signed('utilia', event('LIVE'))));
  await advance(22_000, 250);
  await Promise.all(done);
  assert.deepEqual(
    [reports[1].type, tally(reports.map(({ status }) => status))],
    ['LIVE', { 200: 21 }],
  );
});

test('slow jobs do not keep out a request that needs the store before it is queued', async (t) => {
  const advance = virtualTime(t);
  const queue = listQueue();
  const { send, receiver } = recording({
    scheme: 'fullclass',
    ...pooled(),
    queue,
    otherwise: () => sleep(30_000),
  });
  const sendOne = (_, number) =>
    send(signed('fullclass', JSON.stringify({ number }), { type: 'paid' }));
  await Promise.all(times(20, sendOne));
  const done = Promise.all(queue.jobs.map((job) => receiver.process(job)));
  for (const number of [20, 21]) {
    const answer = sendOne(undefined, number);
    await advance(31_000, 500);
    assert.equal(await answer, '200 queued');
  }
  await advance(30_000, 500);
  assert.equal((await done).length, 20);
});

test('where a host may cancel a request, no request waits for another', async (t) => {
  globalThis.WebSocketPair = {};
  t.after(() => delete globalThis.WebSocketPair);
  const advance = virtualTime(t);
  const { send } = recording({ ...pooled(1), maxBufferedBytes: 300, on: { CANCELLED: never } });
  void send(signed('utilia', event('CANCELLED')));
  await advance(0);
  assert.equal(await send(signed('utilia')), HANDLED);
});
