import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createReceiver, memoryStore } from 'hookvouch';
import { assertFails, deferred, event, KEY, OTHER_KEY, signed } from '../support/fixtures';
import { never, recording, settle, withHeaders } from '../support/receiver';

const fail = () => Promise.reject(new Error('down'));

test('a delivery is handled once, reported, and answered without what the handler returns', async () => {
  const { receiver, reports } = recording({
    secrets: [OTHER_KEY, KEY],
    on: { PAID: () => 'PRIVATE' },
  });
  const request = signed('utilia', event(), { id: 'dlv_1' });
  assert.deepEqual(await receiver.handle(request), {
    status: 200,
    headers: { 'content-type': 'application/json' },
    body: '{"outcome":"handled"}',
  });
  assert.equal((await receiver.handle(request)).body, '{"outcome":"duplicate"}');
  const { durationMs, ...report } = reports[0];
  assert.ok(durationMs > 0);
  assert.deepEqual(report, {
    outcome: 'handled',
    source: 'request',
    handler: 'PAID',
    status: 200,
    scheme: 'utilia',
    id: 'dlv_1',
    type: 'PAID',
    installationId: undefined,
    secretIndex: 1,
  });
});

test('a type goes to its own handler in any letter case, and never to a built-in property', async () => {
  const seen = [];
  const { send } = recording({
    on: { invoice_paid: ({ event: type }) => seen.push(type) },
    otherwise: undefined,
  });
  assert.equal(await send(signed('utilia', event('INVOICE_PAID'))), '200 handled');
  for (const type of ['OTHER', 'constructor', '__proto__'])
    assert.equal(await send(signed('utilia', event(type))), '200 ignored');
  assert.deepEqual(seen, ['INVOICE_PAID']);
});

test('samples reach handlers only when asked for', async () => {
  for (const sample of [
    event('WEBHOOK_TEST'),
    event('PAID', { livemode: false }),
    event('PAID', { meta: { test: true } }),
  ]) {
    const { send, events } = recording();
    assert.deepEqual([await send(signed('utilia', sample)), events], ['200 sample', []]);
    assert.equal(await recording({ samples: true }).send(signed('utilia', sample)), '200 handled');
  }
  assert.equal(
    await recording().send(signed('utilia', event('PAID', { data: { livemode: false } }))),
    '200 handled',
  );
  assert.equal(
    await recording({ scheme: 'stripe' }).send(
      signed('stripe', event('paid', { livemode: false })),
    ),
    '200 handled',
  );
});

test('a delivery that is being handled is busy, because it may yet fail', async () => {
  const gate = deferred();
  const { receiver, send } = recording({ otherwise: () => gate.promise });
  const request = signed('utilia');
  const first = send(request);
  const { status, headers, body } = await receiver.handle(request);
  assert.deepEqual([status, headers['retry-after'], body], [503, '5', '{"outcome":"busy"}']);
  gate.resolve();
  assert.equal(await first, '200 handled');
});

test("a handler that throws gets a 500, never its error's status, and runs again", async () => {
  const error = Object.assign(new Error('PRIVATE'), { status: 401 });
  const { send, reports } = recording({
    otherwise: () => (reports.length === 0 ? Promise.reject(error) : undefined),
  });
  const request = signed('utilia');
  assert.deepEqual(
    [await send(request), await send(request)],
    ['500 failed HANDLER_FAILED', '200 handled'],
  );
  assert.equal(reports[0].error, error);
});

test('a handler that hangs is aborted and its claim released', async () => {
  const signals = [];
  const { send } = recording({
    handlerTimeoutMs: 10,
    otherwise: (_, { signal }) => signals.push(signal) === 1 && never(),
  });
  const request = signed('utilia');
  assert.deepEqual(
    [await send(request), await send(request)],
    ['500 failed HANDLER_TIMEOUT', '200 handled'],
  );
  assert.deepEqual(
    signals.map((signal) => signal.aborted),
    [true, false],
  );
});

test('bad requests and bad calls resolve, with no handler run', async () => {
  const { send, events } = recording({ maxBodyBytes: 1000 });
  const { headers } = signed('utilia');
  for (const [request, expected] of [
    [{ body: '{}', headers }, '401 refused SIGNATURE_INVALID'],
    [signed('fullclass'), '401 refused SIGNATURE_MISSING'],
    [signed('utilia', '{}'.padEnd(1001)), '413 refused BODY_TOO_LARGE'],
    [signed('utilia', '{"event":'), '500 failed BODY_INVALID'],
    [{ body: {}, headers }, '500 failed BODY_NOT_RAW'],
    [{ body: '{}' }, '500 failed SETUP_INVALID'],
    [undefined, '500 failed SETUP_INVALID'],
  ]) {
    assert.equal(await send(request), expected);
  }
  assert.equal(
    await recording({ scheme: 'fullclass' }).send(signed('fullclass', '{')),
    '500 failed BODY_INVALID',
  );
  assert.deepEqual(events, []);
  assert.equal(await send(signed('utilia', '{}'.padEnd(1000))), '200 handled');
});

test('the handler sees the verified bytes, even if the caller reuses its buffer', async () => {
  for (const secrets of [KEY, async () => KEY]) {
    const { send, events } = recording({ secrets, tenant: null });
    const content = event();
    const request = signed('utilia', content);
    const answer = send(request);
    request.body.fill(' ');
    assert.deepEqual([await answer, events], ['200 handled', [content]]);
  }
});

