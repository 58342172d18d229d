import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { defineScheme, webhooks } from 'hookvouch';
import { deliveryFrom } from '../ecosystem/senders/deliveries';
import { LIBRARIES } from '../ecosystem/senders/libraries';
import { ROOT } from '../support/fixtures';
import { folderWith, succeed } from '../support/process';
import { SENDERS } from '../support/senders';

test('defineScheme takes each file, and it then does what the built-in sender does', () => {
  assert.ok(SENDERS.length >= 45);
  for (const { name, definition, secret, options } of SENDERS) {
    const { body, headers, id, type } = deliveryFrom(name);
    const scheme = defineScheme(definition);
    const delivery = webhooks.verify(body, headers, secret, { ...options, scheme });
    const builtIn = webhooks.verify(body, headers, secret, options);
    assert.deepEqual([delivery.id, delivery.type], [builtIn.id, builtIn.type], name);
    if (!definition.batch) assert.deepEqual([delivery.id, delivery.type], [id, type], name);
  }
});

test('each file type-checks, as a definition and as what the manual says', async (t) => {
  const from = (path) => JSON.stringify(join(ROOT, path));
  const folder = folderWith(t, {
    'senders.ts': `
      import type { SchemeDefinition } from ${from('js/definition')};
      import type { About } from ${from('scripts/senders/files')};
      export const files: { definition: SchemeDefinition; about: About }[] =
        ${JSON.stringify(SENDERS.map(({ definition, about }) => ({ definition, about })))};`,
    'tsconfig.json': JSON.stringify({
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions: { typeRoots: [join(ROOT, 'node_modules/@types')], skipLibCheck: true },
      include: ['senders.ts'],
    }),
  });
  await succeed('npx', ['tsc', '-p', folder], { cwd: ROOT });
});

test('the manual says "tested with" only of libraries that the tests run', () => {
  // UTILIA's is in Python, and runs in the slow suites.
  const untested = SENDERS.filter(({ name, about }) => about.library && !LIBRARIES[name]);
  assert.deepEqual(
    untested.map(({ name }) => name),
    ['utilia'],
  );
});
