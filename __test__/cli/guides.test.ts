import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { transformSync } from 'esbuild';
import { check } from '../support/cli';
import { KEY, ROOT } from '../support/fixtures';
import { startServer, succeed } from '../support/process';
import { sample, samplesOf } from '../support/samples';

/** Inside the checkout, so that `hookvouch` and Express resolve. */
function save(name, code) {
  const folder = join(ROOT, '.cache/guides');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), transformSync(code, { loader: 'ts' }).code);
  return join(folder, name);
}

for (const scheme of ['utilia', 'fullclass']) {
  test(`the first server of the ${scheme} guide passes check`, async (t) => {
    const server = save(`${scheme}.mjs`, sample(`docs/guides/${scheme}.md`, 'express.raw'));
    const env = { [`${scheme.toUpperCase()}_WEBHOOK_SECRET`]: KEY };
    const url = await startServer(t, process.execPath, [server], { env, stdio: 'ignore' });
    assert.deepEqual(await check(`${url}/webhooks/${scheme}`, scheme), {
      exit: 0,
      failed: [],
      warned: [],
    });
  });
}

test("the testing guide's tests pass", async () => {
  const tests = samplesOf('docs/guides/testing.md').filter(({ language }) => language === 'ts');
  assert.ok(tests.length > 0);
  for (const [index, { code }] of tests.entries())
    assert.match(await succeed(process.execPath, [save(`test-${index}.mjs`, code)]), /pass 1/);
});
