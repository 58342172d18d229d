import assert from 'node:assert/strict';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, test } from 'node:test';
import { runInThisContext } from 'node:vm';
import { CLI } from '../support/cli';
import { ROOT } from '../support/fixtures';
import { execute, startServer } from '../support/process';
import { PAGES, readPage, sample, samplesOf } from '../support/samples';

// Inside the checkout, so that `hookvouch` and the frameworks resolve.
const folder = join(ROOT, '.cache/samples');
const KEY = 'whsec_example';

const TAKEN_AS_GIVEN = `
  declare const app: import('express').Express;
  declare const req: import('express').Request;
  declare const pool: import('pg').Pool;
  declare const receiver: import('hookvouch').Receiver;
  declare const secrets: import('hookvouch').Secrets;`;

function save(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

before(() => {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
});

test('every TypeScript and JavaScript sample compiles strictly', async () => {
  const samples = PAGES.flatMap(samplesOf).filter(({ language }) =>
    ['ts', 'js'].includes(language),
  );
  const files = samples.map(({ language, code }, index) => save(`${index}.m${language}`, code));
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    strict: true,
    checkJs: true,
    noEmit: true,
    skipLibCheck: true,
    experimentalDecorators: true,
  };
  const config = {
    compilerOptions,
    files: [...files, save('given.d.ts', TAKEN_AS_GIVEN), join(__dirname, 'types.mts')],
  };
  const { code, stdout } = await execute(
    'npx',
    ['tsc', '-p', save('tsconfig.json', JSON.stringify(config))],
    { cwd: ROOT },
  );
  assert.deepEqual([code, stdout], [0, '']);
});

test("every console sample prints what it shows, against the README's server", async (t) => {
  const server = save('server.mjs', sample('README.md', 'express.raw'));
  const url = await startServer(t, process.execPath, [server], {
    env: { UTILIA_WEBHOOK_SECRET: KEY },
    stdio: 'ignore',
  });
  const transcripts = PAGES.flatMap(samplesOf).filter(({ language }) => language === 'console');
  assert.ok(transcripts.length > 0);
  for (const { code } of transcripts) {
    const [command, ...shown] = code.split('\n');
    const line = command
      .replace('$ npx hookvouch', `node '${CLI}'`)
      .replace('http://localhost:3000', url);
    const { stdout } = await execute('sh', ['-c', line], {
      cwd: ROOT,
      env: { HOOKVOUCH_SECRET: KEY },
    });
    assert.equal(stdout, shown.join('\n'));
  }
});

test("the testing page's test passes", async () => {
  const { code, stdout } = await execute(process.execPath, [
    save('renewal.mjs', sample('docs/testing.md', 'renewKey')),
  ]);
  assert.equal(code, 0, stdout);
});

test('the Mux and WorkOS samples are the definitions that the differential tests use', () => {
  const code = sample('docs/senders.md', 'defineScheme');
  const definitions = [...code.matchAll(/defineScheme\((.*?)\);/gs)].map(([, text]) =>
    runInThisContext(`(${text})`),
  );
  assert.deepEqual(
    definitions,
    ['mux', 'workos'].map((name) => require(`../../examples/schemes/${name}.json`)),
  );
});

test('every error code is documented, and every link leads somewhere', () => {
  const codes = (page) => new Set(readPage(page).match(/WEBHOOK_[A-Z_]+/g));
  assert.deepEqual(codes('docs/errors.md'), codes('js/error-types.ts'));
  for (const page of PAGES) {
    for (const [link, path, anchor] of readPage(page).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page}: ${link}`);
      if (anchor)
        assert.match(
          readPage(target),
          new RegExp(`^#+ ${anchor.replaceAll('-', '[ -]')}$`, 'im'),
          `${page}: ${link}`,
        );
    }
  }
});
