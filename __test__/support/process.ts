import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

// A child that inherited this would report to the test runner instead of printing.
const { NODE_TEST_CONTEXT: _, ...inherited } = process.env;

/** No tool may report to its makers, or ask them for a newer version. */
export const QUIET = {
  ASTRO_DISABLE_UPDATE_CHECK: 'true',
  ASTRO_TELEMETRY_DISABLED: '1',
  DO_NOT_TRACK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  NUXT_TELEMETRY_DISABLED: '1',
  npm_config_update_notifier: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_SEND_METRICS: 'false',
};

export function findProgram(name, moreFolders = []) {
  const folders = [...moreFolders, ...process.env.PATH.split(delimiter)];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export function start(program, args, { env, ...options } = {}) {
  return spawn(program, args, { ...options, env: { ...inherited, ...QUIET, ...env } });
}

export const hasEnded = (child) => child.exitCode !== null || child.signalCode !== null;

export async function stop(child, signal = 'SIGTERM') {
  if (hasEnded(child)) return;
  child.kill(signal);
  await once(child, 'exit');
}

export async function execute(program, args, { input, ...options } = {}) {
  const child = start(program, args, {
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    ...options,
  });
  child.stdin?.end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

/** Fails unless the program ended well. */
export function stdoutOf({ code, stdout, stderr }) {
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

export async function succeed(program, args, options) {
  return stdoutOf(await execute(program, args, options)).trim();
}

/** Tries until `attempt` gives something true without throwing. */
export async function eventually(attempt, timeoutMs = 30_000) {
  const deadline = performance.now() + timeoutMs;
  for (let cause; ; await setTimeout(20)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Still not so: ${attempt}`, { cause });
  }
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a server that takes `PORT`, stops it when the test ends, and gives its URL once it answers. */
export async function startServer(t, program, args, options = {}) {
  const port = await freePort();
  const child = start(program, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    ...options,
    env: { ...options.env, PORT: port },
  });
  t.after(() => stop(child));
  const url = `http://127.0.0.1:${port}`;
  await eventually(() => fetch(url));
  return url;
}

/** A folder outside the checkout that holds these files until the test ends. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'hookvouch-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
