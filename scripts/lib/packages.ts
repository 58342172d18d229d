// Makes and publishes the registry's packages. The release and its rehearsal both come through here.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { version } from '../../package.json';
import { output, ROOT, run } from './run';

type Manifest = Record<string, unknown>;

const readManifest = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

/** Writes a tarball for each platform's binary, and the main one, which holds no addon. */
export function pack(binaries: Record<string, string>, destination: string): void {
  rmSync(destination, { recursive: true, force: true });
  mkdirSync(destination, { recursive: true });
  const optionalDependencies: Record<string, string> = {};
  for (const [platform, binary] of Object.entries(binaries)) {
    const manifest = readManifest(`npm/${platform}`);
    if (manifest.version !== version) throw new Error(`Set npm/${platform} to version ${version}.`);
    packOne(manifest, [binary], destination);
    optionalDependencies[String(manifest.name)] = version;
  }
  const manifest = readManifest('.');
  for (const name of ['scripts', 'devDependencies', 'overrides']) delete manifest[name];
  const files = ['README.md', ...(manifest.files as string[])].map((name) => join(ROOT, name));
  packOne({ ...manifest, optionalDependencies }, files, destination);
}

function packOne(manifest: Manifest, files: string[], destination: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'hookvouch-pack-'));
  for (const file of [...files, join(ROOT, 'LICENSE')]) {
    // The binary in dist/ was built for this machine, and would shadow the portable one.
    const filter = (path: string): boolean => path === file || !path.endsWith('.node');
    cpSync(file, join(folder, basename(file)), { recursive: true, filter });
  }
  // Provenance needs the package to name the repository that built it.
  const name = process.env.GITHUB_REPOSITORY;
  const repository = name && { type: 'git', url: `git+https://github.com/${name}.git` };
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, repository }, null, 2));
  run('npm', ['pack', '--loglevel=warn', '--pack-destination', destination], { cwd: folder });
  rmSync(folder, { recursive: true });
}

/** Binaries go first, so the main package never names one that is absent. A rerun skips what is there. */
export function publish(
  folder: string,
  registry: string,
  env: NodeJS.ProcessEnv = process.env,
): void {
  const main = `hookvouch-${version}.tgz`;
  for (const name of [...readdirSync(folder).filter((file) => file !== main), main]) {
    const tarball = join(folder, name);
    const manifest = JSON.parse(output('tar', ['-xzOf', tarball, 'package/package.json']));
    const id = `${manifest.name}@${manifest.version}`;
    if (spawnSync('npm', ['view', id, '--registry', registry], { env }).status === 0) continue;
    const tag = version.includes('-') ? 'next' : 'latest';
    run(
      'npm',
      [
        'publish',
        tarball,
        '--access=public',
        '--tag',
        tag,
        '--loglevel=warn',
        '--registry',
        registry,
      ],
      // npm may ask for a second factor.
      { env, stdio: 'inherit' },
    );
  }
}
