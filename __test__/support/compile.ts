import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './fixtures';
import { execute } from './process';

const TAKEN_AS_GIVEN = `
  declare const app: import('express').Express;
  declare const req: import('express').Request;
  declare const pool: import('pg').Pool;
  declare const receiver: import('hookvouch').Receiver;
  declare const secrets: import('hookvouch').Secrets;`;

const compilerOptions = {
  module: 'preserve',
  moduleDetection: 'force',
  target: 'es2023',
  types: ['node'],
  strict: true,
  checkJs: true,
  noEmit: true,
  skipLibCheck: true,
  experimentalDecorators: true,
};

/** A folder with these files, in which `hookvouch` and every installed package resolve. */
export function sampleFolder(name, files) {
  const folder = join(ROOT, '.cache', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  symlinkSync(
    join(ROOT, '__test__/ecosystem/node_modules'),
    join(folder, 'node_modules'),
    'junction',
  );
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

/** What a strict compiler says of these files. It is empty if they compile. */
export async function compile(name, files) {
  const all = { ...files, 'given.d.ts': TAKEN_AS_GIVEN };
  const config = JSON.stringify({ compilerOptions, files: Object.keys(all) });
  const folder = sampleFolder(name, { ...all, 'tsconfig.json': config });
  const { code, stdout, stderr } = await execute('npx', ['tsc', '-p', folder], { cwd: ROOT });
  return code === 0 ? stdout : `Exit code ${code}\n${stdout}${stderr}`;
}
