// Builds dist/: the release binary for this machine, the library and the command.
import { buildSync, type BuildOptions } from 'esbuild';
import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { currentPlatform } from '../js/engine/platform';
import { buildAddon } from './lib/cargo';
import { rustFlagsOf } from './lib/platforms';
import { ROOT } from './lib/run';

const dist = join(ROOT, 'dist');
mkdirSync(dist, { recursive: true });

if (!process.argv.includes('--js-only')) {
  const platform = currentPlatform();
  const binary = join(dist, `hookvouch.${platform}.node`);
  // Writing over a binary that a running process has loaded would crash that process.
  copyFileSync(buildAddon(['build'], process.env, rustFlagsOf(platform)), `${binary}.new`);
  renameSync(`${binary}.new`, binary);
}

// One file each, because every further `require` adds to start-up time.
const options: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  outdir: dist,
};
buildSync({ ...options, entryPoints: { index: 'js/index.ts', cli: 'js/cli/main.ts' } });
