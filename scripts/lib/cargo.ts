import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { output, ROOT } from './run';

interface CargoMessage {
  target?: { kind: string[] };
  filenames?: string[];
}

export const TARGET_FOLDER = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

/** Runs a cargo build command and gives the path of the shared library or WebAssembly that it made. */
export function buildLibrary(command: string[], env: NodeJS.ProcessEnv, flags: string[]): string {
  const sysroot = output('rustc', ['--print', 'sysroot'], { env });
  // Panic messages hold source paths, which would name this machine's folders. The last match wins,
  // and cargo gives a path inside the checkout as a relative one.
  const folders = {
    // Not the checkout: a target folder may serve many, and a flag that named one would rebuild everything.
    [TARGET_FOLDER]: 'hookvouch',
    [env.CARGO_HOME ?? join(homedir(), '.cargo')]: 'cargo',
    [sysroot]: 'rust',
    ...(sysroot.startsWith(ROOT) && { [relative(ROOT, sysroot)]: 'rust' }),
  };
  const remaps = Object.entries(folders).map(([from, to]) => `--remap-path-prefix=${from}=${to}`);
  const messages = output(
    'cargo',
    [...command, '--locked', '--message-format=json-render-diagnostics'],
    { env: { ...env, CARGO_ENCODED_RUSTFLAGS: [...remaps, ...flags].join('\x1f') } },
  );
  const library = messages
    .split('\n')
    .map((line): CargoMessage => JSON.parse(line))
    .findLast((message) => message.target?.kind.includes('cdylib'))
    ?.filenames?.find((file) => /\.(so|dylib|dll|wasm)$/.test(file));
  if (library === undefined) throw new Error('cargo built no library.');
  return library;
}
