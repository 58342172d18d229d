import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createTestSender, defineScheme, webhooks } from 'hookvouch';
import { sampleEvent, toPayload, writePayload } from '../../js/cli/sample';
import { throwawayKey } from '../../js/cli/throwaway-key';
import { SENDER_NAMES } from '../../js/senders';
import { deferred, event, hmac, KEY, OTHER_KEY } from '../support/fixtures';
import { serve } from '../support/http';
import { recording } from '../support/receiver';

const DAY_MS = 86_400_000;
const [OLD, NEW] = [KEY, OTHER_KEY];
const statuses = ({ attempts }) => attempts.map(({ status }) => status);

test('a whole UTILIA key renewal loses no delivery', async () => {
  let time = Date.now();
  let secrets = [OLD];
  const now = () => time;
  const { receiver, events, reports } = recording({ secrets: () => secrets, now });
  const sender = createTestSender({ scheme: 'utilia', secret: OLD, to: receiver, now });

  async function step(state, single, list) {
    const content = event();
    const { headers } = (await sender.send(content)).attempts[0];
    const signature = (key) => `sha256=${hmac(key, time, JSON.stringify(content))}`;
    assert.deepEqual(
      [sender.keyState, headers['x-utilia-signature'], headers['x-utilia-webhook-signatures']],
      [state, signature(single), list.map(signature).join()],
    );
  }
  await step('steady', OLD, [OLD]);
  sender.renewKey(NEW, { overlapDays: 7 });
  await step('renewed', OLD, [NEW, OLD]);
  secrets = [NEW, { secret: OLD, validUntil: time + 7 * DAY_MS }];
  sender.moveToNewKey();
  await step('moved', NEW, [NEW, OLD]);
  time += 7 * DAY_MS;
  await step('ended', NEW, [NEW]);

  assert.equal(events.length, 4);
  assert.deepEqual(sender.deliveries.map(statuses), [[200], [200], [200], [200]]);
  assert.deepEqual(
    reports.map(({ outcome }) => outcome),
    Array(4).fill('handled'),
  );
});

test('UTILIA resends once with the other key, and stays with it', async (t) => {
  const { receiver } = recording({ secrets: NEW });
  const url = await serve(t, (req, res) => {
    delete req.headers['x-utilia-webhook-signatures'];
    receiver.node(req, res);
  });
  const sender = createTestSender({ scheme: 'utilia', secret: OLD, to: url });
  sender.renewKey(NEW);
  const first = await sender.send(event());
  assert.deepEqual([statuses(first), sender.keyState], [[401, 200], 'moved']);
  assert.equal(...first.attempts.map(({ headers }) => headers['x-utilia-timestamp']));
  assert.deepEqual(statuses(await sender.send(event())), [200]);
});

test('a 401 is final for UTILIA, and a 500 is retried, signed anew under the same id', async () => {
  let time = Date.now();
  const now = () => time;
  const { receiver, reports } = recording({ now, otherwise: () => assert.ok(reports.length > 0) });
  const sender = createTestSender({ scheme: 'utilia', secret: KEY, to: receiver, now });
  const delivery = await sender.send(event());
  assert.equal(delivery.state, 'pending');
  time += DAY_MS;
  await sender.retry();
  assert.deepEqual([statuses(delivery), delivery.state], [[500, 200], 'delivered']);
  assert.deepEqual(
    reports.map(({ id }) => id),
    [delivery.id, delivery.id],
  );
  assert.match((await sender.resend(delivery)).attempts[2].reply, /duplicate/);

  sender.renewKey(NEW, { overlapDays: 0 });
  assert.equal((await sender.send(event())).state, 'lost');
  assert.deepEqual(await sender.retry(), []);
});

test('FullClass renews with no overlap, and retries until the receiver has the key', async () => {
  let secret = OLD;
  const { receiver } = recording({ scheme: 'fullclass', secrets: () => secret, tenant: null });
  const sender = createTestSender({ scheme: 'fullclass', secret: OLD, to: receiver });
  assert.throws(() => sender.renewKey(NEW, { overlapDays: 1 }), /no overlap/);
  sender.renewKey(NEW);
  const delivery = await sender.send('{}', { type: 'payment.succeeded' });
  secret = NEW;
  await sender.retry();
  assert.deepEqual(statuses(delivery), [400, 200]);
  assert.equal(webhooks.verify('{}', delivery.attempts[1].headers, NEW).type, 'payment.succeeded');
});

test('a server that does not answer leaves the delivery pending', async (t) => {
  const sender = createTestSender({
    scheme: 'utilia',
    secret: KEY,
    to: await serve(t, () => {}),
    timeoutMs: 20,
  });
  const { state, attempts } = await sender.send(event());
  assert.deepEqual([state, attempts[0].status], ['pending', undefined]);
  assert.match(attempts[0].reply, /timeout/);
});

const answering = (status, body = '') => ({ handle: async () => ({ status, headers: {}, body }) });
const senderTo = (to, scheme, options) => createTestSender({ scheme, secret: KEY, to, ...options });

