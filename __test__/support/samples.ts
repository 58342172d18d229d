import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import { sampleFolder } from './compile';
import { ROOT } from './fixtures';

export const PAGES = [
  'README.md',
  'SECURITY.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'scripts/RELEASING.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const readPage = (page) => readFileSync(join(ROOT, page), 'utf8');

export const samplesOf = (page) =>
  [...readPage(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language,
    code,
  }));

/** The first code block of the page that holds this text. */
export function sample(page, text) {
  const found = samplesOf(page).find(({ code }) => code.includes(text));
  assert.ok(found, `${page} has no sample with ${text}`);
  return found.code;
}

/** The page's code blocks that start with these file names, by name. */
export const sampleFiles = (page, ...names) =>
  Object.fromEntries(names.map((name) => [name, sample(page, `// ${name}`)]));

/** Runs that code block as a module, after `before` and with `after` at its end. */
export function sampleModule(page, text, { before = '', after = '' } = {}) {
  const { code } = transformSync(`${before}\n${sample(page, text)}\n${after}`, { loader: 'ts' });
  const folder = sampleFolder(`samples/${crypto.randomUUID()}`, { 'sample.mjs': code });
  return import(pathToFileURL(join(folder, 'sample.mjs')).href).finally(() =>
    rmSync(folder, { recursive: true }),
  );
}
