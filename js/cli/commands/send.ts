import { fstatSync } from 'node:fs';
import { quoted } from '../../printable';
import { resolveScheme } from '../../schemes';
import { sign } from '../../sign';
import { DEFAULT_TIMEOUT_MS, isAccepted, readUrl, toTransport } from '../../testing/transport';
import { COMMON_HELP, EXIT, noAnswer, readArguments, type ExitCode } from '../command';
import { readBytes, readScheme, readSecrets } from '../inputs';
import { printJson, printMarked } from '../output';
import { sampleEvent } from '../sample';

export const HELP = `Usage: hookvouch send <url> --scheme NAME [options] [file]

Sends one signed delivery, and follows no redirect. The body is the file, or what is piped in, or
else a sample event. Exits with 1 unless the answer is 2xx.

${COMMON_HELP}
  --body FILE         the same as [file]; - is standard input
  --id ID             the id header (default: a new one)
  --type TYPE         the type header

Example: hookvouch send http://localhost:3000/webhooks/utilia --scheme utilia event.json`;

export async function run(args: string[]): Promise<ExitCode> {
  const text = { type: 'string' } as const;
  const { values, positionals } = readArguments(args, { body: text, id: text, type: text }, 2);
  const post = toTransport(readUrl(positionals[0]), DEFAULT_TIMEOUT_MS);
  const scheme = readScheme(values.scheme);
  const secrets = readSecrets(values);
  const path = values.body ?? positionals[1] ?? (isPiped() ? '-' : undefined);
  const sample = path === undefined ? sampleEvent(resolveScheme(scheme)) : undefined;
  const body = sample?.event ?? (await readBytes(path!, 'the body'));

  const { status, reply } = await post(
    sign(body, secrets, { scheme, id: values.id, type: values.type ?? sample?.type }),
  );
  if (status === undefined) throw noAnswer(reply);
  const ok = isAccepted({ status });
  if (values.json) printJson({ ok, status, reply });
  else
    printMarked(
      ok ? 'green' : 'red',
      ok ? 'accepted' : 'not accepted',
      `${status} ${reply.length > 200 ? quoted(reply) : reply}`,
    );
  return ok ? EXIT.fine : EXIT.failed;
}

function isPiped(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || input.isFile();
}
