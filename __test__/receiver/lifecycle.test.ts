import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memoryStore } from 'hookvouch';
import { deferred, signed } from '../support/fixtures';
import {
  basicStore,
  listQueue,
  never,
  recording,
  settle,
  sleep,
  virtualTime,
} from '../support/receiver';

const denied = () => Promise.reject(new Error('permission denied'));

test('ready checks the store and the queue', async (t) => {
  const advance = virtualTime(t);
  const ready = (options) => recording({ namespace: 'a', ...options }).receiver.ready();
  await ready({});
  await ready({ store: basicStore(), queue: listQueue() });
  for (const options of [
    { store: { ...memoryStore(), ready: denied } },
    { store: { ...basicStore(), claim: denied } },
    { queue: { ...listQueue(), ready: denied } },
  ]) {
    await assert.rejects(ready(options), /permission denied/);
  }
  const silent = Promise.all([
    assert.rejects(ready({ store: { ...memoryStore(), ready: never } }), {
      code: 'WEBHOOK_STORE_UNAVAILABLE',
    }),
    assert.rejects(ready({ queue: { ...listQueue(), ready: never } }), {
      code: 'WEBHOOK_QUEUE_UNAVAILABLE',
    }),
  ]);
  await advance(15_000, 5000);
  await silent;
});

test('close turns new work away, and waits for deliveries, jobs and their reports', async () => {
  const queue = listQueue();
  await recording({ queue }).send(signed('utilia'));
  const gate = deferred();
  const handled = [];
  const { send, receiver } = recording({
    otherwise: () => gate.promise,
    onOutcome: ({ outcome }) => outcome === 'handled' && sleep(5).then(() => handled.push(outcome)),
  });
  const underWay = [send(signed('utilia')), receiver.process(queue.jobs[0])];
  const closed = Promise.all([receiver.close(), receiver.close()]).then(() => handled.length);
  assert.equal(await send(signed('utilia')), '503 failed CLOSING');
  await assert.rejects(receiver.process(queue.jobs[0]), { code: 'WEBHOOK_CLOSING' });
  await settle();
  gate.resolve();
  assert.equal(await closed, 2);
  assert.equal(await underWay[0], '200 handled');
  await recording().receiver.close();
});

test('the reply waits for onOutcome, for up to a second', async (t) => {
  const advance = virtualTime(t);
  for (const [ms, waited] of [
    [300, 300],
    [9000, 1000],
  ]) {
    const startedAt = Date.now();
    const answered = recording({ onOutcome: () => sleep(ms) })
      .send(signed('utilia'))
      .then(() => Date.now() - startedAt);
    await advance(1000);
    assert.equal(await answered, waited);
  }
});

test("a fault in a store's own work is reported", () => {
  let tell;
  const store = { ...memoryStore(), watch: (listener) => (tell = listener) };
  const { reports } = recording({ store, namespace: 'a' });
  const fault = { message: 'Pruning failed.', error: new Error('denied') };
  tell(fault);
  const [{ outcome, code, background, message, error }] = reports;
  assert.deepEqual(
    { outcome, code, background, message, error },
    { outcome: 'failed', code: 'WEBHOOK_STORE_UNAVAILABLE', background: true, ...fault },
  );
});
