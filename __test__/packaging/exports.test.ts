import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as hookvouch from 'hookvouch';
import { DIST, ROOT } from '../../scripts/lib/run';
import { noWasm } from '../support/packages';
import { succeed } from '../support/process';

const names = (module) =>
  Object.keys(module)
    .filter((name) => !['default', 'module.exports'].includes(name))
    .toSorted();

/** In a process of its own, so that Node's loaders do the work, not the test runner's. */
const evaluate = async (code) =>
  JSON.parse(
    await succeed(process.execPath, ['--input-type=module', '-e', code], {
      cwd: ROOT,
      env: { HOOKVOUCH_ENGINE: '' },
    }),
  );

test('import gives every name that require does, and the very same values', async () => {
  const same = await evaluate(`
    import { createRequire } from 'node:module';
    import * as imported from 'hookvouch';
    const required = createRequire(import.meta.url)('hookvouch');
    console.log(JSON.stringify(Object.keys(imported).filter((name) => imported[name] === required[name])));`);
  assert.deepEqual(same, names(hookvouch));
  assert.ok(same.includes('WebhookError'));
});

test('what loads late throws the same error class', () => {
  const options = { scheme: 'utilia', secrets: ' ', otherwise() {} };
  assert.throws(() => hookvouch.createReceiver(options), hookvouch.WebhookError);
});

// What loads late is exported through a plain function, which cannot stand in for a class or a constant.
test(
  'each export is the same kind of thing in the build for bundlers',
  { skip: noWasm },
  async () => {
    const kindsIn = (file) =>
      evaluate(`
      const { default: cjs, ...esm } = await import('${pathToFileURL(join(DIST, file))}');
      const kind = (value) => (/^class\\b/.test(String(value)) ? 'class' : typeof value);
      console.log(JSON.stringify(Object.fromEntries(Object.entries(cjs ?? esm).map(([name, value]) => [name, kind(value)]))));`);
    const kinds = await kindsIn('bundled.mjs');
    assert.equal(kinds.WebhookError, 'class');
    assert.deepEqual(await kindsIn('index.js'), kinds);
  },
);
