import { sign } from '../../sign';
import { readUrl } from '../../testing/transport';
import { COMMON_HELP, EXIT, readArguments, type ExitCode } from '../command';
import { readBytes, readScheme, readSecrets, readTime } from '../inputs';
import { print, printJson } from '../output';
import { curlLine } from '../shell';

export const HELP = `Usage: hookvouch sign --scheme NAME [options] [file]

Prints the headers that the sender would put on this body. With no file, reads standard input.

${COMMON_HELP}
  --body FILE         the same as [file]
  --curl URL          print a command that sends the request there
  --id ID             the id header (default: a new one)
  --type TYPE         the type header
  --now TIME          sign at this Unix or ISO 8601 time

Example: hookvouch sign --scheme utilia event.json --curl http://localhost:3000/webhooks/utilia`;

export async function run(args: string[]): Promise<ExitCode> {
  const text = { type: 'string' } as const;
  const { values, positionals } = readArguments(
    args,
    { body: text, curl: text, id: text, type: text, now: text },
    1,
  );
  const options = {
    scheme: readScheme(values.scheme),
    id: values.id,
    type: values.type,
    now: readTime(values.now),
  };
  const secrets = readSecrets(values);
  const url = values.curl === undefined ? undefined : readUrl(values.curl);
  const request = sign(
    await readBytes(values.body ?? positionals[0] ?? '-', 'the body'),
    secrets,
    options,
  );

  const curl = url && curlLine(url, request);
  if (values.json) printJson({ headers: request.headers, curl });
  else if (curl) print(curl);
  else for (const [name, value] of Object.entries(request.headers)) print(`${name}: ${value}`);
  return EXIT.fine;
}
