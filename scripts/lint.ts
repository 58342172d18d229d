// npm run lint             checks the types, the style, and that the generated files are current
// npm run lint -- --write  first rewrites the generated files, and formats the code
import { join } from 'node:path';
import { TARGET_FOLDER } from './lib/cargo';
import { ROOT, run } from './lib/run';

const mayWrite = process.argv.includes('--write');
const check = mayWrite ? [] : ['--check'];
const clippy = ['clippy', '--locked', '--workspace', '--all-targets', '--no-default-features'];
// The fuzzers then share the core's dependencies.
const env = { ...process.env, CARGO_TARGET_DIR: TARGET_FOLDER };

run('tsx', ['scripts/senders.ts', ...check]);
run('tsx', ['scripts/types.ts', ...check]);
run('tsc', []);
run('oxlint', ['--deny-warnings']);
run('prettier', [mayWrite ? '--write' : '--check', '--log-level=warn', '.']);
for (const cwd of [ROOT, join(ROOT, 'fuzz')]) {
  run('cargo', ['fmt', '--all', ...check], { cwd });
  run('cargo', [...clippy, '--', '-D', 'warnings'], { cwd, env });
}
