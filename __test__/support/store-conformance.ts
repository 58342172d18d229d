// What every store must do.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { storeChecks } from 'hookvouch';
import { event, signed } from './fixtures';
import { recording } from './receiver';

const hash = (bytes = 16) => randomBytes(bytes).toString('hex');

export const entry = (changes) => ({
  scope: hash(8),
  key: hash(),
  fingerprint: hash(),
  retentionMs: 600_000,
  handlerTimeoutMs: 60_000,
  ...changes,
});

/** The answer to a claim, which is given back at once. */
export async function stateOf(store, wanted) {
  const claim = await store.claim(wanted);
  if (typeof claim === 'string') return claim;
  await claim.release();
  return 'free';
}

export function conformance(open) {
  const withStore = (name, body) => test(name, async (t) => body(await open(t)));

  for (const { name, run } of storeChecks()) withStore(name, run);

  withStore(
    'two receivers run each event once, whatever its id and namespace hold',
    async (store) => {
      const [a, b] = [1, 2].map(() => recording({ store, namespace: "'; {a} *" }));
      const request = signed('utilia', event(), {
        id: `${hash()}'); DROP TABLE x; -- {a}`.padEnd(8000, '\\'),
      });
      await Promise.all([a, b, a, b].map(({ send }) => send(request)));
      assert.equal(await b.send(request), '200 duplicate');
      assert.equal(a.events.length + b.events.length, 1);
    },
  );
}
