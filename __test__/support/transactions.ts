// What every SQL store must do with a handler's writes, whichever library carries them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { event, signed } from './fixtures';
import { eventually } from './process';
import { recording } from './receiver';
import { conformance, entry, stateOf } from './store-conformance';

export const swallow = (work) => Promise.resolve(work).catch(() => {});

/** Gives `open(t)`, which connects a library from orms.ts until that test ends. */
export const opener = (connect) => (t) => {
  const orm = connect();
  t.after(orm.close);
  return orm;
};

/** `open(t)` gives a library from orms.ts, and `count(id)` the payments that are committed. */
export function transactions(open, count, mishaps = {}) {
  conformance((t) => open(t).store());

  /** Sends one event, whose handler adds a payment and then, the first time, calls `more`. */
  function delivery(t, more, options) {
    const orm = open(t);
    const content = event();
    const { send, reports } = recording({
      store: orm.store({ timeoutMs: 2000 }),
      namespace: 'a',
      async otherwise({ id }, { tx }) {
        await orm.insert(tx, id);
        if (reports.length === 0) await more(tx, orm, id);
      },
      ...options,
    });
    return { send: () => send(signed('utilia', content)), written: () => count(content.id) };
  }

  const ALL_MISHAPS = {
    throws: ['HANDLER_FAILED', () => assert.fail()],
    'lets a nested transaction throw': [
      'HANDLER_FAILED',
      (tx, orm) => orm.nested(tx, async () => assert.fail()),
    ],
    'commits by itself': ['HANDLER_FAILED', (tx, orm) => orm.raw(tx, '/* a */ COMMIT')],
    'does not await a query that fails': [
      'COMMIT_FAILED',
      (tx, orm) => void swallow(orm.raw(tx, 'SELECT * FROM absent')),
    ],
    ...mishaps,
  };

  for (const [name, [code, mishap]] of Object.entries(ALL_MISHAPS)) {
    test(`a handler that ${name} is rolled back, and the retry writes once`, async (t) => {
      const handlerTimeoutMs = String(code).includes('TIMEOUT') ? 500 : undefined;
      const { send, written } = delivery(t, mishap, { handlerTimeoutMs });
      assert.match(await send(), new RegExp(`^500 failed (${code})$`));
      assert.equal(await written(), 0);
      await eventually(async () => (await send()) === '200 handled', 10_000);
      assert.equal(await send(), '200 duplicate');
      assert.equal(await written(), 1);
    });
  }

  test('a nested transaction that fails takes back only its own writes', async (t) => {
    const { send, written } = delivery(t, async (tx, orm, id) => {
      await orm.nested(tx, async (inner) => void (await orm.insert(inner, id)));
      await assert.rejects(
        orm.nested(tx, async (inner) => {
          await orm.insert(inner, id);
          await orm.raw(inner, 'SELECT * FROM absent');
        }),
      );
      await orm.insert(tx, id);
    });
    assert.deepEqual(
      [await send(), await send(), await written()],
      ['200 handled', '200 duplicate', 3],
    );
  });

  test('queries that a handler does not await are waited for, and commit with it', async (t) => {
    const { send, written } = delivery(t, (tx, orm, id) =>
      [1, 2, 3].forEach(async () => {
        await orm.insert(tx, id);
        await orm.insert(tx, id);
      }),
    );
    assert.deepEqual(
      [await send(), await written(), await send()],
      ['200 handled', 7, '200 duplicate'],
    );
  });

  test('a mark that has expired is pruned, and no other', async (t) => {
    const orm = open(t);
    const [store, old, live] = [orm.store({ table: 'pruned' }), entry({ retentionMs: 1 }), entry()];
    async function isKept({ key }) {
      const { id } = event();
      const copy = `INSERT INTO payments SELECT '${id}', '${id}' FROM pruned WHERE pruned.key = '${key}'`;
      await orm.raw(orm.db, copy);
      return (await count(id)) === 1;
    }
    for (const wanted of [live, old]) await store.remember(wanted);
    // A store's first use starts a prune. Nothing waits for that, and it passes over a locked row.
    await eventually(async () => {
      await stateOf(orm.store({ table: 'pruned' }), live);
      return !(await isKept(old));
    }, 10_000);
    assert.equal(await isKept(live), true);
  });

  lateWrites(open, count);
  return delivery;
}

/** For a database on which a failed statement undoes only itself. */
export function caughtErrors(delivery) {
  test('an error that leaves the transaction alive may be caught', async (t) => {
    const { send, written } = delivery(t, (tx, orm) =>
      swallow(orm.raw(tx, 'INSERT INTO payments SELECT * FROM payments')),
    );
    assert.deepEqual(
      [await send(), await send(), await written()],
      ['200 handled', '200 duplicate', 1],
    );
  });
}

function lateWrites(open, count) {
  test('a handler that goes on after its time-out writes nothing', async (t) => {
    const orm = open(t);
    const [store, { id }] = [orm.store(), event()];
    const late = await store.claim(entry());
    let resume, outcome;
    await new Promise((entered) => {
      const work = async (inner) => {
        await new Promise((resolve) => entered((resume = resolve)));
        await (outcome = swallow(orm.insert(inner, id)));
      };
      swallow(orm.nested(late.tx, work));
    });
    await late.release();
    // This one is likely to get the same connection.
    const next = await store.claim(entry());
    await orm.nested(next.tx, async (inner) => {
      await orm.insert(inner, id);
      resume();
      await assert.rejects(async () => orm.insert(late.tx, id));
      await outcome;
    });
    await next.complete();
    await assert.rejects(async () => orm.insert(late.tx, id));
    assert.equal(await count(id), 1);
  });
}
