import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { version } from '../../package.json';
import { faultsOf } from '../../scripts/lib/inspect';
import { ROOT } from '../support/fixtures';
import { HOST, HOST_BINARY } from '../support/packages';
import { execute, folderWith } from '../support/process';

const binary = readFileSync(HOST_BINARY);
const library = readFileSync(join(ROOT, 'dist/index.js'), 'utf8');
const glibcOnly = { skip: !HOST.endsWith('-gnu') };

const main = (code = library) => ({
  'node_modules/hookvouch/package.json': '{"name":"hookvouch","main":"dist/index.js"}',
  'node_modules/hookvouch/dist/index.js': code,
});
const binding = (platform, content = binary) => ({
  [`node_modules/@hookvouch/binding-${platform}/package.json`]: '{"main":"addon.node"}',
  [`node_modules/@hookvouch/binding-${platform}/addon.node`]: content,
});

async function assertCannotLoad(
  cwd,
  message,
  args = ['-e', 'require("hookvouch")'],
  platform = HOST,
) {
  const { stderr } = await execute(process.execPath, args, { cwd });
  assert.match(
    stderr,
    new RegExp(`Error: hookvouch cannot load its binary for ${platform}.*${message}`),
  );
  assert.match(stderr, /code: 'HOOKVOUCH_BINARY_UNAVAILABLE'/);
}

test('a missing optional package', (t) =>
  assertCannotLoad(folderWith(t, main()), `binding-${HOST} is not installed.*--omit=optional`));

test('node_modules from another platform', (t) =>
  assertCannotLoad(
    folderWith(t, { ...main(), ...binding('win32-arm64') }),
    'installed for win32-arm64.*npm ci',
  ));

test('the wrong libc', glibcOnly, (t) =>
  assertCannotLoad(
    folderWith(t, { ...main(), ...binding(HOST.replace('gnu', 'musl')) }),
    'for musl.*uses glibc.*npm ci',
  ),
);

test('a glibc that is too old', glibcOnly, async (t) => {
  const needsNewer = Buffer.from(
    binary.toString('latin1').replace(/GLIBC_2\.\d\d\0/, 'GLIBC_9.99\0'),
    'latin1',
  );
  await assertCannotLoad(
    folderWith(t, { ...main(), ...binding(HOST, needsNewer) }),
    'older than 9.99.*newer system',
  );
  assert.ok(faultsOf(needsNewer).includes('needs glibc 9.99'));
});

test('a damaged binary', (t) =>
  assertCannotLoad(folderWith(t, { ...main(), ...binding(HOST, 'text') }), 'damaged.*npm install'));

test('a mismatched version', (t) =>
  assertCannotLoad(
    folderWith(t, { ...main(library.replace(`"${version}"`, '"99.0.0"')), ...binding(HOST) }),
    `is version ${version}, but hookvouch is version 99.0.0`,
  ));

test('an unsupported platform', (t) =>
  assertCannotLoad(
    folderWith(t, main()),
    'not supported',
    ['-e', 'Object.defineProperty(process, "platform", { value: "aix" }); require("hookvouch")'],
    'aix',
  ));

test('a bundled loader', (t) => {
  const cwd = folderWith(t);
  buildSync({
    entryPoints: [join(ROOT, 'dist/index.js')],
    bundle: true,
    platform: 'node',
    outfile: join(cwd, 'out/app.js'),
  });
  return assertCannotLoad(cwd, 'a bundler.*--external:hookvouch', ['out/app.js']);
});

test('it works when only worker threads load it, one after another and at once', async (t) => {
  const cwd = folderWith(t, {
    ...main(),
    ...binding(HOST),
    'worker.js': `
      const { createVerifier, webhooks } = require('hookvouch');
      const { body, headers } = webhooks.sign({ event: 'PAID' }, 'key', { scheme: 'utilia' });
      console.log(createVerifier({ scheme: 'utilia', secrets: 'key' }).verify(body, headers).type);`,
    'main.mjs': `
      import { once } from 'node:events';
      import { Worker } from 'node:worker_threads';
      const work = () => once(new Worker('./worker.js'), 'exit');
      for (let round = 0; round < 3; round++) await Promise.all([work(), work()]);`,
  });
  assert.deepEqual(await execute(process.execPath, ['main.mjs'], { cwd }), {
    code: 0,
    stdout: 'PAID\n'.repeat(6),
    stderr: '',
  });
});

test('a binary that is too large or holds a build path is not released', () => {
  assert.deepEqual(faultsOf(Buffer.from('\0GLIBC_2.17\0GLIBC_2.2.5\0')), []);
  assert.match(faultsOf(Buffer.from(ROOT.padEnd(1.5e6))).join(), /not under 1.5 MB.*holds the path/);
});
