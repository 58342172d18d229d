import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { event, SCHEMES, signed } from '../support/fixtures';
import { recording, sleep, withHeaders } from '../support/receiver';

async function contextOf(scheme, request) {
  let seen;
  await recording({ scheme, otherwise: (_, context) => (seen = context) }).send(request);
  return seen;
}

test('a handler sees headers in lower case, but no signature or credential', async () => {
  const extra = {
    'X-Request-Id': '7',
    Authorization: 'Basic PRIVATE',
    'Proxy-Authorization': 'PRIVATE',
    Cookie: 'PRIVATE',
    'X-Hub-Signature': 'sha1=PRIVATE',
  };
  for (const scheme of SCHEMES) {
    const context = await contextOf(scheme, withHeaders(signed(scheme), extra));
    assert.equal(context.headers['x-request-id'], '7');
    assert.doesNotMatch(inspect({ ...context }), /PRIVATE|[0-9a-f]{64}|[\w+/]{43}=/, scheme);
  }
});

test('a Shopify handler learns its shop', async () => {
  const request = withHeaders(signed('shopify'), { 'x-shopify-shop-domain': 'a.myshopify.com' });
  const { tenant, headers } = await contextOf('shopify', request);
  assert.deepEqual([tenant, headers['x-shopify-shop-domain']], Array(2).fill('a.myshopify.com'));
});

test("the context holds the host's object, and survives being copied, inherited or frozen", async () => {
  const host = {};
  for (const wrap of [(given) => ({ ...given }), Object.create, Object.freeze]) {
    const context = await contextOf('utilia', { ...signed('utilia'), context: host });
    const copy = wrap(context);
    assert.equal(copy.context, host);
    assert.equal(copy.signal, context.signal);
    assert.equal(copy.headers, context.headers);
    assert.ok(copy.signal instanceof AbortSignal);
  }
});

test('a signal that is first read after the timeout is aborted', async () => {
  let seen;
  const { send } = recording({
    handlerTimeoutMs: 1,
    otherwise: (_, context) => ((seen = context), sleep(20)),
  });
  assert.equal(await send(signed('utilia', event())), '500 failed HANDLER_TIMEOUT');
  assert.equal(seen.signal.reason.name, 'TimeoutError');
});
