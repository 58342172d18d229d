// Finds and opens the addon. Modules of Node.js are required inside the `try`: in a bundle that
// cannot require them, WebAssembly then takes over.
import type { Binding } from './binding';
import type { Attempt } from './load-choice';
import { loadError, versionError } from './load-error';
import { currentPlatform } from './platform';

// Each name is written out so that file tracers, such as Vercel's, deploy the one that is installed.
// It is resolved, not required, because esbuild stops at the `require` of a .node file.
function packagedBinary(platform: string): string | undefined {
  try {
    if (platform === 'linux-x64-gnu') return require.resolve('@hookvouch/binding-linux-x64-gnu');
    if (platform === 'linux-x64-musl') return require.resolve('@hookvouch/binding-linux-x64-musl');
    if (platform === 'linux-arm64-gnu')
      return require.resolve('@hookvouch/binding-linux-arm64-gnu');
    if (platform === 'linux-arm64-musl')
      return require.resolve('@hookvouch/binding-linux-arm64-musl');
    if (platform === 'darwin-x64') return require.resolve('@hookvouch/binding-darwin-x64');
    if (platform === 'darwin-arm64') return require.resolve('@hookvouch/binding-darwin-arm64');
    if (platform === 'win32-x64') return require.resolve('@hookvouch/binding-win32-x64');
    if (platform === 'win32-arm64') return require.resolve('@hookvouch/binding-win32-arm64');
    return undefined;
  } catch (cause) {
    // Bundlers excuse a missing package only inside a `try`.
    throw Object.assign(new Error('not installed', { cause }), { code: 'MODULE_NOT_FOUND' });
  }
}

/** Opens the addon, if there is one for this platform and of this version. */
export function openAddon(version: string): Attempt {
  let platform = `${process.platform}-${process.arch}`;
  try {
    const { existsSync }: typeof import('node:fs') = require('node:fs');
    const { join, toNamespacedPath }: typeof import('node:path') = require('node:path');
    platform = currentPlatform();
    // An install from git or a tarball holds the binary that was built for it.
    const local = join(__dirname, `hookvouch.${platform}.node`);
    const path = existsSync(local) ? local : packagedBinary(platform);
    if (path === undefined) return { explain: () => loadError(platform) };

    const addon: { exports: { binding?(): Binding } } = { exports: {} };
    process.dlopen(addon, toNamespacedPath(path));
    const binding = addon.exports.binding?.();
    const found = binding?.version();
    if (binding !== undefined && found === version) return { binding };
    return { explain: () => versionError(platform, found, version) };
  } catch (cause) {
    return { explain: () => loadError(platform, cause) };
  }
}
