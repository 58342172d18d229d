// The smoke suite on every released binary that can run on x64 Debian: npm test -- platforms
// Run `npm run release -- build` and `npm run release -- pack` first.
// Needs micromamba, and Debian's qemu-user and wine.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../support/fixtures';
import { copySmokeSuite, unpack } from '../../support/packages';
import { folderWith, QUIET } from '../../support/process';
import { bun, bunOnMusl, deno, node, nodeOnArm64, nodeOnWine } from './runtimes';

for (const [platform, runtime, command] of [
  ...[20, 22, 24, 26].map((major) => ['linux-x64-gnu', `Node ${major}`, () => node(major)]),
  ['linux-x64-gnu', 'Bun', bun],
  ['linux-x64-gnu', 'Deno', deno],
  ['linux-arm64-gnu', 'Node under qemu', nodeOnArm64],
  ['linux-x64-musl', 'Bun', () => bunOnMusl('x64')],
  ['linux-arm64-musl', 'Bun under qemu', () => bunOnMusl('arm64')],
  ['win32-x64', 'Node under wine', nodeOnWine],
]) {
  for (const engine of ['native', 'wasm']) {
    test(`${platform} on ${runtime}, ${engine}`, (t) => {
      const cwd = folderWith(t, { 'package.json': '{}' });
      unpack(join(ROOT, 'release'), cwd, platform);
      copySmokeSuite(cwd);

      // Node under wine cannot write to a pipe.
      const log = openSync(join(cwd, 'log'), 'w');
      const [program, ...args] = command();
      const { status } = spawnSync(program, [...args, 'support/smoke.cjs', engine], {
        cwd,
        env: { ...process.env, ...QUIET, HOOKVOUCH_ENGINE: engine },
        stdio: ['ignore', log, log],
        timeout: 300_000,
      });
      closeSync(log);
      const printed = readFileSync(join(cwd, 'log'), 'utf8').trim();
      t.diagnostic(printed);
      assert.equal(status, 0, printed);
      assert.match(printed, /cases passed on/);
    });
  }
}
