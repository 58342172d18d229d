import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { memoryStore } from 'hookvouch';
import { signed } from '../support/fixtures';
import { never, recording, settle, virtualTime } from '../support/receiver';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test("a call that its client keeps for ever does not keep the request's memory", async (t) => {
  const advance = virtualTime(t);
  const kept = [];
  const silent = () => kept[kept.push(never()) - 1];
  const storeWith = (changes) => ({ store: { ...memoryStore(), ...changes }, namespace: 'a' });
  for (const [name, options] of Object.entries({
    secrets: { secrets: silent },
    tenant: { tenant: silent },
    claim: storeWith({ claim: silent }),
    complete: storeWith({ claim: () => ({ tx: {}, complete: silent }) }),
    release: {
      ...storeWith({ claim: () => ({ complete() {}, release: silent }) }),
      otherwise: assert.fail,
    },
    queue: { queue: { add: silent } },
    handler: { otherwise: silent, handlerTimeoutMs: 5000 },
  })) {
    const { send } = recording({ ...options, onOutcome: silent });
    // It is reachable from everything that the receiver holds for a request, its body included.
    const context = new WeakRef({});
    const answer = send({ ...signed('utilia'), context: context.deref() });
    await advance(7000, 1000);
    assert.match(await answer, /^5/);
    await settle();
    collectGarbage();
    assert.equal(context.deref(), undefined, name);
  }
  assert.equal(kept.length, 14);
});
