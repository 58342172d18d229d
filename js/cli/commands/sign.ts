import { queryOf, readUrl, withQuery } from '../../testing/address';
import { Endpoint } from '../../testing/endpoint';
import { COMMON_HELP, EXIT, readArguments, TEXT, type ExitCode } from '../command';
import { readBytes, readScheme, readSignedUrl, readTime } from '../inputs';
import { readSecrets } from '../keys';
import { print, printJson, printNote } from '../output';
import { curlLine } from '../shell';

export const HELP = `Usage: hookvouch sign --scheme NAME [options] [file]

Prints the headers that the sender would put on this body. With no file, reads standard input.
For a sender that uses a key pair, the key is the private one.

${COMMON_HELP}
  --body FILE         the same as [file]
  --curl URL          print a command that sends the request there
  --url URL           for a sender that signs it: the address as it is registered (default: --curl)
  --method METHOD     default: POST
  --id ID             the id header (default: a new one)
  --type TYPE         the type header
  --now TIME          sign at this Unix or ISO 8601 time

Example: hookvouch sign --scheme NAME event.json --curl http://localhost:3000/webhooks`;

const OPTIONS = {
  body: TEXT,
  curl: TEXT,
  url: TEXT,
  method: TEXT,
  id: TEXT,
  type: TEXT,
  now: TEXT,
};

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, OPTIONS, 1);
  const scheme = readScheme(values.scheme);
  const signing = {
    id: values.id,
    type: values.type,
    now: readTime(values.now),
    method: values.method?.trim().toUpperCase(),
  };
  const secrets = readSecrets(values);
  const destination = values.curl === undefined ? undefined : readUrl(values.curl);
  const url = readSignedUrl(scheme, values.url ?? values.curl);
  const endpoint = new Endpoint({ scheme, url, to: destination ?? url ?? 'http://localhost' });
  const body = await readBytes(values.body ?? positionals[0] ?? '-', 'the body');
  const request = endpoint.sign(body, secrets, signing);

  const curl = destination && curlLine(destination, request);
  const signedUrl = url && withQuery(url, request.query);
  if (values.json) printJson({ headers: request.headers, url: signedUrl, curl });
  else if (curl) print(curl);
  else {
    for (const [name, value] of Object.entries(request.headers)) print(`${name}: ${value}`);
    // Not on standard output, which may be saved as the headers.
    if (url && request.query !== queryOf(url)) printNote(`Send it to ${signedUrl}`);
  }
  return EXIT.fine;
}
