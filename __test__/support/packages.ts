import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { currentPlatform } from '../../js/engine/platform';
import { tarballOf } from '../../scripts/lib/packages';
import { DIST, output, ROOT } from '../../scripts/lib/run';
import { WASM_FILE } from '../../scripts/lib/wasm';

export const HOST = currentPlatform();
export const HOST_BINARY = join(DIST, `hookvouch.${HOST}.node`);
export const ECOSYSTEM = join(ROOT, '__test__/ecosystem');

/** The reason to skip, if the build could get no toolchain for WebAssembly. CI never skips. */
export const noWasm =
  !existsSync(WASM_FILE) && !process.env.CI && 'SKIPPED: no WebAssembly was built';

/** Lays the packed packages out in a project as npm would on that platform. */
export function unpack(tarballs, project, platform = HOST) {
  for (const name of ['hookvouch', `@hookvouch/binding-${platform}`]) {
    const folder = join(project, 'node_modules', name);
    const tarball = join(tarballs, tarballOf(name));
    mkdirSync(folder, { recursive: true });
    execFileSync('tar', ['-xzf', tarball, '--strip-components=1', '-C', folder]);
  }
}

const queried = new Map();

/** Copies packages that `install` has, and all that they need, into a project. */
export function copyPackages(install, names, project) {
  const cwd = dirname(realpathSync(join(install, 'node_modules')));
  const query = names.map((name) => `:root > #${name}, :root > #${name} *`).join(', ');
  const key = `${cwd} ${query}`;
  if (!queried.has(key)) queried.set(key, JSON.parse(output('npm', ['query', query], { cwd })));
  for (const { location } of queried.get(key)) {
    cpSync(join(cwd, location), join(project, location), { recursive: true, force: false });
  }
}

/** Makes `support/smoke.cjs` runnable in a project. */
export function copySmokeSuite(project) {
  for (const name of ['support/smoke.cjs', 'support/verdicts.cjs', 'vectors']) {
    cpSync(join(ROOT, '__test__', name), join(project, name), { recursive: true });
  }
}
