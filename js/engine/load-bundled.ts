// The loader inside a user's bundle. It has no import of Node.js, `require`, `__dirname` or
// `import.meta`: each of them breaks, or is frozen to the build's own folder, in some bundler.
import { version } from '../../package.json';
import { chooseEngine, unavailable, type Attempt } from './load-choice';
import { openEmbedded } from './load-embedded';

export const { binding, engine } = chooseEngine(openInstalledAddon, openEmbedded);

/** A bundle holds no addon, but the program may run where the package is installed too. */
function openInstalledAddon(): Attempt {
  try {
    const host = globalThis.process;
    const load = host.getBuiltinModule('node:module').createRequire(host.argv[1]!);
    const manifest = load.resolve('hookvouch/package.json');
    const installed: typeof import('./load-addon') = load(
      manifest.replace(/package\.json$/, 'dist/addon.js'),
    );
    return installed.openAddon(version);
  } catch (cause) {
    const message =
      'hookvouch cannot load its binary: a bundle holds none, and none is installed beside this one. Keep the package external and deploy it in node_modules: `--external:hookvouch` for esbuild, `externals` for webpack, `serverExternalPackages` for Next.js.';
    return { explain: () => unavailable(message, cause) };
  }
}
