// node scripts/setup.mjs [quick | all]: installs what is missing or out of date.
// With no word, that is the tools that build the package. `quick` adds the libraries that `npm test`
// runs against, and `all` the bundlers and hosts of the slow suites too.
// It is plain JavaScript because it runs before anything is installed.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const WHOLE = { flag: '--include=dev', mark: 'node_modules/.installed-lock.json' };
const PART = { flag: '--omit=dev', mark: 'node_modules/.partly-installed-lock.json' };

/** @param {string} folder @param {typeof WHOLE} extent */
function install(folder, extent) {
  const cwd = join(ROOT, folder);
  const lockfile = join(cwd, 'package-lock.json');
  const isCurrent = [WHOLE, extent]
    .map(({ mark }) => join(cwd, mark))
    .some((copy) => existsSync(copy) && readFileSync(copy).equals(readFileSync(lockfile)));
  if (isCurrent) return;
  execSync(`npm ci ${extent.flag} --ignore-scripts --no-audit --no-fund --loglevel=error`, {
    cwd,
    stdio: ['ignore', 2, 2],
  });
  copyFileSync(lockfile, join(cwd, extent.mark));
}

const [word] = process.argv.slice(2);
install('.', WHOLE);
if (word !== undefined) install('__test__/ecosystem', word === 'quick' ? PART : WHOLE);
