import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { drizzleStore, sqlStore } from 'hookvouch';
import { requireVendor } from '../ecosystem';
import { event, signed } from '../support/fixtures';
import { noBetterSqlite, ON_SQLITE, PAYMENTS, prisma } from '../support/orms';
import { folderWith } from '../support/process';
import { recording } from '../support/receiver';
import { entry, stateOf } from '../support/store-conformance';
import { caughtErrors, opener, swallow, transactions } from '../support/transactions';

const MISHAPS = {
  'rolls back by itself': ['COMMIT_FAILED', (tx, orm) => orm.raw(tx, 'ROLLBACK')],
  'catches an error that rolls back': [
    'COMMIT_FAILED',
    (tx, orm) => swallow(orm.raw(tx, 'INSERT OR ROLLBACK INTO payments SELECT * FROM payments')),
  ],
};

for (const [name, connect] of Object.entries(ON_SQLITE)) {
  const isBetterSqlite = ['Kysely', 'Knex'].includes(name);
  describe(`${name} on SQLite`, { skip: isBetterSqlite && noBetterSqlite() }, () => {
    let folder;
    const file = () => join(folder, 'app.db');
    async function ask(text) {
      // Two builds of SQLite in one process do not see each other's locks.
      if (isBetterSqlite) {
        const db = new (requireVendor('better-sqlite3'))(file());
        const statement = db.prepare(text);
        const rows = statement.reader ? statement.all() : statement.run();
        db.close();
        return rows;
      }
      const client = requireVendor('@libsql/client').createClient({ url: `file:${file()}` });
      return (await client.execute(text).finally(() => client.close())).rows;
    }
    const count = async (id) => (await ask(`SELECT 1 FROM payments WHERE id = '${id}'`)).length;
    before(async () => {
      folder = mkdtempSync(join(tmpdir(), 'hookvouch-sqlite-'));
      await ask('PRAGMA journal_mode = WAL');
      await ask(PAYMENTS);
    });
    after(() => rmSync(folder, { recursive: true }));

    const open = opener(() => connect(file()));
    const delivery = transactions(open, count, MISHAPS);
    caughtErrors(delivery);

    test('a temporary table of the same name hides no mark', async (t) => {
      const { send } = delivery(t, (tx, orm) =>
        orm.raw(tx, 'CREATE TEMP TABLE hookvouch_deliveries_v1 (key)'),
      );
      assert.deepEqual([await send(), await send()], ['200 handled', '200 duplicate']);
    });

    test('receivers that share the client take turns', async (t) => {
      const orm = open(t);
      const otherwise = (_, { tx }) => orm.insert(tx, name);
      const receivers = ['a', 'b'].map((namespace) =>
        recording({ store: orm.store(), namespace, otherwise }),
      );
      const answers = await Promise.all(
        Array.from({ length: 20 }, (_, index) => receivers[index % 2].send(signed('utilia'))),
      );
      assert.deepEqual([answers, await count(name)], [Array(20).fill('200 handled'), 20]);
    });

    test('a new store answers 50 first calls that come at once', async (t) => {
      const store = open(t).store();
      const answers = await Promise.all(Array.from({ length: 50 }, () => store.has(entry())));
      assert.deepEqual(answers, Array(50).fill(false));
    });

    test('forget works inside a handler', async (t) => {
      const [first, second] = [signed('utilia', event(), { id: name }), signed('utilia')];
      const { send, receiver, reports } = recording({
        store: open(t).store(),
        namespace: 'a',
        otherwise: () => reports.length === 1 && receiver.forget(name),
      });
      const answers = [await send(first), await send(second), await send(first)];
      assert.deepEqual(answers, Array(3).fill('200 handled'));
    });

    test('a database that is read-only gets a 503', { skip: !isBetterSqlite }, async (t) => {
      const orm = open(t);
      await orm.raw(orm.db, 'PRAGMA query_only = ON');
      const { send } = recording({ store: orm.store(), namespace: 'a' });
      assert.equal(await send(signed('utilia')), '503 failed STORE_UNAVAILABLE');
    });

    test('marks outlast the client', async (t) => {
      const [first, wanted] = [connect(file()), entry()];
      await (await first.store().claim(wanted)).complete();
      await first.close();
      assert.equal(await stateOf(open(t).store(), wanted), 'duplicate');
    });
  });
}

describe('a transaction that cannot wait for a handler', { skip: noBetterSqlite() }, () => {
  test('is refused by ready(), with Drizzle', async () => {
    const db = requireVendor('drizzle-orm/better-sqlite3').drizzle(':memory:');
    await assert.rejects(drizzleStore(db).ready(), /cannot keep a transaction open.*libsql/);
  });

  test('is refused by ready(), with a Prisma adapter that has one connection', async (t) => {
    const { PrismaBetterSqlite3 } = requireVendor('@prisma/adapter-better-sqlite3');
    const orm = opener(() => prisma('sqlite', new PrismaBetterSqlite3({ url: ':memory:' })))(t);
    await assert.rejects(orm.store().ready(), /a transaction of its own.*adapter-libsql/);
  });

  test('is refused before any handler runs, with sqlStore', async () => {
    const db = new (requireVendor('better-sqlite3'))(':memory:');
    for (const transaction of [
      (work) => db.transaction(work)(db),
      (work) => db.transaction(() => void work(db))(),
      // As Bun's does: it commits when the callback returns, and then gives the callback's promise.
      (work) => db.transaction(() => [work(db)])()[0],
    ]) {
      const store = sqlStore({
        dialect: 'sqlite',
        transaction,
        query: (tx, text) => tx.exec(text),
      });
      await assert.rejects(store.ready(), /waits for an async callback/);
      await assert.rejects(store.claim(entry()));
    }
  });
});

test('a failed commit gets a 500, even with no tx', { skip: noBetterSqlite() }, async () => {
  const db = new (requireVendor('better-sqlite3'))(':memory:');
  db.exec(`CREATE TABLE parent (id PRIMARY KEY);
    CREATE TABLE child (id REFERENCES parent DEFERRABLE INITIALLY DEFERRED)`);
  const store = sqlStore({
    dialect: 'sqlite',
    async transaction(work) {
      db.exec('BEGIN');
      try {
        await work();
        db.exec('COMMIT');
      } catch (error) {
        db.exec('ROLLBACK');
        throw error;
      }
    },
    query: (_, text) => (db.prepare(text).reader ? db.prepare(text).all() : db.exec(text)),
  });
  const otherwise = () => db.exec('INSERT INTO child VALUES (1)');
  const { send } = recording({ store, namespace: 'a', otherwise });
  assert.equal(await send(signed('utilia')), '500 failed COMMIT_FAILED');
});

test('if libSQL fails because it did not wait for a lock, the report names the fix', async (t) => {
  const file = join(folderWith(t), 'app.db');
  const [orm, rival] = [ON_SQLITE.Drizzle(file), ON_SQLITE.Drizzle(file)];
  t.after(() => Promise.all([orm.close(), rival.close()]));
  const { receiver, reports } = recording({ store: orm.store(), namespace: 'a', otherwise() {} });
  await receiver.ready();
  const locking = rival.db.transaction(() => setTimeout(50));
  await setTimeout(5);
  const { status } = await receiver.handle(signed('utilia', event('PAID')));
  await locking;
  // The connection recovers at a garbage collection, which may have come by now.
  if (status !== 200) assert.match(reports[0].error.message, /timeout: 1000/);
});
