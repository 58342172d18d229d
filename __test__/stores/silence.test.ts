// Connections that stay open and say nothing, as after a fail-over. The deadlines are cut short
// here; the fault run has the timings with default settings.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { redisStore } from 'hookvouch';
import Redis from 'ioredis';
import pg from 'pg';
import { createClient } from 'redis';
import { noPostgres, noRedis, startPostgres, startRedis } from '../support/databases';
import { ON_POSTGRES, ON_POSTGRES_UNSEEN } from '../support/orms';
import { eventually } from '../support/process';
import { startProxy } from '../support/proxy';
import { entry, stateOf } from '../support/store-conformance';
import { swallow } from '../support/transactions';

const timeoutMs = 400;
const times = (count, work) => Promise.allSettled(Array.from({ length: count }, work));

// Shorter than the 10 s after which `pg` closes idle connections by itself, and than any lease.
const soon = (attempt) => eventually(attempt, 8000);
const recovers = (store, wanted = entry()) =>
  soon(async () => (await stateOf(store, wanted)) === 'free');

describe('a silent PostgreSQL', { skip: noPostgres(), concurrency: true }, () => {
  let server;
  before(async () => (server = await startPostgres()));
  after(() => server.close());

  async function behindProxy(t, connect) {
    const proxy = await startProxy(server.port);
    const orm = connect(proxy.through(server.url));
    t.after(() => Promise.all([proxy.close(), swallow(orm.close())]));
    return { proxy, orm, store: orm.store({ timeoutMs }) };
  }

  for (const [name, connect] of Object.entries(ON_POSTGRES)) {
    describe(name, { concurrency: false }, () => {
      test('the very first connection', async (t) => {
        const { proxy, store } = await behindProxy(t, connect);
        proxy.silenceNew(1);
        await assert.rejects(store.claim(entry()), /no answer for 400 ms/);
        await recovers(store);
        // Knex closes it at a deadline of its own.
        if (name !== 'Knex') await soon(() => proxy.silentHeld() === 0);
      });

      for (const inUse of [1, 10]) {
        test(`a whole pool, of which deliveries meet ${inUse}`, async (t) => {
          const { proxy, orm, store } = await behindProxy(t, connect);
          await recovers(store);
          await times(10, async () => orm.raw(orm.db, 'SELECT pg_sleep(0.2)'));
          proxy.silenceOpen();
          assert.equal(proxy.silentHeld(), 10);
          await times(inUse, () => stateOf(store, entry()));
          await soon(() => proxy.silentHeld() === 0);
          await recovers(store);
        });
      }

      test('at the commit, after which the retry is not kept busy', async (t) => {
        const [{ proxy, store }, wanted] = [await behindProxy(t, connect), entry()];
        await recovers(store);
        const claim = await store.claim(wanted);
        proxy.silenceOpen();
        await assert.rejects(claim.complete(), /no answer/);
        await recovers(store, wanted);
      });

      test("in a handler's query, which is told from a slow one", async (t) => {
        const [{ proxy, orm, store }, wanted] = [await behindProxy(t, connect), entry()];
        await recovers(store);
        const claim = await store.claim(wanted);
        await orm.raw(claim.tx, 'SELECT pg_sleep(1.2)');
        proxy.silenceOpen();
        await assert.rejects(async () => orm.raw(claim.tx, 'SELECT 1'));
        await swallow(claim.release());
        await recovers(store, wanted);
      });

      if (name === 'Knex') return;
      test('new connections too, for more calls than the pool could keep', async (t) => {
        const { proxy, orm, store } = await behindProxy(t, connect);
        await recovers(store);
        proxy.silenceOpen();
        proxy.silenceNew();
        for (let round = 0; round < 5; round++) await times(150, () => store.claim(entry()));
        if (name === 'pg') assert.ok(orm.db.waitingCount <= 250, `${orm.db.waitingCount} wait`);
        proxy.silenceNew(0);
        await recovers(store);
      });
    });
  }

  test('a claim is freed even where its connection is out of reach', async (t) => {
    const { proxy, store } = await behindProxy(t, (url) => {
      const orm = ON_POSTGRES_UNSEEN['Drizzle on postgres.js'](url);
      return { ...orm, close: () => orm.db.$client.end({ timeout: 0 }) };
    });
    await recovers(store);
    const [wanted, direct] = [entry(), ON_POSTGRES.pg(server.url)];
    t.after(direct.close);
    const claim = await store.claim(wanted);
    proxy.silenceOpen();
    await assert.rejects(claim.complete(), /no answer/);
    await recovers(direct.store(), wanted);
  });

  test('a commit that is only slow is left to finish', async (t) => {
    const [{ store }, wanted] = [await behindProxy(t, ON_POSTGRES.pg), entry()];
    const admin = new pg.Pool({ connectionString: server.url });
    t.after(() => admin.end());
    await admin.query(`
      CREATE TABLE slow ();
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER late AFTER INSERT ON slow INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle()`);
    await recovers(store);
    const claim = await store.claim(wanted);
    await claim.tx.query('INSERT INTO slow DEFAULT VALUES');
    await assert.rejects(claim.complete(), /no answer/);
    await soon(() => store.has(wanted));
  });
});

