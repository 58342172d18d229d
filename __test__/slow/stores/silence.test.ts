// Connections that stay open and say nothing, as after a fail-over. Each client has the settings that
// the reference gives, cut short. The fault run has the timings with default settings.
import assert from 'node:assert/strict';
import { connect as connectTcp, Socket } from 'node:net';
import { after, before, describe, test } from 'node:test';
import { redisStore } from 'hookvouch';
import Redis from 'ioredis';
import pg from 'pg';
import { createClient } from 'redis';
import { noMysql, noPostgres, noRedis } from '../../support/databases';
import { startMysql, startPostgres, startRedis } from '../../support/databases';
import { ON_MYSQL, ON_POSTGRES, ON_POSTGRES_OTHERWISE } from '../../support/orms';
import { eventually } from '../../support/process';
import { startProxy } from '../../support/proxy';
import { sampleModule } from '../../support/samples';
import { entry, stateOf } from '../../support/store-conformance';
import { swallow } from '../../support/transactions';

const REFERENCE = 'docs/reference/stores.md';
const timeoutMs = 400;
const CLIENT_MS = 1500;
const times = (count, work) => Promise.allSettled(Array.from({ length: count }, work));

// Shorter than any lease, and than the time after which the server ends a claim by itself.
const soon = (attempt) => eventually(attempt, 15_000);
const recovers = (store, wanted = entry()) =>
  soon(async () => (await stateOf(store, wanted)) === 'free');
/** On a busy machine, even a healthy claim can outlast the short time-out. */
const claimOf = (store, wanted) =>
  soon(() => store.claim(wanted).then((answer) => typeof answer === 'object' && answer));

const closedWhenSilent = (socket) => socket.setTimeout(CLIENT_MS, () => socket.destroy());
const toProxy = ({ port }) => closedWhenSilent(connectTcp(port, '127.0.0.1'));

