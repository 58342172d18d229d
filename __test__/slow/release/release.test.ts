// Installs the package in each way that a user can, outside the checkout: npm test -- release
import assert from 'node:assert/strict';
import { existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import { pack, publish } from '../../../scripts/lib/packages';
import { ROOT } from '../../support/fixtures';
import { copyPackages, ECOSYSTEM, HOST, HOST_BINARY } from '../../support/packages';
import {
  eventually,
  findProgram,
  folderWith,
  freePort,
  start,
  stop,
  succeed,
} from '../../support/process';
import { sample } from '../../support/samples';
import { assertServes } from '../bundlers/project';

const tool = (name) => join(ECOSYSTEM, 'node_modules/.bin', name);

const ENGINE = `
  import assert from 'node:assert/strict';
  import { createRequire } from 'node:module';
  import { engine, WebhookError } from 'hookvouch';
  assert.equal(createRequire(import.meta.url)('hookvouch').WebhookError, WebhookError);
  console.log(engine);`;

/** The README's example in a project of its own, and a way to run npm there. */
function project(t, env) {
  const cwd = folderWith(t, {
    'app/package.json': '{}',
    'app/server.mjs': sample('README.md', 'express.raw'),
    'app/engine.mjs': ENGINE,
  });
  // One folder up, where npm does not prune it.
  copyPackages(ROOT, ['express'], cwd);
  const options = { cwd: join(cwd, 'app'), env };
  return {
    installed: join(options.cwd, 'node_modules/hookvouch'),
    npm: (...args) => succeed('npm', [...args, '--no-audit'], options),
    async assertRunsOn(engine, ...flags) {
      assert.equal(await succeed('node', [...flags, 'engine.mjs'], options), engine);
      await assertServes(t, options.cwd, ['node', ...flags, 'server.mjs'], env);
      assert.equal(await succeed('node_modules/.bin/hookvouch', ['--version'], options), version);
    },
  };
}

/** An environment that finds only these programs. */
function withOnly(t, names) {
  const PATH = folderWith(t);
  for (const name of names) symlinkSync(findProgram(name), join(PATH, name));
  return { PATH };
}

const withoutRust = (t) => withOnly(t, ['node', 'npm', 'sh']);

async function startRegistry(t) {
  const address = `127.0.0.1:${await freePort()}`;
  const config = {
    storage: 'storage',
    packages: { '**': { access: '$all', publish: '$all' } },
    web: { enable: false },
  };
  const cwd = folderWith(t, {
    'config.json': JSON.stringify(config),
    npmrc: `//${address}/:_authToken=rehearsal`,
  });
  const child = start(tool('verdaccio'), ['-c', 'config.json', '-l', address], {
    cwd,
    stdio: 'ignore',
  });
  t.after(() => stop(child));
  const url = `http://${address}`;
  await eventually(() => fetch(`${url}/-/ping`));
  const env = {
    npm_config_userconfig: join(cwd, 'npmrc'),
    npm_config_cache: join(cwd, 'cache'),
    npm_config_noproxy: '127.0.0.1',
  };
  return { url, env };
}

test('from a registry, with no Rust and no install script', async (t) => {
  const [registry, tarballs] = [await startRegistry(t), folderWith(t)];
  pack({ [HOST]: HOST_BINARY }, tarballs);
  // The second time is a release that is run again after it broke off.
  for (let time = 0; time < 2; time++)
    publish(tarballs, registry.url, { ...process.env, ...registry.env });

  const { installed, npm, assertRunsOn } = project(t, { ...registry.env, ...withoutRust(t) });
  const flags = ['--ignore-scripts', '--registry', registry.url];

  await t.test('npm install', async () => {
    await npm('install', 'hookvouch', ...flags);
    await assertRunsOn('native');
    assert.deepEqual(
      readdirSync(join(installed, 'dist')).filter((name) => !/\.m?js$/.test(name)),
      ['hookvouch.wasm'],
    );
  });
  await t.test('npm ci', async () => {
    await npm('ci', ...flags);
    await assertRunsOn('native');
  });
  await t.test('node --no-addons', () => assertRunsOn('wasm', '--no-addons'));
  await t.test('npm ci --omit=optional', async () => {
    await npm('ci', '--omit=optional', ...flags);
    await assertRunsOn('wasm');
  });
  await t.test('publint and attw find no fault', async () => {
    const tarball = join(tarballs, `hookvouch-${version}.tgz`);
    assert.match(await succeed(tool('publint'), ['run', '--strict', tarball]), /All good/);
    assert.match(await succeed(tool('attw'), [tarball]), /No problems found/);
  });
});

test("from npm pack's tarball, with no Rust", async (t) => {
  const folder = folderWith(t);
  // dist/ is built already, and other suites are reading it.
  await succeed('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], { cwd: ROOT });
  const { installed, npm, assertRunsOn } = project(t, withoutRust(t));
  await npm('install', join(folder, `hookvouch-${version}.tgz`), '--ignore-scripts');
  await assertRunsOn('native');

  await t.test('that was made on another platform', async () => {
    const addon = (platform) => join(installed, `dist/hookvouch.${platform}.node`);
    renameSync(addon(HOST), addon('freebsd-x64'));
    await assertRunsOn('wasm');
  });
});

test('from a git URL, which builds the last commit, with no way to fetch a toolchain', async (t) => {
  const programs = new Set(
    process.env.PATH.split(delimiter)
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder)),
  );
  for (const name of ['rustup', 'micromamba']) programs.delete(name);
  const { installed, npm, assertRunsOn } = project(
    t,
    withOnly(
      t,
      [...programs].filter((name) => findProgram(name)),
    ),
  );
  await npm('install', '--allow-git=all', `git+${pathToFileURL(ROOT)}`);
  await assertRunsOn('native');
  // Only a machine whose Rust has the target already can have built the WebAssembly.
  const library = await succeed('rustc', [
    '--print',
    'target-libdir',
    '--target',
    'wasm32-unknown-unknown',
  ]);
  assert.equal(existsSync(join(installed, 'dist/hookvouch.wasm')), existsSync(library));
});
