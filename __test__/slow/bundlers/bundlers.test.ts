// The README's example through each bundler for Node.js: npm test -- bundlers
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { succeed } from '../../support/process';
import {
  assertServesNatively,
  assertServesOnWasm,
  installOurs,
  project,
  readmeProject,
  recipe,
  runRecipe,
  ship,
} from './project';

const node = (entry) => [process.execPath, entry];
const ESBUILD = recipe('out/server.cjs').trim();
const VITE = 'vite build --ssr server.mjs --outDir out';
const NO_EXTERNAL = { 'vite.config.mjs': 'export default { ssr: { noExternal: true } };' };

for (const [name, command, entry, files] of [
  ['esbuild, CommonJS', ESBUILD, 'server.cjs'],
  ['esbuild, minified', `${ESBUILD} --minify`, 'server.cjs'],
  ['esbuild, ESM', recipe('--format=esm'), 'server.mjs'],
  // Naming any condition turns `module` off, so the bundler gets the build for Node.js.
  ['esbuild, with conditions of its own', `${ESBUILD} --conditions=production`, 'server.cjs'],
  ['webpack', recipe('npx webpack'), 'main.js'],
  ['ncc', recipe('npx ncc'), 'index.mjs'],
  ['Vite SSR with noExternal', VITE, 'server.mjs', NO_EXTERNAL],
]) {
  test(`${name}: the bundle runs with no node_modules`, async (t) => {
    const cwd = readmeProject(t, files);
    await runRecipe(cwd, command);
    await assertServesOnWasm(t, ship(t, cwd, 'out'), node(entry));
  });
}

for (const flags of ['', '--conditions=production']) {
  test(`an ESM bundle needs no require of its own ${flags}`, async (t) => {
    const cwd = project(t, {
      'app.mjs': `
        import { createReceiver, engine, webhooks } from 'hookvouch';
        const receiver = createReceiver({ scheme: 'utilia', secrets: 'key', otherwise() {} });
        const reply = await receiver.handle(webhooks.sign({ event: 'PAID' }, 'key', { scheme: 'utilia' }));
        console.log(engine, reply.status);`,
    });
    await runRecipe(
      cwd,
      `esbuild app.mjs --bundle --platform=node --format=esm --outfile=out/app.mjs ${flags}`,
    );
    assert.equal(
      await succeed(process.execPath, ['app.mjs'], { cwd: ship(t, cwd, 'out') }),
      'wasm 200',
    );
  });
}

test('Vite SSR, which leaves packages outside the bundle, uses the addon', async (t) => {
  const cwd = readmeProject(t);
  await runRecipe(cwd, VITE);
  await assertServesNatively(t, cwd, node('out/server.mjs'));
});

for (const flags of ['', '--external:hookvouch']) {
  test(`a bundle uses the addon of a package that is installed beside it ${flags}`, async (t) => {
    const cwd = readmeProject(t);
    await runRecipe(cwd, `${ESBUILD} ${flags}`);
    const shipped = ship(t, cwd, 'out');
    installOurs(shipped);
    await assertServesNatively(t, shipped, node('server.cjs'));
  });
}

test('a bundle that only verifies leaves the receiver and the stores out', async (t) => {
  const cwd = readmeProject(t);
  await runRecipe(cwd, ESBUILD);
  const bundle = readFileSync(join(cwd, 'out/server.cjs'), 'utf8');
  const whole = readFileSync(join(cwd, 'node_modules/hookvouch/dist/bundled.mjs'), 'utf8');
  for (const name of ['createReceiver', 'postgresStore', 'pgBossQueue', 'createTestSender']) {
    const holds = (code) => new RegExp(`(function|const|var) ${name}\\b`).test(code);
    assert.deepEqual([name, holds(whole), holds(bundle)], [name, true, false]);
  }
});

for (const engine of ['native', 'wasm']) {
  test(`Jest, on the ${engine} engine`, async (t) => {
    const cwd = project(t, {
      'webhooks.test.js': `
        const { createReceiver, engine, webhooks, WebhookError } = require('hookvouch');
        test('the engine', () => expect(engine).toBe('${engine}'));
        test('values of the sandbox and fake timers', () => {
          jest.useFakeTimers({ now: 1e12 });
          const { body, headers } = webhooks.sign({ event: 'PAID' }, 'key', { scheme: 'utilia' });
          const parse = () => webhooks.parse(new Uint8Array(body).buffer, new Map(Object.entries(headers)), { secret: 'key', validUntil: new Date(2e12) });
          expect(parse()).toStrictEqual({ event: 'PAID' });
          jest.advanceTimersByTime(300_001);
          expect(parse).toThrow(WebhookError);
        });
        test('what loads after resetModules has the same error class', () => {
          jest.resetModules();
          expect(() => createReceiver({ scheme: 'utilia', secrets: ' ', otherwise() {} })).toThrow(WebhookError);
        });`,
    });
    await runRecipe(cwd, `HOOKVOUCH_ENGINE=${engine} jest`);
  });
}
