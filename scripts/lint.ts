// npm run lint             checks the types, the style, and that the generated files are current
// npm run lint -- --write  first rewrites the generated files, and formats the code
import { join } from 'node:path';
import { ROOT, run } from './lib/run';

const mayWrite = process.argv.includes('--write');
const check = mayWrite ? [] : ['--check'];
const clippy = ['clippy', '--locked', '--workspace', '--all-targets', '--', '-D', 'warnings'];

run('tsx', ['scripts/senders.ts', ...check]);
run('tsx', ['scripts/types.ts', ...check]);
run('tsc', []);
run('oxlint', ['--deny-warnings']);
run('prettier', [mayWrite ? '--write' : '--check', '--log-level=warn', '.']);
for (const cwd of [ROOT, join(ROOT, 'fuzz')]) {
  run('cargo', ['fmt', '--all', ...check], { cwd });
  run('cargo', clippy, { cwd });
}
