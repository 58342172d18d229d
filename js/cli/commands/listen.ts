import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type * as Api from '../../api';
import { ignore } from '../../deadline';
import { explain } from '../../explain';
import { quoted } from '../../printable';
import { nodeListener } from '../../adapters/node';
import { createPipeline } from '../../receiver/pipeline';
import { readSettings } from '../../receiver/settings';
import { COMMON_HELP, EXIT, Misuse, readArguments, type ExitCode } from '../command';
import { readCount, readScheme, readSecrets } from '../inputs';
import { print, printJson, printMarked, printWrapped } from '../output';

export const HELP = `Usage: hookvouch listen --scheme NAME [options]

Receives on 127.0.0.1, at any path, and prints each delivery's verdict until you stop it.

${COMMON_HELP}
  --port PORT         default: 8787; 0 takes a free one
  --show-body         also print each genuine body, which may hold personal data

Example: hookvouch listen --scheme utilia --port 3000`;

type Verdict = Api.OutcomeReport & { cause?: Api.ExplanationCause; body?: string };

export async function run(args: string[]): Promise<ExitCode> {
  const { values } = readArguments(
    args,
    { port: { type: 'string' }, 'show-body': { type: 'boolean' } },
    0,
  );
  const scheme = readScheme(values.scheme);
  const secrets = readSecrets(values);

  const receive = createPipeline(
    readSettings({ scheme, secrets, otherwise: ignore }),
    (report, upload) => {
      const verdict: Verdict = { ...report };
      if (upload !== undefined && report.secretIndex === undefined) {
        const { cause, message } = explain(upload.body, upload.headers, secrets, { scheme });
        if (cause !== undefined) Object.assign(verdict, { cause, message });
      } else if (upload !== undefined && values['show-body']) {
        verdict.body = new TextDecoder().decode(upload.body as Uint8Array);
      }
      (values.json ? printJson : show)(verdict);
    },
  );

  const server = createServer(nodeListener(receive));
  await once(
    server.listen(readCount('--port', values.port) ?? 8787, '127.0.0.1'),
    'listening',
  ).catch((error) => {
    throw new Misuse(`That port cannot be used (${error.code}). Choose another with --port.`);
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  if (values.json) printJson({ listening: url });
  else print(`Listening on ${url}`);

  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  server.close().closeAllConnections();
  return EXIT.fine;
}

function show({ outcome, status, type, id, code, cause, message, body }: Verdict): void {
  const details = [
    status,
    type && `type ${quoted(type)}`,
    id && `id ${quoted(id)}`,
    code,
    cause && `cause: ${cause}`,
  ];
  printMarked(
    status === 200 ? 'green' : 'red',
    outcome.padEnd(9),
    details.filter(Boolean).join('  '),
  );
  if (message !== undefined) printWrapped(message, 10);
  if (body !== undefined) print(`          ${body}`);
}
