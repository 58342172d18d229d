// node scripts/setup.mjs [quick | all]: installs what is missing or out of date.
// With no word, that is the tools that build the package. `quick` adds the libraries that `npm test`
// runs against, and `all` the bundlers and hosts of the slow suites too.
// It is plain JavaScript because it runs before anything is installed.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} lockfile @returns {Record<string, Record<string, unknown>>} */
const packagesOf = (lockfile) =>
  existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};

/** @param {string} folder @param {boolean} withDev */
function install(folder, withDev) {
  const cwd = join(ROOT, folder);
  // npm writes this when an install has ended.
  const installed = packagesOf(join(cwd, 'node_modules/.package-lock.json'));
  const isCurrent = Object.entries(packagesOf(join(cwd, 'package-lock.json')))
    .filter(([path, it]) => path !== '' && !it.optional && !it.devOptional && (withDev || !it.dev))
    .every(([path, { version }]) => installed[path]?.version === version);
  if (isCurrent) return;
  const extent = withDev ? '--include=dev' : '--omit=dev';
  execSync(`npm ci ${extent} --ignore-scripts --no-audit --no-fund --loglevel=error`, {
    cwd,
    stdio: ['ignore', 2, 2],
  });
}

const [word] = process.argv.slice(2);
install('.', true);
if (word !== undefined) install('__test__/ecosystem', word === 'all');
