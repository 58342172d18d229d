import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { judged, median, printTable } from './harness';

const RUNS = 31;
const cwd = join(__dirname, '..');
// From a file, as in an app: `node -e` loads modules that an app does not, and the reverse.
const SCRIPT = join(__dirname, 'start-up.cjs');

function node(engine: string, ...args: string[]): { ms: number; output: string } {
  const start = performance.now();
  const output = execFileSync(process.execPath, args, {
    cwd,
    env: { HOOKVOUCH_SECRET: 'key', HOOKVOUCH_ENGINE: engine },
    input: '{}',
  });
  return { ms: performance.now() - start, output: output.toString() };
}

const medianOf = (measure: () => number): number => median(Array.from({ length: RUNS }, measure));

export function startUp(): void {
  const row = (name: string, mostMs: number, measure: (engine: string) => number): string[] => {
    const [native, wasm] = [medianOf(() => measure('native')), medianOf(() => measure('wasm'))];
    return [name, judged(`${native.toFixed(1)} ms`, native < mostMs), `${wasm.toFixed(1)} ms`];
  };
  const step =
    (name: string) =>
    (engine: string): number =>
      JSON.parse(node(engine, SCRIPT).output)[name];
  printTable(
    'Start-up',
    ['What', 'Addon', 'WebAssembly'],
    [
      row("`require('hookvouch')`", 10, step('require')),
      row('Then the first `createReceiver`', Infinity, step('createReceiver')),
      row(
        '`hookvouch sign`, beyond bare Node',
        50,
        (engine) =>
          node(engine, 'dist/cli.js', 'sign', '--scheme', 'utilia').ms - node(engine, '-e', '').ms,
      ),
    ],
  );
}
