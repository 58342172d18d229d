// The command's other tests sign with hookvouch. Here it reads requests that hookvouch did not sign.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { deliveryFrom } from '../ecosystem/senders/deliveries';
import { asJson, rawRequest } from '../support/cli';
import { SENDERS } from '../support/senders';

describe('hookvouch verify passes a saved request', { concurrency: 4 }, () => {
  for (const { name, secret, options } of SENDERS) {
    test(name, async () => {
      const url = options.url ? ['--url', options.url] : [];
      const { ok, exit, message } = await asJson(['verify', '-', '--scheme', name, ...url], {
        input: rawRequest(deliveryFrom(name, { more: { text: 'é 🙏' } })),
        env: { HOOKVOUCH_SECRET: secret },
      });
      assert.deepEqual([ok, exit], [true, 0], message);
    });
  }
});
