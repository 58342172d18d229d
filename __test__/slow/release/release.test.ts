// Installs the package in each way that a user can, outside the checkout: npm test -- release
import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import { TARGET_FOLDER } from '../../../scripts/lib/cargo';
import { ALL_PLATFORMS, pack, packAllPlatforms, publish } from '../../../scripts/lib/packages';
import { TARGETS } from '../../../scripts/lib/platforms';
import { setVersion } from '../../../scripts/lib/version';
import { ROOT } from '../../support/fixtures';
import { copyPackages, ECOSYSTEM, HOST, HOST_BINARY } from '../../support/packages';
import {
  eventually,
  execute,
  findProgram,
  folderWith,
  freePort,
  start,
  stop,
  succeed,
} from '../../support/process';
import { sample } from '../../support/samples';
import { assertServes, recipe } from '../bundlers/project';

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
    options,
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
  packAllPlatforms({ [HOST]: HOST_BINARY }, tarballs);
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

/** Only this platform's addon is real, so the loader must pick it. The platform suite has the rest. */
function tarballOfAllPlatforms(t) {
  const folder = folderWith(t, { 'other.node': 'for another platform' });
  const others = Object.keys(TARGETS).map((platform) => [platform, join(folder, 'other.node')]);
  packAllPlatforms({ ...Object.fromEntries(others), [HOST]: HOST_BINARY }, folder);
  return join(folder, ALL_PLATFORMS);
}

/** Serves the file as GitHub does, behind a redirect, and gives the address that stands for GitHub. */
async function serveRelease(t, tarball) {
  const server = createServer(({ url }, response) => {
    if (url === '/asset') response.end(readFileSync(tarball));
    else if (url.endsWith(`/v${version}/${ALL_PLATFORMS}`))
      response.writeHead(302, { location: '/asset' }).end();
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test('from the tarball of all platforms, with no Rust and no registry', async (t) => {
  const github = await serveRelease(t, tarballOfAllPlatforms(t));
  const commands = (text) =>
    recipe(text).replaceAll('https://github.com', github).replaceAll('VERSION', version);
  const programs = withOnly(t, ['node', 'npm', 'sh', 'curl']);
  const newMachine = () => ({
    ...programs,
    no_proxy: '127.0.0.1',
    npm_config_noproxy: '127.0.0.1',
    npm_config_registry: github,
    npm_config_audit: 'false',
    npm_config_cache: folderWith(t),
  });

  for (const [source, text] of [
    ['the file', 'npm install ./vendor/'],
    ['its address', 'npm install https://'],
  ]) {
    const { options, installed, assertRunsOn } = project(t, newMachine());

    await t.test(`${source}, with no warning`, async () => {
      const { code, stderr } = await execute('sh', ['-ec', commands(text)], options);
      assert.equal(code, 0, stderr);
      // An unknown setting is this machine's, not the package's.
      assert.doesNotMatch(stderr, /npm warn (?!Unknown)/i);
      assert.equal(JSON.parse(readFileSync(join(installed, 'package.json'))).scripts, undefined);
      await assertRunsOn('native');
      await assertRunsOn('wasm', '--no-addons');
    });

    await t.test(`${source}, in the guide's CI job`, async () => {
      rmSync(join(options.cwd, 'node_modules'), { recursive: true });
      await succeed('npm', ['pkg', 'set', 'scripts.test=node engine.mjs'], options);
      const steps = recipe('runs-on:')
        .match(/(?<=- run: ).*/g)
        .join('\n');
      const printed = await succeed('sh', ['-ec', steps], { ...options, env: newMachine() });
      assert.match(printed, /^native$/m);
    });

    await t.test(`${source}, by the steps of the guide's Dockerfile`, async () => {
      rmSync(join(options.cwd, 'node_modules'), { recursive: true });
      const image = { cwd: folderWith(t), env: newMachine() };
      const dockerfile =
        source === 'the file'
          ? recipe('FROM node')
          : recipe('FROM node').replace('COPY vendor ./vendor', 'COPY .npmrc ./');
      await followDockerfile(dockerfile, options.cwd, image);
      assert.equal(await succeed('node', ['engine.mjs'], image), 'native');
    });
  }
});

/** Does each COPY and RUN in a folder, so that no Docker engine is needed. */
async function followDockerfile(dockerfile, context, image) {
  for (const [, instruction, rest] of dockerfile.matchAll(/^(COPY|RUN) (.*)$/gm)) {
    if (instruction === 'RUN') {
      await succeed('sh', ['-c', rest], image);
      continue;
    }
    const sources = rest.split(' ');
    const target = sources.pop();
    for (const name of sources) {
      const path = join(image.cwd, target, target.endsWith('/') ? name : '');
      cpSync(join(context, name), path, { recursive: true });
    }
  }
}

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

test('from a git URL, which builds it, with no way to fetch a toolchain', async (t) => {
  const programs = new Set(
    process.env.PATH.split(delimiter)
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder)),
  );
  for (const name of ['rustup', 'micromamba', 'cargo']) programs.delete(name);
  const env = withOnly(
    t,
    [...programs].filter((name) => findProgram(name)),
  );
  // The real cargo, sent to this checkout, whose crates it has compiled already.
  const cargo = `#!/bin/sh\ncd '${ROOT}' && exec '${findProgram('cargo')}' "$@"`;
  writeFileSync(join(env.PATH, 'cargo'), cargo, { mode: 0o755 });
  const { installed, npm, assertRunsOn } = project(t, { ...env, CARGO_TARGET_DIR: TARGET_FOLDER });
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

test('from a git URL with --ignore-scripts, the error says what to do', async (t) => {
  const { options, npm } = project(t, {});
  await npm('install', '--ignore-scripts', '--allow-git=all', `git+${pathToFileURL(ROOT)}`);
  const { stderr } = await execute('node', ['server.mjs'], options);
  assert.match(stderr, /Error: hookvouch is not built.*all-platforms.*without --ignore-scripts/);
});

test('one step sets the version in every manifest and lockfile', async (t) => {
  const cwd = folderWith(t);
  await succeed('git', ['clone', '-q', ROOT, cwd]);
  setVersion('99.1.0-rc.1', cwd);
  const changed = await succeed('git', ['diff', '--unified=0'], { cwd });
  for (const line of changed.match(/^\+(?!\+).*/gm)) assert.match(line, /"99\.1\.0-rc\.1"/);
  assert.deepEqual(changed.match(/(?<=^\+\+\+ b\/).*/gm), [
    'Cargo.lock',
    'Cargo.toml',
    'fuzz/Cargo.lock',
    'package-lock.json',
    'package.json',
  ]);
});