describe('a PostgreSQL that crashes', { skip: noPostgres() }, () => {
  test('ends no process, and costs no pool a connection', async (t) => {
    const server = await startPostgres();
    const orms = Object.values(ON_POSTGRES).map((connect) => connect(server.url));
    // Closing a pool waits for every connection that was handed out.
    t.after(() => Promise.all(orms.map((orm) => orm.close())).finally(server.close));
    const stores = orms.map((orm) => orm.store());
    const claims = [];
    for (const store of stores) claims.push(await store.claim(entry()));
    await Promise.all(stores.map((store) => times(3, () => store.has(entry()))));
    const [crashing, met] = [
      server.crash(),
      stores.map((store) => swallow(stateOf(store, entry()))),
    ];
    await Promise.all([crashing, ...met]);
    for (const claim of claims) await assert.rejects(claim.complete());
    await server.start();
    for (const store of stores) await recovers(store);
  });
});

describe('a silent Redis', { skip: noRedis(), concurrency: true }, () => {
  let server;
  before(async () => (server = await startRedis()));
  after(() => server.close());

  const CLIENTS = {
    redis(url) {
      const client = createClient({ url });
      swallow(client.connect());
      return client;
    },
    ioredis: (url) => new Redis(url),
  };

  for (const [name, connect] of Object.entries(CLIENTS)) {
    describe(name, { concurrency: false }, () => {
      async function behindProxy(t, silentAtFirst = 0) {
        const proxy = await startProxy(server.port);
        proxy.silenceNew(silentAtFirst);
        const client = connect(proxy.through(server.url));
        t.after(() => (client.destroy ?? client.disconnect).call(client));
        t.after(proxy.close);
        return { proxy, client, store: redisStore(client, { timeoutMs }) };
      }

      test('the very first connection', async (t) => {
        const { proxy, store } = await behindProxy(t, 1);
        await assert.rejects(store.claim(entry()), /no answer for 400 ms/);
        await recovers(store);
        assert.equal(proxy.silentHeld(), 0);
      });

      test('an open connection, after which the retry is not kept busy', async (t) => {
        const [{ proxy, client, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        proxy.silenceOpen();
        await assert.rejects(store.claim(wanted), /no answer/);
        await recovers(store, wanted);
        assert.deepEqual([proxy.silentHeld(), await client.ping()], [0, 'PONG']);
      });

      test('at the mark, which is written once Redis answers again', async (t) => {
        const [{ proxy, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        const claim = await store.claim(wanted);
        proxy.silenceOpen();
        await assert.rejects(claim.complete(), /no answer/);
        await soon(() => store.has(wanted));
      });

      test("the app's own unanswered commands fail, and are not sent twice", async (t) => {
        const { proxy, client, store } = await behindProxy(t);
        await recovers(store);
        proxy.silenceOpen();
        await Promise.all([assert.rejects(client.incr(name)), assert.rejects(store.has(entry()))]);
        await recovers(store);
        assert.equal(await client.get(name), null);
      });

      test('one that is only slow is left open', async (t) => {
        const { client, store } = await behindProxy(t);
        await recovers(store);
        const pause = () => (client.blPop ?? client.blpop).call(client, 'empty', 0.01);
        // Each pause lasts until the server's next tick, 100 ms at most, and holds up what follows.
        const queued = Array.from({ length: 12 }, () => [pause(), swallow(store.has(entry()))]);
        await assert.rejects(store.has(entry()), /no answer/);
        await Promise.all(queued.flat());
      });

      test('new connections too, and the client is not given every call to keep', async (t) => {
        const { proxy, client, store } = await behindProxy(t);
        await recovers(store);
        proxy.silenceOpen();
        proxy.silenceNew();
        const send = client.eval.bind(client);
        let kept = 0;
        client.eval = (...args) => (kept++, send(...args).finally(() => kept--));
        for (let round = 0; round < 5; round++) await times(150, () => store.claim(entry()));
        assert.ok(kept <= 250, `${kept} are kept`);
        proxy.silenceNew(0);
        await recovers(store);
      });
    });
  }
});
