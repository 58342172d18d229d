import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './fixtures';
import { execute } from './process';

/** What a strict compiler says of this program. It is kept in the checkout, so that `hookvouch` resolves. */
export async function typeErrors(t, program) {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.cache/types-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const compilerOptions = {
    module: 'nodenext',
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: ['node'],
  };
  writeFileSync(join(folder, 'program.mts'), program);
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout, stderr } = await execute(join(ROOT, 'node_modules/.bin/tsc'), ['-p', folder]);
  return stdout + stderr;
}
