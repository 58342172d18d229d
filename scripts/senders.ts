// Writes what comes from senders/: the names in js/senders.ts, and the manual's table and lists.
// With --check it writes nothing, and fails if either is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './lib/run';
import { senderFiles } from './senders/files';
import { partsOfManual } from './senders/manual';

const files = senderFiles();
const names = files.map(({ definition }) => `'${definition.name}'`);

const source = `// Written from senders/ by scripts/senders.ts. Do not edit.

/** The built-in senders. */
export type SchemeName =
${names.map((name) => `  | ${name}`).join('\n')};

export const SENDER_NAMES: readonly SchemeName[] = [
${names.map((name) => `  ${name},`).join('\n')}
];
`;

function fill(page: string, [part, text]: [string, string]): string {
  const start = `<!-- The ${part}: written from senders/ by scripts/senders.ts -->\n<!-- prettier-ignore-start -->\n`;
  const from = page.indexOf(start);
  if (from < 0) throw new Error(`The manual has lost this marker:\n${start}`);
  const to = page.indexOf('<!-- prettier-ignore-end -->', from);
  return `${page.slice(0, from)}${start}\n${text}\n\n${page.slice(to)}`;
}

function update(path: string, change: (text: string) => string): void {
  const before = readFileSync(join(ROOT, path), 'utf8');
  const after = change(before);
  if (after === before) return;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date. Run npm run lint -- --write.`);
    process.exitCode = 1;
  } else {
    writeFileSync(join(ROOT, path), after);
  }
}

update('js/senders.ts', () => source);
update('docs/reference/senders.md', (page) =>
  Object.entries(partsOfManual(files)).reduce(fill, page),
);
