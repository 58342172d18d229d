import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SchemeDefinition } from '../../definition';
import { quoted } from '../../printable';
import { definitionOf, resolveScheme } from '../../schemes';
import { isSuccess } from '../../testing/conduct';
import { COMMON_HELP, EXIT, FLAG, Misuse, readArguments, TEXT, type ExitCode } from '../command';
import { readCount, readScheme, readSignedUrl } from '../inputs';
import { hasNoKey, NO_VERIFY_TOKEN, readSecrets, readVerifyToken } from '../keys';
import { print, printJson, printMarked, printNote, printWrapped } from '../output';
import { throwawayKey } from '../throwaway-key';
import { watch, type Verdict } from '../watch';

export const HELP = `Usage: hookvouch listen --scheme NAME [options]

Receives on 127.0.0.1, at any path, and prints each delivery's verdict until you stop it. It answers
the sender's handshakes; a token comes from HOOKVOUCH_VERIFY_TOKEN. If the sender's first request
brings the key, start with no key and with --show-body.

${COMMON_HELP}
  --port PORT         default: 8787; 0 takes a free one
  --url URL           for a sender that signs it: the address as it is registered (default: this one)
  --show-body         also print the bodies of handshakes and of genuine deliveries, which may hold
                      personal data or a key

Example: hookvouch listen --scheme NAME --port 3000`;

export async function run(args: string[]): Promise<ExitCode> {
  const { values } = readArguments(args, { port: TEXT, url: TEXT, 'show-body': FLAG }, 0);
  const scheme = readScheme(values.scheme);
  const definition = definitionOf(resolveScheme(scheme));
  const { handshakes = [] } = definition;
  const showsBodies = values['show-body'] === true;
  const awaitsKey = showsBodies && hasNoKey(values) && handshakes.some(({ unsigned }) => unsigned);
  const secrets = awaitsKey ? [unknownKey(definition)] : readSecrets(values);
  const verifyToken = readVerifyToken();

  const server = createServer();
  try {
    const address = await bind(server, readCount('--port', values.port) ?? 8787);
    const url = readSignedUrl(scheme, values.url ?? address);
    const options = { scheme, secrets, url, verifyToken, showsBodies };
    server.on('request', watch(options, values.json ? printJson : show));

    if (values.json) printJson({ listening: address });
    else print(`Listening on ${address}`);
    if (awaitsKey) printNote('There is no key, so every signed request will be refused.');
    if (url !== undefined && values.url === undefined)
      printNote(`Requests must be signed for exactly ${url}. Give any other address with --url.`);
    if (verifyToken === undefined && handshakes.some(({ token }) => token))
      printNote(NO_VERIFY_TOKEN);
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  } finally {
    server.close().closeAllConnections();
  }
  return EXIT.fine;
}

function unknownKey(definition: SchemeDefinition): string {
  const { secret, publicKey } = throwawayKey(definition);
  return publicKey ?? secret;
}

async function bind(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Misuse(`That port cannot be used (${code}). Choose another with --port.`);
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function show({ outcome, handshake, status, type, id, code, cause, message, body }: Verdict): void {
  const details = [
    status,
    type && `type ${quoted(type)}`,
    id && `id ${quoted(id)}`,
    code,
    cause && `cause: ${cause}`,
  ];
  printMarked(
    isSuccess(status) ? 'green' : 'red',
    (handshake ? 'handshake' : outcome).padEnd(9),
    details.filter(Boolean).join('  '),
  );
  if (message !== undefined) printWrapped(message, 10);
  if (body !== undefined) print(`          ${body}`);
}
