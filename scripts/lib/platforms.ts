import { join } from 'node:path';
import { ROOT } from './run';

export const OLDEST_GLIBC = '2.17';

/** Each platform's Rust target. */
export const TARGETS: Record<string, string> = {
  'linux-x64-gnu': `x86_64-unknown-linux-gnu.${OLDEST_GLIBC}`,
  'linux-arm64-gnu': `aarch64-unknown-linux-gnu.${OLDEST_GLIBC}`,
  'linux-x64-musl': 'x86_64-unknown-linux-musl',
  'linux-arm64-musl': 'aarch64-unknown-linux-musl',
  'darwin-x64': 'x86_64-apple-darwin',
  'darwin-arm64': 'aarch64-apple-darwin',
  'win32-x64': 'x86_64-pc-windows-gnullvm',
  'win32-arm64': 'aarch64-pc-windows-gnullvm',
};

export function binaryOf(platform: string): string {
  return join(ROOT, 'npm', platform, `hookvouch.${platform}.node`);
}

export function rustFlagsOf(platform: string): string[] {
  // Left to chance, where the small hot functions start moves a delivery's time by 3%.
  return ['-Cllvm-args=-align-all-functions=6', ...linkFlagsOf(platform)];
}

function linkFlagsOf(platform: string): string[] {
  // A shared library cannot hold a static musl.
  if (platform.endsWith('-musl')) return ['-Ctarget-feature=-crt-static'];
  // Left alone, a library's install name is the path where it was built.
  if (platform.startsWith('darwin-')) return ['-Clink-arg=-Wl,-install_name,hookvouch.node'];
  return [];
}
