import type { Binding } from './binding';

/** `'native'` is the Node.js addon. `'wasm'` is the same Rust core as WebAssembly. */
export type Engine = 'native' | 'wasm';

/** Finding out why the addon did not load reads folders, so it is done only if someone must be told. */
export type Attempt = { binding: Binding } | { explain(): Error };

const VARIABLE = 'HOOKVOUCH_ENGINE';

interface Deno {
  permissions?: { querySync?(permission: object): { state: string } };
}

/** Takes the addon if it loads and WebAssembly if not, unless HOOKVOUCH_ENGINE names one. */
export function chooseEngine(
  openAddon: () => Attempt,
  openWasm: () => Binding,
): { binding: Binding; engine: Engine } {
  const wanted = wantedEngine();
  if (wanted === 'wasm' || (wanted === undefined && !isAllowed({ name: 'ffi' }))) {
    return { binding: openWasm(), engine: 'wasm' };
  }
  const attempt = openAddon();
  if ('binding' in attempt) return { binding: attempt.binding, engine: 'native' };
  if (wanted === 'native') throw attempt.explain();
  try {
    return { binding: openWasm(), engine: 'wasm' };
  } catch (wasmError) {
    const error = attempt.explain();
    throw Object.assign(error, { message: `${error.message} ${(wasmError as Error).message}` });
  }
}

function wantedEngine(): Engine | undefined {
  if (!isAllowed({ name: 'env', variable: VARIABLE })) return undefined;
  const text = globalThis.process?.env?.[VARIABLE] ?? '';
  const name = text.trim().toLowerCase();
  if (name === '') return undefined;
  if (name === 'native' || name === 'wasm') return name;
  throw new TypeError(
    `${VARIABLE} is ${JSON.stringify(text)}. Set it to "native" or "wasm", or leave it unset.`,
  );
}

/** Deno stops to ask the user for any permission that it was not started with. */
function isAllowed(permission: object): boolean {
  const state = (globalThis as { Deno?: Deno }).Deno?.permissions?.querySync?.(permission).state;
  return state === undefined || state === 'granted';
}

/** The error of a package with no engine to run on. */
export function unavailable(message: string, cause?: unknown): Error {
  return Object.assign(new Error(message, { cause }), { code: 'HOOKVOUCH_BINARY_UNAVAILABLE' });
}
