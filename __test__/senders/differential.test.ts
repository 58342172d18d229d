import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { webhooks } from 'hookvouch';
import { VENDORS } from '../ecosystem/senders';
import { keysUpTo, OTHER_KEY, SEEDED, signed } from '../support/fixtures';

const bodies = fc
  .dictionary(
    fc.string(),
    fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.integer(),
      fc.array(fc.string({ unit: 'binary' })),
    ),
  )
  .map((data) => JSON.stringify({ data }));
const keys = keysUpTo(100);

for (const [name, load] of Object.entries(VENDORS)) {
  test(`${name}: we accept what its library signs, it accepts what we sign, and both refuse a forgery`, async () => {
    const { scheme, sign, check, parse } = await load();
    const accepts = async (key, body, headers) => (parse ?? check)(key)(body, headers);
    const property = fc.asyncProperty(bodies, keys, async (body, key) => {
      const [theirs, ours] = [
        await sign(body, key),
        signed(scheme, body, { type: 'orders/paid' }, key).headers,
      ];
      assert.deepEqual(webhooks.parse(body, theirs, key, { scheme }), JSON.parse(body));
      assert.throws(() => webhooks.parse(body, theirs, OTHER_KEY, { scheme }), {
        code: 'WEBHOOK_SIGNATURE_INVALID',
      });
      for (const headers of [theirs, ours])
        assert.notEqual(await accepts(key, body, headers), false);
      assert.equal(await accepts(OTHER_KEY, body, ours).catch(() => false), false);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 100 });
  });
}

for (const name of ['stripe', 'slack', 'paddle', 'mux']) {
  test(`${name}: its library accepts a timestamp far in the future, and we do not`, async () => {
    const { scheme, check } = await VENDORS[name]();
    const { headers } = signed(scheme, '{}', { now: Date.now() + 86_400_000 }, OTHER_KEY);
    assert.notEqual(await check(OTHER_KEY)('{}', headers), false);
    assert.throws(() => webhooks.verify('{}', headers, OTHER_KEY, { scheme }), {
      code: 'WEBHOOK_TIMESTAMP_EXPIRED',
    });
  });
}
