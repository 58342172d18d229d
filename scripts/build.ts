// Builds dist/: the addon for this machine, the WebAssembly, the library and the command.
// With --js-only it runs no cargo, and uses the binaries that dist/ holds already.
import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { currentPlatform } from '../js/engine/platform';
import { bundle } from './lib/bundle';
import { buildLibrary } from './lib/cargo';
import { rustFlagsOf } from './lib/platforms';
import { DIST } from './lib/run';
import { buildWasm, NO_TOOLCHAIN } from './lib/wasm';

function buildAddon(platform: string): void {
  const binary = join(DIST, `hookvouch.${platform}.node`);
  const built = buildLibrary(['build', '--release'], process.env, rustFlagsOf(platform));
  // Writing over a binary that a running process has loaded would crash that process.
  copyFileSync(built, `${binary}.new`);
  renameSync(`${binary}.new`, binary);
}

mkdirSync(DIST, { recursive: true });
if (!process.argv.includes('--js-only')) {
  buildAddon(currentPlatform());
  if (!buildWasm()) {
    console.warn(
      `${NO_TOOLCHAIN} This build has only the addon, so it runs on this platform only.`,
    );
  }
}
void bundle();
