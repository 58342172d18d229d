import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { runShell } from '../support/cli';
import { compile, sampleFolder } from '../support/compile';
import { ROOT } from '../support/fixtures';
import { startServer } from '../support/process';
import { PAGES, readPage, sample, samplesOf } from '../support/samples';

const KEY = 'whsec_example';

test('the types allow and refuse what they should', async () => {
  assert.equal(await compile('types', { 'types.mts': readPage('__test__/docs/types.mts') }), '');
});

test("every console sample prints what it shows, against the README's server", async (t) => {
  const cwd = sampleFolder('readme', { 'server.mjs': sample('README.md', 'express.raw') });
  const url = await startServer(t, process.execPath, ['server.mjs'], {
    cwd,
    env: { UTILIA_WEBHOOK_SECRET: KEY },
    stdio: 'ignore',
  });
  const run = (command) => runShell(command, { url, cwd: ROOT, env: { HOOKVOUCH_SECRET: KEY } });
  const [, send] = sample('README.md', 'hookvouch send').split('\n');
  assert.equal((await run(send)).stdout, 'accepted 200 OK\n');

  const transcripts = PAGES.flatMap(samplesOf).filter(({ language }) => language === 'console');
  assert.ok(transcripts.length > 0);
  for (const { code } of transcripts) {
    const [command, ...shown] = code.split('\n');
    assert.equal((await run(command.slice('$ '.length))).stdout, shown.join('\n'));
  }
});

test('every error code that Rust can give is typed, and every typed one is documented', () => {
  const codes = (page) => new Set(readPage(page).match(/WEBHOOK_[A-Z_]+/g));
  const typed = codes('js/error-types.ts');
  assert.deepEqual(codes('docs/reference/errors.md'), typed);
  assert.deepEqual(
    [...codes('crates/core/src/failure.rs')].filter((code) => !typed.has(code)),
    [],
  );
});

test('the README counts the senders rightly, and leads to every page', () => {
  const readme = readPage('README.md');
  const senders = readdirSync(join(ROOT, 'senders')).filter((name) => name.endsWith('.json'));
  assert.match(readme, new RegExp(`\\[${senders.length} senders\\]`));
  assert.deepEqual(
    PAGES.filter((page) => page.startsWith('docs/') && !readme.includes(page)),
    [],
  );
});

test('every link leads somewhere', () => {
  const anchorsOf = (page) =>
    [...readPage(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const isBroken = (page, [, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  };
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)]
      .filter((link) => isBroken(page, link))
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
