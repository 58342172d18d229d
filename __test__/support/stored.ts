import assert from 'node:assert/strict';
import { defineScheme, webhooks } from 'hookvouch';
import stored from '../stores/stored-v1.json';
import { recording } from './receiver';

export { stored };

/** Signs each delivery anew, for a store that holds the marks which version 0.1.0 made of them. */
export async function assertStoredHold(store) {
  const { namespace, secret } = stored;
  for (const { scheme: given, id, type, body, headers } of stored.deliveries) {
    const scheme = typeof given === 'string' ? given : defineScheme(given);
    const request = webhooks.sign(body, secret, { scheme, id, type });
    const { send, reports } = recording({ scheme, secrets: secret, store, namespace });
    await send({ body: request.body, headers: { ...request.headers, ...headers } });
    assert.deepEqual([reports[0].status, reports[0].outcome], [200, 'duplicate'], body);
  }
}
