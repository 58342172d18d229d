// npm run release -- build [platform...]  the addon of each platform, or of all, into npm/
// npm run release -- pack                 every package, with the WebAssembly, into release/
// npm run release -- publish <registry>   those very files
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from './lib/bundle';
import { crossBuild } from './lib/cross';
import { faultsOf } from './lib/inspect';
import { pack, publish } from './lib/packages';
import { binaryOf, TARGETS } from './lib/platforms';
import { DIST, ROOT } from './lib/run';
import { buildWasm, NO_TOOLCHAIN, WASM_FILE } from './lib/wasm';

const folder = join(ROOT, 'release');
const platforms = Object.keys(TARGETS);
const [command, ...words] = process.argv.slice(2);

async function packAll(): Promise<void> {
  mkdirSync(DIST, { recursive: true });
  if (!buildWasm()) throw new Error(NO_TOOLCHAIN);
  const faults = faultsOf(readFileSync(WASM_FILE));
  if (faults.length > 0) throw new Error(`The WebAssembly ${faults.join('; ')}.`);
  await bundle();
  pack(Object.fromEntries(platforms.map((platform) => [platform, binaryOf(platform)])), folder);
}

if (command === 'build') crossBuild(words.length > 0 ? words : platforms);
else if (command === 'pack') void packAll();
else if (command === 'publish' && words[0] !== undefined) publish(folder, words[0]);
else throw new Error('Give `build`, `pack`, or `publish` and the URL of a registry.');
