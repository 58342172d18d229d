import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memoryStore } from 'hookvouch';
import { event, KEY, OTHER_KEY, SCHEMES, signed } from '../support/fixtures';
import { never, recording, virtualTime, withHeaders } from '../support/receiver';

const KEYS = { a: KEY, b: OTHER_KEY };
const byPath = { tenant: ({ path }) => path.slice(1), secrets: ({ tenant }) => KEYS[tenant] };
const from = (
  tenant,
  scheme = 'fullclass',
  body = { id: '1001', event_id: '1001', type: 'paid', tenant },
) => ({
  ...signed(scheme, body, { id: '1001', type: 'paid' }, KEYS[tenant]),
  path: `/${tenant}`,
});

test('two accounts that use one id both run, with every sender', async () => {
  for (const scheme of SCHEMES) {
    const tenants = [];
    const { send, reports } = recording({
      scheme,
      ...byPath,
      otherwise: (_, { tenant }) => tenants.push(tenant),
    });
    for (const tenant of 'abab') await send(from(tenant, scheme));
    assert.deepEqual(tenants, ['a', 'b'], scheme);
    assert.deepEqual(
      reports.map(({ tenant, outcome }) => `${tenant} ${outcome}`),
      ['a handled', 'b handled', 'a duplicate', 'b duplicate'],
    );
  }
});

test("one account's key cannot speak for another", async () => {
  const { send } = recording({ scheme: 'fullclass', ...byPath });
  assert.equal(await send({ ...from('a'), path: '/b' }), '400 refused SIGNATURE_INVALID');
  assert.equal(await send({ ...from('a'), path: '/c' }), '503 failed INSTALLATION_UNKNOWN');
});

test('a `secrets` function needs `tenant`, unless the sender signs its own', () => {
  for (const scheme of SCHEMES) {
    const create = () => recording({ scheme, secrets: () => KEY });
    if (scheme === 'utilia') create();
    else assert.throws(create, /tenant.*null/s);
  }
});

test('with `tenant: null`, the marks are those of fixed secrets', async () => {
  const options = { scheme: 'stripe', store: memoryStore(), namespace: 'a' };
  const request = signed('stripe');
  await recording(options).send(request);
  const { send } = recording({ ...options, secrets: () => KEY, tenant: null });
  assert.equal(await send(request), '200 duplicate');
});

test('`tenant` and `secrets` get the request, once its headers and clock have passed', async () => {
  const seen = [];
  const { send } = recording({
    scheme: 'stripe',
    tenant: async (request) => seen.push(request) && 42,
    secrets: (request) => seen.push(request) && KEY,
  });
  await send({ body: '{}', headers: {} });
  await send(signed('stripe', event(), { now: 1e12 }));
  assert.deepEqual(seen, []);
  const context = { user: 1 };
  await send({ ...withHeaders(signed('stripe'), { 'X-Shop': 'acme' }), path: '/a?b=1', context });
  assert.deepEqual(
    seen.map((request) => [
      request.headers['x-shop'],
      request.path,
      request.context,
      request.tenant,
    ]),
    [
      ['acme', '/a?b=1', context, undefined],
      ['acme', '/a?b=1', context, '42'],
    ],
  );
});

test('a tenant that cannot be found is our own fault', async (t) => {
  const advance = virtualTime(t);
  for (const [tenant, status] of [
    ...[undefined, null, '', ' '].map((value) => [() => value, 500]),
    ...[{ id: 1 }, Number.NaN, 2 ** 53, true].map((value) => [() => value, 503]),
    [assert.fail, 503],
    [never, 503],
  ]) {
    const secrets = t.mock.fn(() => KEY);
    const answer = recording({ scheme: 'stripe', tenant, secrets }).send(signed('stripe'));
    await advance(5000, 5000);
    assert.deepEqual(
      [await answer, secrets.mock.callCount()],
      [`${status} failed TENANT_MISSING`, 0],
    );
  }
});

test("forget clears one tenant's event, and will not guess the tenant", async () => {
  const { send, receiver } = recording({ scheme: 'stripe', ...byPath });
  const sendBoth = () => Promise.all([...'ab'].map((tenant) => send(from(tenant, 'stripe'))));
  await sendBoth();
  await assert.rejects(receiver.forget('1001'), /\{ tenant \}/);
  await receiver.forget(' 1001', { tenant: 'a ' });
  assert.deepEqual(await sendBoth(), ['200 handled', '200 duplicate']);
});

test("forget takes a report's tenant, wherever that came from", async () => {
  const installed = signed('utilia', event('PAID', { installation: { id: 'ins_1' } }));
  const shop = withHeaders(signed('shopify'), { 'x-shopify-shop-domain': 'a.myshopify.com' });
  for (const [options, request, tenant] of [
    [{}, installed, 'ins_1'],
    [{ tenant: () => 7 }, installed, '7'],
    [{ scheme: 'shopify' }, shop, 'a.myshopify.com'],
  ]) {
    const { send, receiver, reports } = recording(options);
    await send(request);
    const [{ id, installationId }] = reports;
    assert.equal(reports[0].tenant, tenant);
    await receiver.forget(id, { tenant, installationId: options.tenant && installationId });
    assert.equal(await send(request), '200 handled');
  }
});

test('a cold cache of keys gets a retry, with or without an installation', async () => {
  const { send } = recording({ secrets: () => undefined });
  assert.equal(await send(signed('utilia')), '503 failed INSTALLATION_MISSING');
});
