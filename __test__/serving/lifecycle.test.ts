import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { test } from 'node:test';
import { createReceiver, memoryStore } from 'hookvouch';
import { deferred, signed } from '../support/fixtures';
import { READING_THE_STREAM } from '../support/frameworks';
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

test('close ends under steady traffic, though each refusal waits for its report', async (t) => {
  const advance = virtualTime(t);
  const { send, receiver } = recording({ onOutcome: () => sleep(300) });
  void send(signed('utilia'));
  let isClosed = false;
  void receiver.close().then(() => (isClosed = true));
  for (let step = 0; step < 10; step++) {
    void send(signed('utilia'));
    receiver.process({}).catch(() => {});
    await advance(100);
  }
  assert.ok(isClosed);
});

for (const [name, mount] of Object.entries(READING_THE_STREAM)) {
  test(`${name} has written the last reply by the time that close resolves`, async (t) => {
    const sockets = [];
    const onSocket = ({ socket }) => sockets.push(socket);
    subscribe('http.server.request.start', onSocket);
    t.after(() => unsubscribe('http.server.request.start', onSocket));
    const { receiver } = recording({
      otherwise() {
        void receiver.close().then(() => sockets.forEach((socket) => socket.destroy()));
      },
    });
    const url = `${await mount(t, receiver)}/hook`;
    const response = await fetch(url, { method: 'POST', ...signed('utilia') });
    assert.deepEqual([await response.json(), sockets.length], [{ outcome: 'handled' }, 1]);
  });
}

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

test('a store that outlives many receivers gets one listener, and the newest is told', () => {
  const listeners = [];
  const store = { ...memoryStore(), watch: (listener) => listeners.push(listener) };
  const made = ['a', 'b', 'c'].map((namespace) => recording({ store, namespace }));
  assert.equal(listeners.length, 1);
  listeners[0]({ message: 'Pruning failed.', error: new Error('denied') });
  assert.deepEqual(
    made.map(({ reports }) => reports.length),
    [0, 0, 1],
  );
});

test('a receiver with neither secrets nor handlers fails at start-up', () => {
  assert.throws(() => createReceiver({ scheme: 'github', queue: listQueue() }), /`secrets`/);
});
