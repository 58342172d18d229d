import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../support/fixtures';

const venv = join(ROOT, '.cache/python');
export const python = join(venv, 'bin/python');

export function installPython() {
  execFileSync('python3', ['-m', 'venv', venv]);
  execFileSync(python, [
    '-m',
    'pip',
    'install',
    '--no-compile',
    '-qr',
    join(__dirname, 'requirements.txt'),
  ]);
}

/** Runs each job through utilia-sdk's `sign` or `verify`. */
export const sdk = (command, jobs) =>
  JSON.parse(
    execFileSync(python, [join(__dirname, 'sdk.py'), command], {
      input: JSON.stringify(jobs),
      maxBuffer: 1 << 26,
    }),
  );
