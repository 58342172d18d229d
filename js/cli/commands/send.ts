import { fstatSync } from 'node:fs';
import type { SchemeDefinition } from '../../definition';
import { isObject } from '../../fields';
import { quoted } from '../../printable';
import type { Labels } from '../../engine/verification';
import { hasTimeInBody, withTime } from '../../testing/body';
import { isAccepted } from '../../testing/conduct';
import { Endpoint } from '../../testing/endpoint';
import { shakeHands } from '../../testing/handshake';
import type { Outgoing } from '../../testing/transport';
import type { TestHandshake } from '../../testing/types';
import {
  COMMON_HELP,
  EXIT,
  FLAG,
  Misuse,
  noAnswer,
  readArguments,
  TEXT,
  type ExitCode,
} from '../command';
import { DESTINATION_HELP, DESTINATION_OPTIONS, readDestination } from '../destination';
import { readBytes } from '../inputs';
import { bodyOf, headersOf, readShown, type ShownEvent } from '../kept-event';
import { NO_VERIFY_TOKEN, readSecrets, readVerifyToken } from '../keys';
import { printJson, printMarked, printWrapped } from '../output';
import { sampleEvent, toPayload, writePayload } from '../sample';
import { decodeText, parseJson } from '../text';
import { KEY_PAIR_ADVICE, usesKeyPair } from '../throwaway-key';

export const HELP = `Usage: hookvouch send <url> --scheme NAME [options] [file]

Sends one signed delivery, and follows no redirect. The body is the file, or what is piped in, or
else a sample event. If the sender keeps its time in the body, that is set to now. What
\`history show\` printed is sent as that event, signed anew. Exits with 1 unless the sender would
accept the answer.

${COMMON_HELP}
${DESTINATION_HELP}
  --body FILE         the same as [file]; - is standard input
  --id ID             the id header (default: a new one)
  --type TYPE         the type header
  --handshake         send the sender's handshakes instead; a token comes from HOOKVOUCH_VERIFY_TOKEN

Example: hookvouch send http://localhost:3000/webhooks --scheme NAME event.json`;

const OPTIONS = { ...DESTINATION_OPTIONS, body: TEXT, id: TEXT, type: TEXT, handshake: FLAG };

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, OPTIONS, 2);
  const path = values.body ?? positionals[1] ?? (isPiped() ? '-' : undefined);
  const file =
    path === undefined || values.handshake ? undefined : await readBytes(path, 'the body');
  // As after a `history show` that found nothing.
  if (file?.length === 0 && values.scheme === undefined)
    throw new Misuse('The body is empty. To send it all the same, name the sender with --scheme.');
  const shown = file && readShown(file);
  const endpoint = new Endpoint(
    readDestination(positionals[0], { scheme: shown?.scheme, ...values }),
  );
  const secrets = readSecrets(values);
  const answers = values.handshake
    ? await sendHandshakes(endpoint, secrets)
    : [
        await sendEvent(
          endpoint,
          shown
            ? signShown(endpoint, secrets, shown, values)
            : signBody(endpoint, secrets, file, values),
        ),
      ];

  for (const { accepted, status, reply, problem } of answers) {
    if (status === undefined) throw problem ? new Misuse(problem) : noAnswer(reply);
    if (values.json) printJson({ ok: accepted, status, reply, problem });
    else {
      const text = `${status} ${reply.length > 200 ? quoted(reply) : reply}`;
      printMarked(accepted ? 'green' : 'red', accepted ? 'accepted' : 'not accepted', text);
      if (problem !== undefined) printWrapped(problem, 2);
      else if (!accepted && usesKeyPair(endpoint.definition)) printWrapped(KEY_PAIR_ADVICE, 2);
    }
  }
  return answers.every(({ accepted }) => accepted) ? EXIT.fine : EXIT.failed;
}

function signBody(
  endpoint: Endpoint,
  secrets: string[],
  file: Buffer | undefined,
  { id, type }: Labels,
): Outgoing {
  const { definition } = endpoint;
  if (file !== undefined)
    return endpoint.sign(withTimeNow(definition, file), secrets, { id, type });
  const sample = sampleEvent(definition, { id, type });
  const body = writePayload(definition, toPayload(definition, [sample.event], Date.now()));
  return endpoint.sign(body, secrets, { id, type: type ?? sample.type });
}

function signShown(
  endpoint: Endpoint,
  secrets: string[],
  shown: ShownEvent,
  given: Labels,
): Outgoing {
  const { scheme, definition } = endpoint;
  const request = signBody(endpoint, secrets, bodyOf(shown, definition), {
    id: given.id ?? (scheme.idHeaders.length > 0 ? shown.id : undefined),
    type: given.type ?? (scheme.typeHeaders.length > 0 ? shown.type : undefined),
  });
  return { ...request, headers: { ...request.headers, ...headersOf(shown, scheme) } };
}

async function sendEvent(endpoint: Endpoint, request: Outgoing): Promise<TestHandshake> {
  const { definition } = endpoint;
  const attempt = await endpoint.deliver(request);
  const accepted = isAccepted(definition, attempt.status);
  const [typeHeader] = endpoint.scheme.typeHeaders;
  if (accepted || attempt.status === undefined || !typeHeader || typeHeader in request.headers)
    return { ...attempt, accepted };
  return {
    problem: `The request had no ${typeHeader} header. Give the event's type with --type.`,
    ...attempt,
    accepted,
  };
}

function withTimeNow(definition: SchemeDefinition, body: Buffer): object {
  if (!hasTimeInBody(definition)) return body;
  const event = parseJson(decodeText(body, 'The body'), 'The body');
  return isObject(event) ? withTime(definition, event, Date.now()) : body;
}

async function sendHandshakes(endpoint: Endpoint, secret: string[]): Promise<TestHandshake[]> {
  const { name, handshakes = [] } = endpoint.definition;
  const verifyToken = readVerifyToken();
  if (handshakes.length === 0) throw new Misuse(`${name} has no handshake.`);
  if (verifyToken === undefined && handshakes.some(({ token }) => token))
    throw new Misuse(NO_VERIFY_TOKEN);
  const credentials = { secret, verifyToken, now: Date.now() };
  return Promise.all(handshakes.map((handshake) => shakeHands(endpoint, handshake, credentials)));
}

function isPiped(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || input.isFile();
}
