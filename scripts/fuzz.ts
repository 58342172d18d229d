// Fuzzes each parser: npx tsx scripts/fuzz.ts [seconds each] [target...]
// Needs `cargo install cargo-fuzz`.
import { mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT, run } from './lib/run';

const cwd = join(ROOT, 'fuzz');
const env = { ...process.env, RUSTC_BOOTSTRAP: '1' };
const [seconds = '600', ...wanted] = process.argv.slice(2);
const targets = readdirSync(join(cwd, 'fuzz_targets')).map((file) => basename(file, '.rs'));

for (const name of wanted.length > 0 ? wanted : targets) {
  const folders = [`corpus/${name}`, `seeds/${name}`];
  for (const folder of folders) mkdirSync(join(cwd, folder), { recursive: true });
  const inputs = [...folders, '--', `-max_total_time=${seconds}`, '-timeout=5'];
  // The core has no unsafe code, so a sanitiser would only slow the search.
  run('cargo', ['fuzz', 'run', '--sanitizer=none', '-a', name, ...inputs], { cwd, env });
}
