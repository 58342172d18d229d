import type { Explanation } from '../../api';
import { explain } from '../../explain';
import { toBodyBytes } from '../../sign';
import { readCapture } from '../capture';
import { COMMON_HELP, EXIT, Misuse, readArguments, type ExitCode } from '../command';
import { readBytes, readCount, readScheme, readSecrets, readTime } from '../inputs';
import { printJson, printMarked, printWrapped } from '../output';

export const HELP = `Usage: hookvouch verify [options] <request>
       hookvouch verify [options] --headers FILE --body FILE

Says whether a saved delivery is genuine and, if not, which mistake is behind it. Headers may be a
raw HTTP request, "Name: value" lines or JSON. A raw request, or JSON with "headers" and "body",
brings its own body. For any file, - is standard input. UTILIA and FullClass need no --scheme.

${COMMON_HELP}
  --now TIME          when the request arrived, in Unix or ISO 8601 time
  --tolerance SECONDS how far the signed time may be from that (default: 300)
  --ignore-clock      check the signature alone

Example: hookvouch verify --ignore-clock request.http`;

const OPTIONS = {
  headers: { type: 'string' },
  body: { type: 'string' },
  now: { type: 'string' },
  tolerance: { type: 'string' },
  'ignore-clock': { type: 'boolean' },
} as const;

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, OPTIONS, 1);
  const path = values.headers ?? positionals[0];
  if (path === undefined)
    throw new Misuse('Give a saved request, or --headers and --body. See --help.');
  const options = {
    scheme: values.scheme === undefined ? undefined : readScheme(values.scheme),
    now: readTime(values.now),
    toleranceSeconds: values['ignore-clock']
      ? Number.MAX_VALUE
      : readCount('--tolerance', values.tolerance),
  };
  const secrets = readSecrets(values);
  const capture = readCapture(await readBytes(path, 'the request'));
  const bodyPath = values.body ?? (values.headers === undefined ? undefined : positionals[0]);
  const body = bodyPath === undefined ? capture.body : await readBytes(bodyPath, 'the body');
  if (body === undefined) throw new Misuse('The saved request has no body. Give that with --body.');

  const explanation = explain(toBodyBytes(body), capture.headers, secrets, options);
  if (values.json) printJson(explanation);
  else show(explanation);
  if (explanation.ok) return EXIT.fine;
  return explanation.code === 'WEBHOOK_SECRET_INVALID' && !explanation.cause
    ? EXIT.misuse
    : EXIT.failed;
}

function show({ ok, code, cause, message }: Explanation): void {
  if (ok) return printMarked('green', 'ok', message);
  printMarked('red', 'failed', cause === undefined ? `${code}` : `${code}, cause: ${cause}`);
  printWrapped(message, 2);
  if (code === 'WEBHOOK_TIMESTAMP_EXPIRED')
    printWrapped('Here, that is --now. To check the signature alone, add --ignore-clock.', 2);
}
