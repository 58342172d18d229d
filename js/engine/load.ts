import { existsSync } from 'node:fs';
import { join, toNamespacedPath } from 'node:path';
import { version } from '../../package.json';
import { loadError, versionError } from './load-error';
import { currentPlatform } from './platform';
import type { Binding } from './types';

export const native: Binding = load(currentPlatform());

function load(platform: string): Binding {
  // An install from git or a tarball holds the binary that was built for it.
  const localPath = join(__dirname, `hookvouch.${platform}.node`);
  let binding: Binding | undefined;
  try {
    // Each name is written out, and inside this `try`, so that file tracers and bundlers find the
    // package that is installed and excuse the rest.
    if (existsSync(localPath)) binding = open(localPath);
    else if (platform === 'linux-x64-gnu') binding = require('@hookvouch/binding-linux-x64-gnu');
    else if (platform === 'linux-x64-musl') binding = require('@hookvouch/binding-linux-x64-musl');
    else if (platform === 'linux-arm64-gnu')
      binding = require('@hookvouch/binding-linux-arm64-gnu');
    else if (platform === 'linux-arm64-musl')
      binding = require('@hookvouch/binding-linux-arm64-musl');
    else if (platform === 'darwin-x64') binding = require('@hookvouch/binding-darwin-x64');
    else if (platform === 'darwin-arm64') binding = require('@hookvouch/binding-darwin-arm64');
    else if (platform === 'win32-x64') binding = require('@hookvouch/binding-win32-x64');
    else if (platform === 'win32-arm64') binding = require('@hookvouch/binding-win32-arm64');
  } catch (error) {
    throw loadError(platform, error);
  }
  if (binding === undefined) throw loadError(platform);
  // A bundler's file loader gives the binary's path in place of the binary.
  if (typeof binding.version !== 'function') throw loadError(platform, new Error('not an addon'));
  if (binding.version() !== version) throw versionError(platform, binding.version(), version);
  return binding;
}

/** Not `require`, whose computed argument a bundler would try to follow. */
function open(path: string): Binding {
  const addon = { exports: {} };
  process.dlopen(addon, toNamespacedPath(path));
  return addon.exports as Binding;
}
