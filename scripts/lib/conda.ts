import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './run';

const PLATFORMS: Record<string, string> = {
  'linux-x64': 'linux-64',
  'linux-arm64': 'linux-aarch64',
  'darwin-x64': 'osx-64',
  'darwin-arm64': 'osx-arm64',
};
const HOST = PLATFORMS[`${process.platform}-${process.arch}`] ?? 'win-64';

export function condaFolder(packages: string[], platform: string = HOST): string {
  return join(ROOT, '.cache', [platform, ...packages].join('_').replaceAll('=', '-'));
}

/** The folder of an environment with these conda-forge packages, installed on first use. */
export function condaEnvironment(packages: string[], platform: string = HOST): string {
  const folder = condaFolder(packages, platform);
  if (!existsSync(join(folder, 'conda-meta/history'))) {
    const channel = ['--override-channels', '-c', 'conda-forge', '--platform', platform];
    run('micromamba', ['create', '-qy', '-p', folder, ...channel, ...packages], {
      env: { ...process.env, CONDA_OVERRIDE_WIN: '10' },
    });
  }
  return folder;
}

/** The folder of Rust with its source, zig and cargo-zigbuild. */
export function crossTools(): string {
  const folder = join(
    condaEnvironment(['rust=1.95.0', 'rust-src=1.95.0', 'python=3.12', 'pip']),
    'bin',
  );
  run(join(folder, 'pip'), [
    'install',
    '-q',
    '--root-user-action=ignore',
    'ziglang==0.15.2',
    'cargo-zigbuild==0.24.1',
  ]);
  return folder;
}