for (const scheme of SENDER_NAMES) {
  test(`${scheme} shakes hands with our receiver, and its event is handled`, async () => {
    const definition = require(`../../senders/${scheme}.json`);
    const { secret, publicKey = secret } = throwawayKey(definition);
    const shared = {
      scheme,
      url: definition.signed.includes('{url}') ? 'https://example.com/hook?a=1' : undefined,
      verifyToken: definition.handshakes?.some(({ token }) => token) ? 'a b&c' : undefined,
    };
    const { receiver, events } = recording({ ...shared, secrets: publicKey, samples: true });
    const sender = createTestSender({ ...shared, secret, to: receiver, timeoutMs: 30_000 });
    assert.deepEqual(
      (await sender.handshake()).map(({ accepted, problem }) => problem ?? accepted),
      (definition.handshakes ?? []).map(() => true),
    );

    const sample = sampleEvent(definition);
    const body = writePayload(definition, toPayload(definition, [sample.event], Date.now()));
    const { state, attempts } = await sender.send(body, { type: sample.type });
    assert.deepEqual([state, attempts[0].problem], ['delivered', undefined]);
    assert.deepEqual(
      events.map(({ test_id }) => test_id),
      [sample.id],
    );
  });
}

test('a receiver that is called directly times out too, after as long as the sender waits', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const silent = { handle: () => new Promise(() => {}) };
  for (const [scheme, timeoutMs, waitMs, state] of [
    ['utilia', 1000, 1000, 'pending'],
    ['utilia', undefined, 10_000, 'pending'],
    ['shopify', undefined, 5000, 'pending'],
    ['github', undefined, 10_000, 'lost'],
  ]) {
    const sending = senderTo(silent, scheme, { timeoutMs }).send(event());
    t.mock.timers.tick(waitMs);
    const { state: reached, attempts } = await sending;
    assert.deepEqual([reached, attempts[0].reply], [state, `timeout after ${waitMs} ms`]);
  }
});

test('a handler that outlasts timeoutMs is not delivered', async () => {
  const { promise, resolve } = deferred();
  const { receiver } = recording({ otherwise: () => promise });
  const delivery = await senderTo(receiver, 'utilia', { timeoutMs: 20 }).send(event());
  resolve();
  assert.equal(delivery.state, 'pending');
  assert.match(delivery.attempts[0].problem, /queue/);
});

test('each sender retries as often as it really does', async () => {
  const { about: _, retries: __, ...likeGitHub } = require('../../senders/github.json');
  for (const [scheme, body, expected] of [
    ['github', event(), [1, 'lost']],
    ['shopify', event(), [9, 'lost']],
    ['slack', event('event_callback'), [4, 'lost']],
    ['slack', new URLSearchParams({ command: '/deploy' }), [1, 'lost']],
    ['stripe', event(), [13, 'pending']],
    // Its name alone gives a definition no habits.
    [defineScheme(likeGitHub), event(), [13, 'pending']],
  ]) {
    const sender = senderTo(answering(500), scheme);
    const delivery = await sender.send(body);
    for (let round = 0; round < 12; round++) await sender.retry();
    assert.deepEqual([delivery.attempts.length, delivery.state], expected);
  }
});

test('an answer is judged as the sender judges it', async () => {
  for (const [scheme, status, body, state, problem] of [
    ['stripe', 202, 'OK', 'delivered', /^$/],
    ['linear', 202, '', 'pending', /Answer 200/],
    ['slack', 200, 'OK', 'delivered', /no body/],
    ['twilio', 200, '', 'delivered', /^$/],
    ['twilio', 200, 'OK', 'delivered', /text\/xml/],
  ]) {
    const sender = senderTo(answering(status, body), scheme, { url: 'https://example.com/' });
    const delivery = await sender.send(event());
    assert.equal(delivery.state, state);
    assert.match(delivery.attempts[0].problem ?? '', problem);
  }
});

test("a time in the body is set anew for each attempt, in a copy of the caller's object", async () => {
  let time = Date.now();
  const now = () => time;
  const { receiver, events } = recording({ scheme: 'linear', now });
  let to = answering(500);
  const sender = senderTo({ handle: (request) => to.handle(request) }, 'linear', { now });
  const body = { type: 'Issue' };
  await sender.send(body);
  [to, time, body.type] = [receiver, time + DAY_MS, 'changed'];
  await sender.retry();
  assert.deepEqual(
    [events, body],
    [[{ type: 'Issue', webhookTimestamp: time }], { type: 'changed' }],
  );
});

test('a receiver is given a Buffer, and a missing url or token is named', async () => {
  let given;
  const spy = { handle: (request) => answering(200).handle((given = request)) };
  await senderTo(spy, 'stripe').send(event());
  assert.ok(Buffer.isBuffer(given.body));
  assert.throws(() => senderTo(spy, 'square'), /same `url`/);
  await assert.rejects(senderTo(spy, 'meta').handshake(), /`verifyToken`/);
});
