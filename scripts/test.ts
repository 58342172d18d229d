// npm test                  the Rust tests, then every quick suite
// npm test -- stores hosts  those folders of __test__/ or __test__/slow/, or files by their path
// npm test -- slow          every slow suite but `platforms`, which needs a release to have been built
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism, getPriority, setPriority } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { ROOT, run } from './lib/run';
import { WASM_FILE } from './lib/wasm';

const QUICK = join(ROOT, '__test__');
const SLOW = join(QUICK, 'slow');
const ON_BOTH_ENGINES = ['api', 'senders', 'receiver'];
/** These mostly wait, for a server or a time-out, so they run beside the rest. */
const ON_SERVERS = ['stores', 'queues', 'history', 'example'];

const foldersOf = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(folder, entry.name));

const testsOf = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => join(folder, name));

const suiteOf = (file: string): string => basename(dirname(file));

function filesOf(name: string): string[] {
  if (name.endsWith('.test.ts')) return [resolve(name)];
  if (name === 'slow') {
    return foldersOf(SLOW)
      .filter((folder) => folder !== join(SLOW, 'platforms'))
      .flatMap(testsOf);
  }
  const files = [join(QUICK, name), join(SLOW, name)].filter(existsSync).flatMap(testsOf);
  if (files.length === 0) throw new Error(`${name} is no suite in __test__/ or __test__/slow/.`);
  return files;
}

interface Run {
  title: string;
  files: string[];
  concurrency: number;
  env: NodeJS.ProcessEnv;
  /** As for `nice`. */
  priority?: number | undefined;
}

/** It prints when all have ended, so that two runs at once do not mix their lines. */
async function runTests({ title, files, concurrency, env, priority }: Run): Promise<void> {
  if (files.length === 0) return;
  const options = [
    // The loader for ES modules would start a thread in each process.
    '--require=tsx/cjs',
    '--test',
    '--test-reporter=spec',
    '--test-timeout=900000',
    `--test-concurrency=${concurrency}`,
  ];
  const child = spawn(process.execPath, [...options, ...files.map((it) => relative(ROOT, it))], {
    cwd: ROOT,
    // The suites start the same tools hundreds of times.
    env: { ...process.env, NODE_COMPILE_CACHE: join(ROOT, '.cache/compiled'), ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (priority !== undefined) setPriority(child.pid!, priority);
  const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const report = `${title}, on Node ${process.versions.node}\n\n${printed}`;
  if (status === 0) return console.log(`\n== ${report}`);
  process.exitCode = 1;
  // Last, so that the end of a log shows why.
  process.once('beforeExit', () => console.log(`\n== FAILED: ${report}`));
}

async function runInTurn(
  title: string,
  files: string[],
  concurrency: number,
  slowPriority?: number,
): Promise<void> {
  const slow = files.filter((file) => file.startsWith(SLOW + sep));
  const quick = files.filter((file) => !slow.includes(file));
  const repeated = quick.filter((file) => ON_BOTH_ENGINES.includes(suiteOf(file)));
  const runQuick = (engine: string, some: string[]): Promise<void> => {
    // The engine is named, so that an addon which fails to load cannot pass as WebAssembly.
    // These stay on loopback, and extra certificates would slow the start of every process.
    const env = { HOOKVOUCH_ENGINE: engine, NODE_EXTRA_CA_CERTS: undefined };
    return runTests({ title: `${title}: ${engine} engine`, files: some, concurrency, env });
  };
  await runQuick('native', quick);
  if (existsSync(WASM_FILE)) await runQuick('wasm', repeated);
  await runTests({
    title: `${title}: slow suites`,
    files: slow,
    concurrency: availableParallelism(),
    // These test which engine a user gets, so none may be inherited.
    env: { HOOKVOUCH_ENGINE: '' },
    priority: slowPriority,
  });
}

const names = process.argv.slice(2);
const files = names.length > 0 ? names.flatMap(filesOf) : foldersOf(QUICK).flatMap(testsOf);
const onServers = files.filter((file) => ON_SERVERS.includes(suiteOf(file)));
const others = files.filter((file) => !onServers.includes(file));

const isSlow = files.some((file) => file.startsWith(SLOW + sep));
run(process.execPath, ['scripts/setup.mjs', isSlow ? 'all' : 'quick']);
if (names.length === 0) run('cargo', ['test', '--locked', '-q', '--workspace']);
if (!existsSync(WASM_FILE))
  console.log('\nSKIPPED: every test on WebAssembly, which was not built. The build said why.');

console.log(`\nRunning ${files.length} files of tests.`);
void runInTurn('Stores, queues and the history', onServers, availableParallelism() + 1);
// Its slow builds must not starve the suites on servers, whose time-outs are short.
void runInTurn('The rest', others, availableParallelism(), Math.min(getPriority() + 5, 19));
