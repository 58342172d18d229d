import type { Scheme } from '../../definition';
import { explain } from '../../explain';
import { resolveScheme } from '../../schemes';
import { toBodyBytes } from '../../sign';
import { withQuery } from '../../testing/address';
import type { Explanation } from '../../types';
import { readCapture } from '../capture';
import { COMMON_HELP, EXIT, FLAG, Misuse, readArguments, TEXT, type ExitCode } from '../command';
import { readBytes, readCount, readScheme, readSignedUrl, readTime } from '../inputs';
import { readSecrets } from '../keys';
import { printJson, printMarked, printWrapped } from '../output';

export const HELP = `Usage: hookvouch verify [options] <request>
       hookvouch verify [options] --headers FILE --body FILE

Says whether a saved delivery is genuine and, if not, which mistake is behind it. Headers may be a
raw HTTP request, "Name: value" lines or JSON. A raw request, or JSON with "headers" and "body",
brings its own body. For any file, - is standard input.
--scheme may be left out for the senders that webhooks.verify recognises by their headers.

${COMMON_HELP}
  --url URL           for a sender that signs it: the address as it is registered
  --method METHOD     default: the saved request's, or POST
  --now TIME          when the request arrived, in Unix or ISO 8601 time
  --tolerance SECONDS how far the signed time may be from that (default: the sender's)
  --ignore-clock      check the signature alone

Example: hookvouch verify --ignore-clock request.http`;

const OPTIONS = {
  headers: TEXT,
  body: TEXT,
  url: TEXT,
  method: TEXT,
  now: TEXT,
  tolerance: TEXT,
  'ignore-clock': FLAG,
} as const;

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, OPTIONS, 1);
  const path = values.headers ?? positionals[0];
  if (path === undefined)
    throw new Misuse('Give a saved request, or --headers and --body. See --help.');
  const scheme = values.scheme === undefined ? undefined : readScheme(values.scheme);
  const url = scheme && readSignedUrl(scheme, values.url);
  const options = {
    scheme,
    now: readTime(values.now),
    toleranceSeconds: values['ignore-clock']
      ? Number.MAX_VALUE
      : readCount('--tolerance', values.tolerance),
  };
  const secrets = readSecrets(values);
  const capture = readCapture(await readBytes(path, 'the request'), signatureHeaders(scheme));
  const bodyPath = values.body ?? (values.headers === undefined ? undefined : positionals[0]);
  const body = bodyPath === undefined ? capture.body : await readBytes(bodyPath, 'the body');
  if (body === undefined) throw new Misuse('The saved request has no body. Give that with --body.');

  const explanation = explain(toBodyBytes(body), capture.headers, secrets, {
    ...options,
    ...(url && {
      url: withQuery(url, capture.query ?? ''),
      method: (values.method ?? capture.method)?.trim().toUpperCase(),
    }),
  });
  if (values.json) printJson(explanation);
  else show(explanation);
  if (explanation.ok) return EXIT.fine;
  return explanation.code === 'WEBHOOK_SECRET_INVALID' && !explanation.cause
    ? EXIT.misuse
    : EXIT.failed;
}

function signatureHeaders(option: Scheme | undefined): string[] {
  if (option === undefined) return [];
  const { headers, signatureHeaderCount } = resolveScheme(option);
  return headers.slice(0, signatureHeaderCount);
}

function show({ ok, code, cause, message }: Explanation): void {
  if (ok) return printMarked('green', 'ok', message);
  printMarked('red', 'failed', cause === undefined ? `${code}` : `${code}, cause: ${cause}`);
  printWrapped(message, 2);
  if (code === 'WEBHOOK_TIMESTAMP_EXPIRED')
    printWrapped('Here, that is --now. To check the signature alone, add --ignore-clock.', 2);
}
