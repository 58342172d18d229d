// The sender's side of a handshake: it makes the request that a definition describes, and judges the answer.
import type { HandshakeDefinition, ReplyValue, RequestPart, SchemeDefinition } from '../definition';
import { setField, type Fields } from '../fields';
import { defineScheme } from '../schemes';
import { sign, toBodyBytes } from '../sign';
import { queryOf, withQuery } from './address';
import { toForm, withTime } from './body';
import { isAccepted, isSuccess } from './conduct';
import type { Endpoint } from './endpoint';
import type { Outgoing } from './transport';
import type { TestAttempt, TestHandshake } from './types';

export interface Credentials {
  secret: unknown;
  verifyToken: string | undefined;
  now: number;
}

type Value = string | number | boolean;

export async function shakeHands(
  endpoint: Endpoint,
  handshake: HandshakeDefinition,
  credentials: Credentials,
): Promise<TestHandshake> {
  if (handshake.token !== undefined && !credentials.verifyToken?.trim()) {
    throw new TypeError(
      `The handshake of ${endpoint.scheme.name} brings a token. Give the test sender the same \`verifyToken\` as the receiver.`,
    );
  }
  const parts = chooseParts(handshake, credentials.verifyToken?.trim());
  const attempt = await endpoint.request(toRequest(endpoint, handshake, parts, credentials));
  if (!isSuccess(attempt.status)) return { ...attempt, accepted: false };

  const expect = (value: ReplyValue): Value => {
    if ('value' in value) return value.value;
    if (!('hmacOf' in value)) return parts.get(nameOf(value))!;
    return hmac(endpoint.definition, credentials.secret, parts.get(nameOf(value.hmacOf))!, value);
  };
  const problem = findProblem(endpoint.definition, handshake, attempt, expect);
  return problem === undefined
    ? { ...attempt, accepted: true }
    : { ...attempt, accepted: false, problem };
}

type Place = 'field' | 'form' | 'header' | 'query';
const PLACES: Place[] = ['field', 'form', 'header', 'query'];

/** Such as `query hub.mode`. */
function nameOf(part: RequestPart): string {
  const place = PLACES.find((known) => known in part)!;
  return `${place} ${(part as Record<Place, string>)[place]}`;
}

/** A value for each part that the handshake names. */
function chooseParts(
  { when, token, reply = {} }: HandshakeDefinition,
  verifyToken: string | undefined,
): Map<string, Value> {
  // Digits, because some senders' challenges are numbers, and receivers read them so.
  const challenge = (): string => `1${crypto.getRandomValues(new Uint32Array(1))[0]! % 1e8}`;
  const parts = new Map<string, Value>();
  for (const value of [
    reply.text ?? [],
    Object.values({ ...reply.headers, ...reply.json }),
  ].flat()) {
    if (!('value' in value))
      parts.set(nameOf('hmacOf' in value ? value.hmacOf : value), challenge());
  }
  for (const condition of when) parts.set(nameOf(condition), condition.equals ?? challenge());
  if (token !== undefined) parts.set(nameOf(token), verifyToken!);
  return parts;
}

function toRequest(
  endpoint: Endpoint,
  { method: givenMethod, unsigned }: HandshakeDefinition,
  parts: Map<string, Value>,
  { secret, now }: Credentials,
): Outgoing {
  const at = (place: Place): [string, Value][] =>
    [...parts].flatMap(([name, value]) =>
      name.startsWith(`${place} `) ? [[name.slice(place.length + 1), value]] : [],
    );
  const method = givenMethod ?? 'POST';
  const isForm = at('form').length > 0;
  const event: Fields = {};
  for (const [path, value] of at('field')) setField(event, path, value);
  const body =
    method !== 'POST'
      ? ''
      : isForm
        ? toForm({ ...event, ...Object.fromEntries(at('form')) })
        : JSON.stringify(withTime(endpoint.definition, event, now));
  const query = [queryOf(endpoint.address).slice(1), toForm(Object.fromEntries(at('query')))]
    .filter(Boolean)
    .join('&');
  const url = withQuery(endpoint.address, query && `?${query}`);

  const request: Outgoing = unsigned
    ? { method, query: queryOf(url), headers: {}, body: toBodyBytes(body) }
    : endpoint.sign(body, secret, { now, method, url });
  if (method === 'POST')
    request.headers['content-type'] = `application/${isForm ? 'x-www-form-urlencoded' : 'json'}`;
  for (const [name, value] of at('header')) request.headers[name.toLowerCase()] = String(value);
  return request;
}

/** A scheme that signs the body alone is a plain HMAC, under a key that is read as the sender reads it. */
function hmac(
  { algorithm, key, keyPrefixes, textKeyPrefix }: SchemeDefinition,
  secret: unknown,
  text: Value,
  { encoding, prefix = '', keyLabel }: Extract<ReplyValue, { hmacOf: unknown }>,
): string {
  const digest = (message: string, under: unknown, changes: Partial<SchemeDefinition>): string => {
    const signature = { headers: ['digest'], encoding };
    const plain = { name: 'hmac', signed: '{body}', algorithm, signature, ...changes };
    return sign(message, under, { scheme: defineScheme(plain) }).headers.digest!;
  };
  const asSender = { key, keyPrefixes, textKeyPrefix };
  if (keyLabel === undefined) return prefix + digest(String(text), secret, asSender);
  const signature = { headers: ['digest'], encoding: 'hex' } as const;
  const derived = digest(keyLabel, secret, { ...asSender, signature });
  return prefix + digest(String(text), derived, { key: 'hex' });
}

function findProblem(
  definition: SchemeDefinition,
  { reply: { status, text, json = {}, headers = {} } = {} }: HandshakeDefinition,
  answer: TestAttempt,
  expect: (value: ReplyValue) => Value,
): string | undefined {
  if (status === undefined ? !isAccepted(definition, answer.status) : answer.status !== status)
    return `Answer the handshake with the status ${status ?? definition.reply!.status}.`;
  if (text !== undefined && answer.reply !== String(expect(text)))
    return `The whole body of the answer must be ${describe(text)}, as plain text.`;
  for (const [name, value] of Object.entries(json)) {
    if (readJson(answer.reply)?.[name] !== expect(value))
      return `The answer must be JSON whose "${name}" is ${describe(value)}.`;
  }
  for (const [name, value] of Object.entries(headers)) {
    // A server may add a parameter, such as a charset.
    const [given, wanted] = [answer.replyHeaders[name.toLowerCase()], expect(value)].map(
      (whole) => String(whole).split(';')[0],
    );
    if (given !== wanted) return `The answer's ${name} header must be ${describe(value)}.`;
  }
  return undefined;
}

function describe(value: ReplyValue): string {
  if ('value' in value) return JSON.stringify(value.value);
  return 'hmacOf' in value
    ? `the ${value.encoding} HMAC of ${describe(value.hmacOf)}`
    : `the request's ${nameOf(value)}`;
}

function readJson(text: string): Fields | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
