import assert from 'node:assert/strict';
import { test } from 'node:test';
import { event, KEY, OTHER_KEY, signed } from '../support/fixtures';
import { recording, withHeaders } from '../support/receiver';

const HEADER = 'x-utilia-installation-id';
const from = (id, key = KEY, options = {}) =>
  signed('utilia', event('PAID', { installation: { id } }), options, key);

test('each installation has its own key, and one that is not stored yet is retried', async () => {
  const keys = new Map([['ins_1', KEY]]);
  const { send, reports } = recording({
    secrets: async ({ installationId }) => keys.get(installationId),
  });
  assert.deepEqual(
    [await send(from('ins_1')), reports[0].installationId],
    ['200 handled', 'ins_1'],
  );
  assert.equal(await send(from('ins_2', OTHER_KEY)), '503 failed INSTALLATION_UNKNOWN');
  keys.set('ins_2', OTHER_KEY);
  assert.equal(await send(from('ins_2', OTHER_KEY)), '200 handled');
  assert.equal(await send(from('ins_2', KEY)), '401 refused SIGNATURE_INVALID');
  assert.equal(await send(signed('utilia')), '503 failed INSTALLATION_MISSING');
});

test("one installation's key cannot speak for another", async () => {
  for (const secrets of [KEY, () => KEY]) {
    const { send, events } = recording({ secrets });
    for (const request of [from('victim'), signed('utilia')]) {
      assert.equal(
        await send(withHeaders(request, { [HEADER]: 'ins_1' })),
        '401 refused INSTALLATION_MISMATCH',
      );
    }
    assert.deepEqual(events, []);
  }
});

test('keys are looked up only once the headers and the clock have passed', async (t) => {
  const secrets = t.mock.fn(() => KEY);
  const { send } = recording({ secrets });
  assert.equal(await send({ body: '{}', headers: {} }), '401 refused SIGNATURE_MISSING');
  assert.equal(await send(from('ins_1', KEY, { now: 1e12 })), '401 refused TIMESTAMP_EXPIRED');
  assert.equal(secrets.mock.callCount(), 0);
  await send(withHeaders(from('ins_1'), { 'X-Tenant': 'acme' }));
  assert.equal(secrets.mock.calls[0].arguments[0].headers['x-tenant'], 'acme');
});

test('a lookup that fails is our own fault', async () => {
  assert.equal(
    await recording({ secrets: assert.fail }).send(from('ins_1')),
    '503 failed SECRET_UNAVAILABLE',
  );
  assert.equal(
    await recording({ secrets: () => 42 }).send(from('ins_1')),
    '500 failed SECRET_INVALID',
  );
});
