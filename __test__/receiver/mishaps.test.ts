// Whatever fails, and whenever: a 2xx is true, and all that a request took is given back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { memoryStore } from 'hookvouch';
import { KEY, signed } from '../support/fixtures';
import { never, recording, sleep, virtualTime } from '../support/receiver';

const MISHAPS = {
  none: (work) => work(),
  slow: (work) => sleep(1000).then(work),
  late: (work) => sleep(6000).then(work),
  throws: () => assert.fail('thrown'),
  rejects: () => Promise.reject(undefined),
  silent: never,
};
const [CAPACITY, BODY_BYTES, COPIES] = [2, 100, 6];

/** Its state is private, so a method that is called without `this` throws. */
class FragileStore {
  capacity = { size: CAPACITY };
  #inner = memoryStore();
  #attempt;

  constructor(attempt) {
    this.#attempt = attempt;
  }

  claim(entry) {
    return this.#attempt(() => {
      const claim = this.#inner.claim(entry);
      if (typeof claim === 'string') return claim;
      const attempt = this.#attempt;
      return {
        inner: claim,
        complete() {
          return attempt(() => this.inner.complete());
        },
        release() {
          return attempt(() => this.inner.release());
        },
      };
    });
  }

  remember(entry) {
    return this.#attempt(() => this.#inner.remember(entry));
  }

  forget(key) {
    return this.#inner.forget(key);
  }
}

test('no mishap makes a 2xx false, keeps a turn or room, or stops close', async (t) => {
  const advance = virtualTime(t);
  const property = fc.asyncProperty(
    fc.record({
      scheme: fc.constantFrom('utilia', 'fullclass', 'github', 'stripe'),
      mishaps: fc.array(fc.constantFrom('none', 'none', 'none', ...Object.keys(MISHAPS)), {
        minLength: 10,
        maxLength: 40,
      }),
      hasQueue: fc.boolean(),
      hasLookUps: fc.boolean(),
      closeAfterMs: fc.option(fc.constantFrom(0, 1000, 6000), { freq: 2 }),
    }),
    async ({ scheme, mishaps, hasQueue, hasLookUps, closeAfterMs }) => {
      const pending = [...mishaps];
      const attempt = (work) => MISHAPS[pending.shift() ?? 'none'](work);
      const safe = new Set();
      const add = (jobs) => jobs.forEach(({ id }) => safe.add(id));
      let isHanging = false;
      let hanging = 0;
      const { receiver } = recording({
        scheme,
        namespace: 'a',
        store: new FragileStore(attempt),
        handlerTimeoutMs: 8000,
        maxBufferedBytes: COPIES * BODY_BYTES,
        onOutcome: () => attempt(() => {}),
        otherwise: (_, { delivery }) =>
          isHanging ? (hanging++, sleep(1000)) : attempt(() => safe.add(delivery.id)),
        ...(hasQueue && { queue: { add: async (jobs) => attempt(() => add(jobs)) } }),
        ...(hasLookUps && {
          tenant: () => attempt(() => 'a'),
          secrets: () => attempt(() => KEY),
        }),
      });
      const send = async (id) => {
        const body = JSON.stringify({ id, type: 'paid', event: 'PAID' }).padEnd(BODY_BYTES);
        const { status } = await receiver.handle(signed(scheme, body, { id, type: 'paid' }));
        if (status < 300 && !isHanging) assert.ok(safe.has(id), `${id} got a ${status}`);
        return status;
      };

      let isDone = false;
      const closing = closeAfterMs === null ? undefined : sleep(closeAfterMs).then(receiver.close);
      const done = Promise.all([...[...'aabbcc'].map(send), closing]).finally(
        () => (isDone = true),
      );
      done.catch(() => {});
      for (let seconds = 0; seconds < 200; seconds++) {
        await advance(1000, 1000);
        if (isDone) break;
      }
      assert.ok(isDone);
      await done;
      if (closing !== undefined) return;

      pending.length = 0;
      isHanging = true;
      const statuses = Promise.all([...'uvwxyz'].map(send));
      await advance(0);
      assert.equal(hanging, hasQueue ? 0 : CAPACITY);
      await advance(4000, 500);
      assert.deepEqual(await statuses, Array(COPIES).fill(200));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 120 });
});
