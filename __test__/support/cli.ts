import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { KEY, ROOT } from './fixtures';
import { execute, start, stop } from './process';

export const CLI = join(ROOT, 'dist/cli.js');

/** A busy machine must not fail the senders that wait only a second. */
export const PATIENT = ['--timeout', '30'];

export const hookvouch = (args, options = {}) =>
  execute(process.execPath, [CLI, ...args], {
    ...options,
    env: { HOOKVOUCH_SECRET: KEY, ...options.env },
  });

/** Runs shell lines from the manual with the built command, against the server at `url`. */
export function runShell(lines, { url, ...options } = {}) {
  const script = lines
    .replaceAll('npx hookvouch', `node '${CLI}'`)
    .replace('http://localhost:3000', url);
  return execute('sh', ['-c', script], options);
}

export async function asJson(args, options) {
  const { code, stdout } = await hookvouch([...args, '--json'], options);
  return { ...JSON.parse(stdout), exit: code };
}

/** What `check` finds, by the names of the deliveries. */
export async function check(url, scheme, { args = [], ...options } = {}) {
  const { exit, findings } = await asJson(
    ['check', url, '--scheme', scheme, ...PATIENT, ...args],
    options,
  );
  const named = (wanted) =>
    findings.filter(({ result, fix }) => result === wanted && fix).map(({ name }) => name);
  return { exit, failed: named('fail'), warned: named('warn') };
}

/** Runs `listen` until the test ends. `next` gives each line that it prints. */
export async function listen(t, args, { env, ...options } = {}) {
  const child = start(process.execPath, [CLI, 'listen', '--port', '0', ...args], {
    ...options,
    env: { HOOKVOUCH_SECRET: KEY, ...env },
  });
  t.after(() => stop(child));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => (await lines.next()).value;
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(await next());
  return { child, url, next };
}

export const rawRequest = ({ body, headers, path = '/hook' }, end = '\r\n') =>
  [
    `POST ${path} HTTP/1.1`,
    ...Object.entries(headers).map((header) => header.join(': ')),
    '',
    body,
  ].join(end);
