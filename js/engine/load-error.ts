// Works out why the binary did not load. Each message names the platform, the cause and the fix.
import { unavailable } from './load-choice';

const REINSTALL = 'delete node_modules and package-lock.json, then run `npm install`';

/** With no `cause`, there was no binary to try. */
export function loadError(platform: string, cause?: unknown): Error {
  return failure(platform, cause === undefined ? unsupported() : diagnose(platform, cause), cause);
}

export function versionError(platform: string, found: string | undefined, expected: string): Error {
  const actual = found === undefined ? 'of an older version' : `version ${found}`;
  return failure(
    platform,
    `the binary is ${actual}, but hookvouch is version ${expected}. To match them, ${REINSTALL}.`,
  );
}

function failure(platform: string, reason: string, cause?: unknown): Error {
  return unavailable(`hookvouch cannot load its binary for ${platform}: ${reason}`, cause);
}

function unsupported(): string {
  return (
    'this platform is not supported. There are binaries for x64 and arm64 of Linux, macOS and ' +
    'Windows. Anywhere else, install Rust and install hookvouch from its git repository.'
  );
}

function diagnose(platform: string, cause: unknown): string {
  const { code, name, message = '' } = cause as Partial<NodeJS.ErrnoException>;
  const neededGlibc = /GLIBC_([\d.]+)'? not found/.exec(message)?.[1];
  if (neededGlibc !== undefined) {
    return `this system's glibc is older than ${neededGlibc}, which the binary needs. Use a newer system or image. The published binaries need glibc 2.17; one built from source needs that of the machine that built it.`;
  }
  if (code === 'ERR_DLOPEN_DISABLED') {
    return 'this process forbids native addons. Remove --no-addons, or add --allow-addons.';
  }
  if (name === 'NotCapable') {
    return 'Deno may not load it. Add --allow-ffi, --allow-read and --allow-sys.';
  }
  if (isBundled()) {
    return "a bundler copied hookvouch's loader away from its binary. Keep the package external and deploy it in node_modules: `--external:hookvouch` for esbuild, `externals` for webpack, `serverExternalPackages` for Next.js.";
  }
  if (/MODULE_NOT_FOUND/.test(code ?? '')) return missing(platform);
  return `the system refused the file (${message.split('\n')[0]}). It may be damaged: ${REINSTALL}.`;
}

function missing(platform: string): string {
  const others = installedPlatforms().filter((other) => other !== platform);
  const otherLibc = others.find((other) => withoutLibc(other) === withoutLibc(platform));
  if (otherLibc !== undefined) {
    const [has, uses] = platform.endsWith('-musl') ? ['glibc', 'musl'] : ['musl', 'glibc'];
    return `the installed binary is for ${has} (${otherLibc}), but this system uses ${uses}. Run \`npm ci\` in the image that runs the app, instead of copying node_modules into it.`;
  }
  if (others.length > 0) {
    return `node_modules was installed for ${others.join(' and ')}. Run \`npm ci\` on this platform, instead of copying node_modules to it.`;
  }
  return `the optional package @hookvouch/binding-${platform} is not installed. Install without --omit=optional. If the lockfile was made on another platform and does not list that package, ${REINSTALL}.`;
}

function withoutLibc(platform: string): string {
  return platform.replace(/-(gnu|musl)$/, '');
}

function installedPlatforms(): string[] {
  const { existsSync, readdirSync }: typeof import('node:fs') = require('node:fs');
  const { join }: typeof import('node:path') = require('node:path');
  const { createRequire }: typeof import('node:module') = require('node:module');
  const searched = createRequire(__filename).resolve.paths('@hookvouch/binding') ?? [];
  const names = [__dirname, ...searched.map((folder) => join(folder, '@hookvouch'))]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder));
  const platforms = names.map((name) => /^(?:binding-|hookvouch\.)([a-z\d-]+)/.exec(name)?.[1]);
  return [...new Set(platforms)].filter((platform) => platform !== undefined);
}

function isBundled(): boolean {
  try {
    const { readFileSync }: typeof import('node:fs') = require('node:fs');
    const { join }: typeof import('node:path') = require('node:path');
    return (
      JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8')).name !== 'hookvouch'
    );
  } catch {
    return true;
  }
}
