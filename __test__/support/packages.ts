import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { currentPlatform } from '../../js/engine/platform';
import { ROOT } from './fixtures';

export const HOST = currentPlatform();
export const HOST_BINARY = join(ROOT, `dist/hookvouch.${HOST}.node`);

/** Lays the packed packages out in a project as npm would on that platform. */
export function unpack(tarballs, project, platform = HOST) {
  for (const name of ['hookvouch', `@hookvouch/binding-${platform}`]) {
    const folder = join(project, 'node_modules', name);
    const tarball = join(tarballs, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
    mkdirSync(folder, { recursive: true });
    execFileSync('tar', ['-xzf', tarball, '--strip-components=1', '-C', folder]);
  }
}
