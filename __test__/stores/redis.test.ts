import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { redisStore } from 'hookvouch';
import Redis from 'ioredis';
import { createClient, createCluster } from 'redis';
import { requireVendor } from '../ecosystem';
import { noRedis, redisCommand, startRedis, startRedisCluster } from '../support/databases';
import { signed } from '../support/fixtures';
import { eventually } from '../support/process';
import { recording } from '../support/receiver';
import { conformance, entry, stateOf } from '../support/store-conformance';
import { assertStoredHold, stored } from '../support/stored';
import { startUpstashBridge } from '../support/upstash';

describe('redisStore', { skip: noRedis() }, () => {
  let server, cluster, upstash;
  before(async () => {
    [server, cluster] = [await startRedis(), await startRedisCluster()];
    upstash = await startUpstashBridge(server.url);
  });
  after(() => Promise.all([upstash.close(), server.close(), cluster.close()]));

  const CLIENTS = {
    redis: () => createClient({ url: server.url }).connect(),
    ioredis: () => new Redis(server.url),
    'redis, three-node cluster': () =>
      createCluster({ rootNodes: [{ url: cluster.url }] }).connect(),
    'ioredis, three-node cluster': () => new Redis.Cluster([cluster.url]),
    '@upstash/redis': () =>
      new (requireVendor('@upstash/redis').Redis)({ url: upstash.url, token: 'test' }),
  };

  async function connect(t, name) {
    const client = await CLIENTS[name]();
    t.after(() => (client.destroy ?? client.disconnect)?.call(client));
    return client;
  }

  for (const name of Object.keys(CLIENTS)) {
    describe(name, () => {
      conformance(async (t) => redisStore(await connect(t, name)));

      test('marks in stored format 1 hold', async (t) => {
        const client = await connect(t, name);
        for (const [key, value] of stored.redis) await client.set(key, value);
        await assertStoredHold(redisStore(client));
      });
    });
  }

  test('a lease is renewed while its owner lives, and frees itself once it does not', async (t) => {
    const [owner, wanted] = [await connect(t, 'ioredis'), entry()];
    const other = redisStore(await connect(t, 'redis'));
    const stale = await redisStore(owner, { leaseMs: 1000 }).claim(wanted);
    await setTimeout(1500);
    assert.equal(await stateOf(other, wanted), 'busy');
    owner.disconnect();
    const taken = await eventually(async () => {
      const claim = await other.claim(wanted);
      return claim !== 'busy' && claim;
    });
    await owner.connect();
    await stale.release();
    assert.equal(await stateOf(other, wanted), 'busy');
    await taken.release();
  });

  test('keys and values keep stored format 1', async (t) => {
    const client = await connect(t, 'ioredis');
    await client.flushall();
    const { send } = recording({
      store: redisStore(client),
      namespace: 'billing',
      scheme: 'fullclass',
      now: () => 1.8e12,
    });
    await send(
      signed(
        'fullclass',
        { id: 'evt_1', type: 'paid', event: 'PAID' },
        { id: 'msg_1', now: 1.8e12 },
      ),
    );
    const hashes = ['27fcb0151102d07a31a8284e517bd678', '4ed86f9f8fd3cac0c6e02725f82b5466'];
    const keys = hashes.map((hash) => `hookvouch:v1:{7754470a22b547f5}:${hash}`);
    assert.deepEqual((await client.keys('*')).toSorted(), keys);
    assert.equal(await client.get(keys[0]), `done:${hashes[1]}`);
    assert.equal(Math.round((await client.ttl(keys[0])) / 86_400), 30);
  });

  test('ready names a missing right', async (t) => {
    for (const right of ['eval', 'get', 'set', 'del', 'flushall']) {
      await redisCommand(
        server.port,
        'ACL',
        'SETUSER',
        right,
        'on',
        '>test',
        '~hookvouch:*',
        '+@all',
        `-${right}`,
      );
      const client = new Redis(server.url, { username: right, password: 'test' });
      t.after(() => client.disconnect());
      if (right === 'flushall') await redisStore(client).ready();
      else await assert.rejects(redisStore(client).ready(), /EVAL, GET, SET and DEL/);
    }
  });

  test('an outage gets a 503, ends no process, and loses nothing', async (t) => {
    const receivers = [];
    for (const namespace of ['redis', 'ioredis'])
      receivers.push(recording({ store: redisStore(await connect(t, namespace)), namespace }));
    const request = signed('utilia');
    await server.crash();
    assert.deepEqual(
      await Promise.all(receivers.map(({ send }) => send(request))),
      Array(2).fill('503 failed STORE_UNAVAILABLE'),
    );
    await server.start();
    for (const { send } of receivers)
      await eventually(async () => (await send(request)) === '200 handled');
  });
});
