// A user's project outside the checkout, with the packed package installed in it.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pack } from '../../../scripts/lib/packages';
import { event, KEY, OTHER_KEY, ROOT, signed } from '../../support/fixtures';
import { post } from '../../support/http';
import { copyPackages, ECOSYSTEM, HOST, HOST_BINARY, unpack } from '../../support/packages';
import { execute, folderWith, startServer, succeed } from '../../support/process';
import { sample } from '../../support/samples';

export const recipe = (text) => sample('docs/guides/deploying.md', text);

let tarballs;

export function installOurs(folder) {
  if (tarballs === undefined) {
    tarballs = mkdtempSync(join(tmpdir(), 'hookvouch-'));
    process.on('exit', () => rmSync(tarballs, { recursive: true }));
    pack({ [HOST]: HOST_BINARY }, tarballs);
  }
  unpack(tarballs, folder);
}

export function project(t, files) {
  const cwd = folderWith(t, { 'package.json': '{}', ...files });
  installOurs(cwd);
  return cwd;
}

/** A project with the README's example, unchanged, as server.mjs. */
export function readmeProject(t, files = {}) {
  const cwd = project(t, { 'server.mjs': sample('README.md', 'express.raw'), ...files });
  copyPackages(ROOT, ['express'], cwd);
  return cwd;
}

/** Runs a command of the manual. `npx` is left out, because the tools are not in the project. */
export function runRecipe(cwd, command, ...programs) {
  const tools = [ECOSYSTEM, ROOT].map((install) => join(install, 'node_modules/.bin'));
  const PATH = [...programs.map(dirname), ...tools, process.env.PATH].join(delimiter);
  const env = { PATH, XDG_CONFIG_HOME: join(cwd, '.config') };
  return succeed('sh', ['-c', command.replace(/^npx /, '')], { cwd, env });
}

/** Moves a build's output to a folder of its own and deletes the project, so nothing is found by luck. */
export function ship(t, cwd, output) {
  const shipped = folderWith(t);
  cpSync(join(cwd, output), shipped, { recursive: true, verbatimSymlinks: true });
  rmSync(cwd, { recursive: true });
  return shipped;
}

export function serve(t, cwd, [program, ...args], env = {}) {
  return startServer(t, program, args, {
    cwd,
    env: { UTILIA_WEBHOOK_SECRET: KEY, HOSTNAME: '127.0.0.1', HOOKVOUCH_ENGINE: '', ...env },
  });
}

export const invoice = (id = 'inv_1', key = KEY) =>
  signed('utilia', event('INVOICE_PAID', { data: { id } }), {}, key);

export async function assertVerifies(url) {
  assert.equal((await post(url, invoice())).status, 200);
  assert.equal((await post(url, invoice('inv_1', OTHER_KEY))).status, 401);
}

/** Starts the README's server, and sends it a genuine delivery and a forged one. */
export async function assertServes(t, cwd, command, env) {
  await assertVerifies(`${await serve(t, cwd, command, env)}/webhooks/utilia`);
}

/** The server works, though it cannot have the addon: asked for that, it says why not. */
export async function assertServesOnWasm(t, cwd, command, reason = /a bundle/) {
  await assertServes(t, cwd, command);
  const env = { HOOKVOUCH_ENGINE: 'native', PORT: 0 };
  // To a file: Node.js prints the line that threw first, and a minified one overfills a pipe.
  await execute('sh', ['-c', 'exec "$@" 2>stderr', 'sh', ...command], {
    cwd,
    env,
    timeout: 20_000,
  });
  const stderr = readFileSync(join(cwd, 'stderr'), 'utf8').slice(-5000);
  assert.match(stderr, new RegExp(`rror: hookvouch cannot load its binary.*${reason.source}`));
}

export const assertServesNatively = (t, cwd, command) =>
  assertServes(t, cwd, command, { HOOKVOUCH_ENGINE: 'native' });
