// The whole job: deliveries verified, stored durably and answered, and then worked off.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createReceiver, postgresStore, redisStore } from 'hookvouch';
import Redis from 'ioredis';
import pg from 'pg';
import { startPostgres, startRedis } from '../__test__/support/databases';
import { measure, onTheWire, percentile } from '../__test__/support/fault/load';
import { oldNode, openQueue } from '../__test__/support/queues.mjs';
import { realBody, requestHeaders } from './bodies';
import { formatTime, judged, median, printTable, ratio } from './harness';

const ROUNDS = 5;
const WARM_UP_ROUNDS = 2;
const DRAIN_MS = 5000;

const ENGINES = {
  'pg-boss': {
    floor: 4,
    start: startPostgres,
    connect(url: string) {
      const pool = new pg.Pool({ connectionString: url });
      return { store: postgresStore(pool), end: () => pool.end() };
    },
  },
  BullMQ: {
    floor: 2,
    start: () => startRedis('--appendonly', 'yes', '--appendfsync', 'always'),
    connect(url: string) {
      const redis = new Redis(url);
      return { store: redisStore(redis), end: () => redis.quit() };
    },
  },
};

const count = (perSecond: number): string => Math.round(perSecond).toLocaleString('en');

const template = realBody(1000).toString();
let events = 0;

function newRequest(): Buffer {
  const body = Buffer.from(`{"id":"evt_${events++}","type":"invoice.paid",${template.slice(1)}`);
  return onTheWire({ body, headers: requestHeaders(body, 'stripe') });
}

/** Each server's median rate and 99th percentile. They take turns with the same requests. */
async function compare(ports: number[], connections: number, length: number) {
  const rounds = ports.map(() => [] as { perSecond: number; times: number[] }[]);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const requests = Array.from({ length }, newRequest);
    for (const [index, port] of ports.entries()) {
      const result = await measure(port, connections, requests, /"queued"/);
      if (round >= 0) rounds[index]!.push(result);
    }
  }
  return rounds.map((results) => ({
    rate: median(results.map(({ perSecond }) => perSecond)),
    slowNs: 1e6 * median(results.map(({ times }) => percentile(times, 99))),
  }));
}

/** Jobs a second that one worker takes, deduplicates and marks as done. */
async function drain(url: string, connect: (typeof ENGINES)[keyof typeof ENGINES]['connect']) {
  const engine = await openQueue(url, { name: 'hookvouch' });
  const { store, end } = connect(url);
  const worker = createReceiver({ scheme: 'stripe', namespace: 'bench', store, otherwise() {} });
  await engine.work(worker);
  await setTimeout(1000);
  const [before, start] = [await engine.unfinished(), performance.now()];
  let left = before;
  while (left > before / 4 && performance.now() - start < DRAIN_MS) {
    await setTimeout(500);
    left = await engine.unfinished();
  }
  const rate = (1000 * (before - left)) / (performance.now() - start);
  await engine.close();
  await worker.close();
  await end();
  return rate;
}

export async function queues(): Promise<void> {
  if (oldNode()) return console.log(oldNode());
  const [storing, draining]: [string[][], string[][]] = [[], []];
  for (const [title, { floor, start, connect }] of Object.entries(ENGINES)) {
    const server = await start();
    const [children, ports] = [[], []];
    try {
      for (const name of ['usual', 'hookvouch']) {
        children.push(fork(join(__dirname, 'http-queue-server.ts'), [name, server.url]));
        ports.push((await once(children.at(-1), 'message'))[0]);
      }
      for (const [connections, length, least] of [
        [64, 3000, floor],
        [1, 300, 1],
      ]) {
        const [usual, ours] = await compare(ports, connections, length);
        storing.push([
          title,
          `${connections}`,
          count(usual.rate),
          count(ours.rate),
          ratio(ours.rate, usual.rate, least),
          formatTime(usual.slowNs),
          judged(formatTime(ours.slowNs), connections === 1 || ours.slowNs < usual.slowNs),
        ]);
      }
      draining.push([title, count(await drain(server.url, connect))]);
    } finally {
      for (const child of children) child.kill();
      await server.close();
    }
  }
  printTable(
    "Deliveries of 1 KB stored and answered a second, each flushed to disk. The usual way is Express, Stripe's `constructEvent` and one write for each request",
    ['Queue', 'Connections', 'Usual', 'hookvouch', 'Ratio', '99%, usual', '99%, hookvouch'],
    storing,
  );
  printTable(
    "One worker process with an empty handler, and its store on the queue's server",
    ['Queue', 'Jobs a second'],
    draining,
  );
}
