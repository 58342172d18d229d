// The README's example on Bun and Deno: npm test -- bundlers
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { HOST } from '../../support/packages';
import { succeed } from '../../support/process';
import { bun, deno } from '../platforms/runtimes';
import {
  assertServesNatively,
  assertServesOnWasm,
  project,
  readmeProject,
  recipe,
  runRecipe,
  ship,
} from './project';

const skip = HOST !== 'linux-x64-gnu' && 'SKIPPED: Bun and Deno are fetched for x64 Linux only';

describe('Bun', { skip }, () => {
  test('uses the addon', (t) =>
    assertServesNatively(t, readmeProject(t), [...bun(), 'server.mjs']));

  test('a compiled program runs away from the project', async (t) => {
    const cwd = readmeProject(t);
    await runRecipe(cwd, recipe('bun build'), ...bun());
    await assertServesOnWasm(t, ship(t, cwd, 'out'), ['./server']);
  });
});

describe('Deno', { skip }, () => {
  const command = (...flags) => {
    const [, ...args] = recipe('deno run').trim().split(' ');
    return [deno()[0], ...args.toSpliced(1, 0, ...flags)];
  };
  const files = { 'package.json': '{ "dependencies": { "express": "*", "hookvouch": "*" } }' };

  test("runs with only Express's permissions", (t) =>
    assertServesOnWasm(t, readmeProject(t, files), command(), /--allow-ffi/));

  test('uses the addon when it may', (t) =>
    assertServesNatively(t, readmeProject(t, files), command('--allow-ffi', '--allow-sys')));

  test('needs no permission at all', async (t) => {
    const cwd = project(t, {
      ...files,
      'app.mjs': `
        import { createReceiver, engine, webhooks } from 'hookvouch';
        const receiver = createReceiver({ scheme: 'utilia', secrets: 'key', otherwise() {} });
        const reply = await receiver.handle(webhooks.sign({ event: 'PAID' }, 'key', { scheme: 'utilia' }));
        console.log(engine + ' ' + reply.status);`,
    });
    assert.equal(await succeed(deno()[0], ['run', 'app.mjs'], { cwd }), 'wasm 200');
  });
});
