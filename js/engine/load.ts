import { existsSync } from 'node:fs';
import { join, toNamespacedPath } from 'node:path';
import { version } from '../../package.json';
import { loadError, versionError } from './load-error';
import { currentPlatform } from './platform';
import type { Binding } from './binding';

export const engine: 'native' | 'wasm' = 'native';
export const binding: Binding = load(currentPlatform());

function load(platform: string): Binding {
  // An install from git or a tarball holds the binary that was built for it.
  const localPath = join(__dirname, `hookvouch.${platform}.node`);
  let addon: { binding(): Binding } | undefined;
  try {
    // Each name is written out, and inside this `try`, so that file tracers and bundlers find the
    // package that is installed and excuse the rest.
    if (existsSync(localPath)) addon = open(localPath);
    else if (platform === 'linux-x64-gnu') addon = require('@hookvouch/binding-linux-x64-gnu');
    else if (platform === 'linux-x64-musl') addon = require('@hookvouch/binding-linux-x64-musl');
    else if (platform === 'linux-arm64-gnu') addon = require('@hookvouch/binding-linux-arm64-gnu');
    else if (platform === 'linux-arm64-musl')
      addon = require('@hookvouch/binding-linux-arm64-musl');
    else if (platform === 'darwin-x64') addon = require('@hookvouch/binding-darwin-x64');
    else if (platform === 'darwin-arm64') addon = require('@hookvouch/binding-darwin-arm64');
    else if (platform === 'win32-x64') addon = require('@hookvouch/binding-win32-x64');
    else if (platform === 'win32-arm64') addon = require('@hookvouch/binding-win32-arm64');
  } catch (error) {
    throw loadError(platform, error);
  }
  if (addon === undefined) throw loadError(platform);
  // A bundler's file loader gives the binary's path in place of the binary.
  if (typeof addon.binding !== 'function') throw loadError(platform, new Error('not an addon'));
  const found = addon.binding();
  if (found.version() !== version) throw versionError(platform, found.version(), version);
  return found;
}

/** Not `require`, whose computed argument a bundler would try to follow. */
function open(path: string): { binding(): Binding } {
  const addon = { exports: {} };
  process.dlopen(addon, toNamespacedPath(path));
  return addon.exports as { binding(): Binding };
}