test('a store that is down or silent gets a 503, and a claim that comes late is released', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const withClaim = (claim) => recording({ store: { ...memoryStore(), claim }, namespace: 'a' });
  assert.equal(await withClaim(fail).send(signed('utilia')), '503 failed STORE_UNAVAILABLE');

  const late = deferred();
  const { send, events } = withClaim(() => late.promise);
  const answer = send(signed('utilia'));
  await settle();
  t.mock.timers.tick(5000);
  assert.deepEqual([await answer, events], ['503 failed STORE_UNAVAILABLE', []]);
  const release = t.mock.fn();
  late.resolve({ release });
  await settle();
  assert.equal(release.mock.callCount(), 1);
});

test('work that stands is answered 200 though its mark failed, and that is reported', async () => {
  const { send, reports } = recording({
    store: { ...memoryStore(), claim: () => ({ complete: fail }) },
    namespace: 'a',
  });
  assert.deepEqual(
    [await send(signed('utilia')), reports[0].code],
    ['200 handled', 'WEBHOOK_STORE_UNAVAILABLE'],
  );
});

test('an onOutcome that throws, rejects, hangs or edits its report changes nothing', async () => {
  for (const onOutcome of [assert.fail, fail, never, (report) => (report.status = 401)]) {
    assert.equal(await recording({ onOutcome }).send(signed('utilia')), '200 handled');
  }
});

test('a wrong set-up fails at start-up', () => {
  const create = (options) => () =>
    createReceiver({ scheme: 'utilia', secrets: KEY, otherwise() {}, ...options });
  for (const secrets of [undefined, [undefined]])
    assertFails(create({ secrets }), 'SECRET_MISSING', 500);
  for (const [options, message] of [
    [{ scheme: undefined }, /`scheme`/],
    [{ store: memoryStore() }, /`namespace`/],
    [{ store: {}, namespace: 'a' }, /`store`/],
    [{ on: new Map() }, /plain object/],
    [{ on: { PAID: undefined } }, /on\["PAID"\]/],
    [{ on: { async *PAID() {} } }, /generator/],
    [{ *otherwise() {} }, /generator/],
    [{ on: {}, otherwise: undefined }, /no handler/],
    [{ handlers: {} }, /Unknown option "handlers"/],
    [{ handlerTimeoutMs: Infinity }, /handlerTimeoutMs/],
    [{ retentionSeconds: 599 }, /retentionSeconds/],
    [{ tenant: 'acme' }, /`tenant` must be a function/],
    [{ queue: {} }, /`queue`/],
    [{ url: 7 }, /`url`/],
    [{ maxBodyBytes: 2000, maxBufferedBytes: 1000 }, /maxBufferedBytes/],
    [{ store: { ...memoryStore(), capacity: { size: 0 } }, namespace: 'a' }, /`capacity`/],
  ]) {
    assert.throws(create(options), message);
  }
});

test('a type or id header that a proxy dropped is our fault, and is named', async () => {
  for (const [scheme, header, code] of [
    ['github', 'x-github-event', 'TYPE_MISSING'],
    ['fullclass', 'fullclass-event-type', 'TYPE_MISSING'],
    ['shopify', 'x-shopify-topic', 'TYPE_MISSING'],
    ['fullclass', 'fullclass-event-id', 'ID_MISSING'],
    ['shopify', 'x-shopify-webhook-id', 'ID_MISSING'],
  ]) {
    const { send, reports } = recording({ scheme, on: { paid() {} }, otherwise: undefined });
    const request = signed(scheme, { n: 1 }, { type: 'paid' });
    assert.equal(await send(withHeaders(request, { [header]: undefined })), `500 failed ${code}`);
    assert.match(reports[0].message, new RegExp(header, 'i'));
    assert.equal(await send(request), '200 handled');
  }
});

test("`on` takes the names that the sender's own library uses", async () => {
  for (const [scheme, name, body, type] of [
    [
      'slack',
      'app_mention',
      { type: 'event_callback', event_id: 'E', event: { type: 'app_mention' } },
    ],
    ['slack', '/deploy', 'command=%2Fdeploy&trigger_id=1.2'],
    ['github', 'issues.opened', { action: 'opened' }, 'issues'],
    ['shopify', 'ORDERS_CREATE', { id: 1 }, 'orders/create'],
  ]) {
    const ran = [];
    const on = { issues: assert.fail, event_callback: assert.fail, [name]: () => ran.push(name) };
    const { send } = recording({ scheme, on, otherwise: undefined });
    await send(signed(scheme, body, { type }));
    assert.deepEqual(ran, [name]);
  }
});

test('a store that answers nonsense runs no handler', async () => {
  for (const answer of [undefined, null, true, 'done', {}]) {
    const store = { ...memoryStore(), claim: async () => answer };
    const { send, events } = recording({ store, namespace: 'a' });
    assert.deepEqual([await send(signed('utilia')), events], ['503 failed STORE_UNAVAILABLE', []]);
  }
});

test("a store's hint is added to the report of a failed handler", async () => {
  for (const [hint, message] of [
    [(error) => `Caused by ${error.message}.`, /The handler threw.* Caused by down\.$/],
    [assert.fail, /or replayed\.$/],
  ]) {
    let released = 0;
    const store = {
      ...memoryStore(),
      claim: () => ({ complete() {}, release: () => released++, hint }),
    };
    const { send, reports } = recording({ store, namespace: 'a', otherwise: fail });
    assert.deepEqual([await send(signed('utilia')), released], ['500 failed HANDLER_FAILED', 1]);
    assert.match(reports[0].message, message);
  }
});

test('a genuine request that fails before it has an event still asks for a resend', async () => {
  const { send, reports } = recording({ scheme: 'github', on: { push() {} } });
  const request = withHeaders(signed('github'), { 'x-github-event': undefined });
  await send(request);
  await send({ ...request, body: '{"forged":1}' });
  assert.deepEqual(
    reports.map(({ status, needsResend }) => [status, needsResend]),
    [
      [500, true],
      [401, undefined],
    ],
  );
});
