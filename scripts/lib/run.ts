import { execFileSync, type ExecFileSyncOptions } from 'node:child_process';
import { delimiter, join } from 'node:path';

export const ROOT = join(__dirname, '../..');
export const DIST = join(ROOT, 'dist');

/** Runs a program to its end and throws if it fails. Its output goes to stderr, so ours can be read. */
export function run(program: string, args: string[], options: ExecFileSyncOptions = {}): void {
  execFileSync(program, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options });
}

export function output(program: string, args: string[], options: ExecFileSyncOptions = {}): string {
  const stdio: ExecFileSyncOptions['stdio'] = ['ignore', 'pipe', 'inherit'];
  return String(
    execFileSync(program, args, { cwd: ROOT, stdio, maxBuffer: 1 << 28, ...options }),
  ).trim();
}

/** The environment in which the programs of this folder are found first. */
export function withPrograms(folder: string): NodeJS.ProcessEnv {
  return { ...process.env, PATH: `${folder}${delimiter}${process.env.PATH}` };
}