function sqlClients(clients, server, sleep) {
  for (const [name, connect] of Object.entries(clients)) {
    describe(name, { concurrency: false }, () => {
      async function behindProxy(t) {
        const proxy = await startProxy(server().port);
        const orm = connect(proxy.through(server().url), proxy);
        t.after(() => Promise.all([proxy.close(), swallow(orm.close())]));
        return { proxy, orm, store: orm.store({ timeoutMs }) };
      }

      test('the very first connection', async (t) => {
        const { proxy, store } = await behindProxy(t);
        proxy.silenceNew();
        await assert.rejects(store.claim(entry()), /no answer for 400 ms/);
        proxy.silenceNew(0);
        await recovers(store);
      });

      test('a whole pool, which then has all of its connections again', async (t) => {
        const { proxy, orm, store } = await behindProxy(t);
        await recovers(store);
        await times(10, async () => orm.raw(orm.db, `SELECT ${sleep}(0.2)`));
        proxy.silenceOpen();
        for (const { reason } of await times(10, () => stateOf(store, entry())))
          assert.ok(reason === undefined || /no answer/.test(reason.message), reason);
        await soon(async () => {
          const claims = await times(9, () => store.claim(entry()));
          await Promise.all(claims.map(({ value }) => value?.release()));
          return claims.every(({ value }) => value);
        });
      });

      test('at the commit, after which the retry is not kept busy', async (t) => {
        const [{ proxy, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        const claim = await claimOf(store, wanted);
        proxy.silenceOpen();
        await assert.rejects(claim.complete(), /no answer/);
        await recovers(store, wanted);
      });

      test("in a handler's query, which is told from a slow one", async (t) => {
        const [{ proxy, orm, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        const claim = await claimOf(store, wanted);
        await orm.raw(claim.tx, `SELECT ${sleep}(0.9)`);
        proxy.silenceOpen();
        await assert.rejects(async () => orm.raw(claim.tx, 'SELECT 1'));
        await claim.release();
        await recovers(store, wanted);
      });
    });
  }
}

describe('a silent PostgreSQL', { skip: noPostgres(), concurrency: true }, () => {
  let server;
  before(async () => (server = await startPostgres()));
  after(() => server.close());

  const { pg: plain, ...orms } = ON_POSTGRES;
  const stream = () => closedWhenSilent(new Socket());
  sqlClients(
    {
      pg: (url) => plain(url, { connectionTimeoutMillis: CLIENT_MS }),
      ...Object.fromEntries(
        Object.entries(orms).map(([name, connect]) => [name, (url) => connect(url, { stream })]),
      ),
      'postgres.js': (url, proxy) =>
        ON_POSTGRES_OTHERWISE['Drizzle on postgres.js'](url, { socket: () => toProxy(proxy) }),
    },
    () => server,
    'pg_sleep',
  );

  async function behindProxy(t, connect) {
    const proxy = await startProxy(server.port);
    const orm = connect(proxy.through(server.url));
    t.after(() => Promise.all([proxy.close(), swallow(orm.close())]));
    return { proxy, orm, store: orm.store({ timeoutMs }) };
  }

  test('a pool with no time-outs is not given every call to keep', async (t) => {
    const { proxy, orm, store } = await behindProxy(t, plain);
    await recovers(store);
    proxy.silenceOpen();
    proxy.silenceNew();
    for (let round = 0; round < 5; round++) await times(150, () => store.claim(entry()));
    assert.ok(orm.db.waitingCount <= 150, `${orm.db.waitingCount} wait`);
  });

  test('Prisma is asked again for its database, even if it has no time-out', async (t) => {
    const { proxy, store } = await behindProxy(t, ON_POSTGRES.Prisma);
    proxy.silenceNew();
    await assert.rejects(store.claim(entry()), /no answer/);
    proxy.silenceNew(0);
    await recovers(store);
  });

  test('a claim is freed even if its client has no time-out', async (t) => {
    const { proxy, store } = await behindProxy(t, ON_POSTGRES.Knex);
    await recovers(store);
    const [wanted, direct] = [entry(), plain(server.url)];
    t.after(direct.close);
    const claim = await claimOf(store, wanted);
    proxy.silenceOpen();
    await assert.rejects(claim.complete(), /no answer/);
    await soon(async () => (await swallow(store.has(wanted))) === false);
    await recovers(direct.store(), wanted);
  });

  test('a commit that is only slow is left to finish', async (t) => {
    const [{ store }, wanted] = [await behindProxy(t, plain), entry()];
    const admin = new pg.Pool({ connectionString: server.url });
    t.after(() => admin.end());
    await admin.query(`
      CREATE TABLE slow ();
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER late AFTER INSERT ON slow INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle()`);
    await recovers(store);
    const claim = await claimOf(store, wanted);
    await claim.tx.query('INSERT INTO slow DEFAULT VALUES');
    await assert.rejects(claim.complete(), /no answer/);
    await soon(() => store.has(wanted));
  });
});

describe('a silent MySQL', { skip: noMysql(), concurrency: true }, () => {
  let server;
  before(async () => (server = await startMysql()));
  after(() => server.close());

  const { Prisma, ...orms } = ON_MYSQL;
  sqlClients(
    {
      Prisma: (url) => Prisma(url, { socketTimeout: CLIENT_MS }),
      ...Object.fromEntries(
        Object.entries(orms).map(([name, connect]) => [
          name,
          (url, proxy) => connect(url, { stream: () => toProxy(proxy) }),
        ]),
      ),
    },
    () => server,
    'SLEEP',
  );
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
  let server, reconnectWhenSilent;
  before(async () => {
    server = await startRedis();
    ({ reconnectWhenSilent } = await sampleModule(REFERENCE, 'function reconnectWhenSilent'));
  });
  after(() => server.close());

  const CLIENTS = {
    redis(url, t) {
      const client = createClient({ url });
      swallow(client.connect());
      const timer = reconnectWhenSilent(client, 2 * CLIENT_MS);
      t.after(() => clearInterval(timer));
      return client;
    },
    ioredis: (url) => new Redis(url, { socketTimeout: CLIENT_MS }),
  };

  for (const [name, connect] of Object.entries(CLIENTS)) {
    describe(name, { concurrency: false }, () => {
      async function behindProxy(t, silentAtFirst = 0) {
        const proxy = await startProxy(server.port);
        proxy.silenceNew(silentAtFirst);
        const client = connect(proxy.through(server.url), t);
        t.after(() => (client.isOpen ? client.destroy() : client.stream && client.disconnect()));
        t.after(proxy.close);
        return { proxy, client, store: redisStore(client, { timeoutMs }) };
      }

      test('the very first connection', async (t) => {
        const { proxy, store } = await behindProxy(t, 1);
        await assert.rejects(store.claim(entry()), /no answer for 400 ms/);
        await recovers(store);
        assert.equal(proxy.silentHeld(), 0);
      });

      test('an open connection, with deliveries coming all the while', async (t) => {
        const [{ proxy, client, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        proxy.silenceOpen();
        const traffic = setInterval(() => swallow(stateOf(store, entry())), 20);
        t.after(() => clearInterval(traffic));
        await assert.rejects(store.claim(wanted), /no answer/);
        await recovers(store, wanted);
        assert.deepEqual([proxy.silentHeld(), await client.ping()], [0, 'PONG']);
      });

      test('at the mark, which is written once Redis answers again', async (t) => {
        const [{ proxy, store }, wanted] = [await behindProxy(t), entry()];
        await recovers(store);
        const claim = await claimOf(store, wanted);
        proxy.silenceOpen();
        await assert.rejects(claim.complete(), /no answer/);
        await soon(() => store.has(wanted));
      });

      test("a stall costs a delivery its 503, and none of the app's own commands", async (t) => {
        const { proxy, client, store } = await behindProxy(t);
        await recovers(store);
        proxy.stall(1000);
        const [count] = await Promise.all([client.incr(name), assert.rejects(store.has(entry()))]);
        assert.equal(count, 1);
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
