// What the scenarios are built from. Each part registers its own end with the test.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { redisCommand, startPostgres, startRedis } from '../databases';
import { KEY, signed } from '../fixtures';
import { eventually, freePort, hasEnded, start, stop } from '../process';
import { startProxy } from '../proxy';
import { onTheWire, openClient } from './load';

export const isFullRun = process.env.FAULT_RUN === 'full';

async function query(url, text) {
  const pool = new pg.Pool({ connectionString: url });
  return (await pool.query(text).finally(() => pool.end())).rows;
}

/** Each has `effects()`: the number of every event that a handler wrote, once for each write. */
export const DATABASES = {
  async redis(t) {
    const server = await startRedis('--appendonly', 'yes');
    t.after(server.close);
    const effects = async () =>
      (await redisCommand(server.port, 'LRANGE', 'effects', 0, -1)).map(Number);
    return { ...server, effects };
  },
  async postgres(t) {
    const server = await startPostgres();
    t.after(server.close);
    await query(server.url, 'CREATE TABLE effects (number int)');
    const effects = async () => (await query(server.url, 'TABLE effects')).map((row) => row.number);
    return { ...server, effects };
  },
};

/** A proxy in front of the database, with the `url` that leads through it. */
export async function proxyTo(t, database, delayMs = 0) {
  const proxy = await startProxy(database.port);
  t.after(proxy.close);
  proxy.delay(delayMs);
  return { ...proxy, url: proxy.through(database.url) };
}

/** Starts server.mjs with these settings. `crashes()` counts the times that it died by itself. */
export async function startProcess(t, settings, nodeFlags = []) {
  const port = await freePort();
  const args = [join(__dirname, 'server.mjs'), JSON.stringify({ ...settings, port, key: KEY })];
  const launch = () =>
    start(process.execPath, ['--expose-gc', ...nodeFlags, ...args], { stdio: 'inherit' });
  let [child, crashes] = [launch(), 0];
  const client = openClient(port);
  t.after(() => stop(child, 'SIGKILL').then(client.close));
  const memory = async () => (await fetch(`http://127.0.0.1:${port}/memory`)).json();
  await eventually(memory);
  return {
    port,
    memory,
    send: client.send,
    isUp: () => eventually(memory),
    crashes: () => crashes + hasEnded(child),
    async killAndRestart() {
      crashes += hasEnded(child);
      await stop(child, 'SIGKILL');
      child = launch();
    },
  };
}

export const startProcesses = (t, count, settings) =>
  Promise.all(Array.from({ length: count }, () => startProcess(t, settings)));

export const delivery = (scheme, number, fields = {}) =>
  onTheWire(signed(scheme, { number, ...fields }, { id: `${number}`, type: 'push' }), `/${scheme}`);

/** How often each code, or else each outcome, was the answer. */
export function tally(replies) {
  const counts = {};
  for (const { body } of replies) {
    const name =
      /"code":"(\w+)/.exec(body)?.[1] ?? /"outcome":"(\w+)/.exec(body)?.[1] ?? 'no answer';
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

/** Of the events that must have been written: how many were not, and how many writes were extra. */
export async function audit(database, owed) {
  const effects = await database.effects();
  const written = new Set(effects);
  return {
    lost: owed.filter((number) => !written.has(number)).length,
    repeated: effects.length - written.size,
  };
}

/** Calls `disrupt` at even steps, as `progress()` goes from 0 to 1. */
export async function spread(times, progress, disrupt) {
  for (let time = 1; time <= times; time++) {
    while (progress() < time / (times + 1)) await setTimeout(5);
    await disrupt(time);
  }
}

export function shown(t, result) {
  t.diagnostic(
    JSON.stringify(result, (_, value) => (value % 1 ? Math.round(value * 10) / 10 : value)),
  );
  return result;
}
