// Slow, because the samples import every host and ORM: npm test -- manual
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compile } from '../../support/compile';
import { PAGES, samplesOf } from '../../support/samples';

test('every TypeScript and JavaScript sample compiles strictly', async () => {
  const files = PAGES.flatMap((page) =>
    samplesOf(page)
      .filter(({ language }) => ['ts', 'js'].includes(language))
      .map(({ language, code }, index) => [
        `${page.replace(/\W/g, '-')}-${index}.m${language}`,
        code,
      ]),
  );
  // Koa's parser changes the type of every request's `body`, so it gets a program of its own.
  for (const isKoa of [false, true]) {
    const group = files.filter(([, code]) => code.includes('@koa/bodyparser') === isKoa);
    assert.equal(await compile('manual', Object.fromEntries(group)), '');
  }
});
