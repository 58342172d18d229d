// The front door: from JavaScript's values to Rust's verdict.
import { bodyFailure, toBytes } from './body';
import { encodeText } from './bytes';
import { verifiedDelivery } from './delivery';
import { fromJson, type Check, type Verdict } from './engine/binding';
import { toError } from './errors';
import { explain } from './explain';
import { HeaderReader } from './headers';
import { parseEvent } from './json';
import { checkOptionNames, readNow, readTolerance, VERIFY_OPTIONS } from './options';
import {
  directParts,
  headerFailure,
  readAnyRequest,
  readRequest,
  signedParts,
  type Request,
} from './request';
import { resolveScheme } from './schemes';
import { flattenSecrets, requireSecrets } from './secrets';
import { sign } from './sign';
import type {
  Delivery,
  RequestOptions,
  Verifier,
  VerifierOptions,
  VerifyOptions,
  WebhookEvent,
  Webhooks,
} from './types';
import type { AnyUtiliaEvent } from './utilia/types';

const REQUEST_OPTIONS = ['now', 'url', 'method'];

/** What a call makes of a genuine delivery. */
type Finish<T> = (request: Request, bytes: Uint8Array, verdict: number, body: unknown) => T;

interface Call<T> {
  finish: Finish<T>;
  /** Whether `finish` needs the headers of the id and the type. */
  withLabels: boolean;
}

const VERIFY: Call<Delivery> = { finish: verifiedDelivery, withLabels: true };
const PARSE: Call<object> = {
  finish: (request, bytes, _verdict, body) => parseEvent(request.scheme, bytes, body),
  withLabels: false,
};

/** A signed GET has no body, and its query's fields are the event. */
function finishWith<T>(
  finish: Finish<T>,
  request: Request,
  bytes: Uint8Array,
  verdict: number,
  body: unknown,
): T {
  const query =
    request.target && bytes.length === 0 && request.scheme.calls.queryEvent(...request.target);
  return query
    ? finish(request, encodeText(query), verdict, query)
    : finish(request, bytes, verdict, body);
}

function requireBytes(request: Request, body: unknown): Uint8Array {
  const bytes = toBytes(body);
  if (bytes !== undefined && request.failure === undefined) return bytes;
  throw toError(headerFailure(request) ?? bodyFailure(body));
}

function requireGenuine(verdict: Verdict): number {
  if (typeof verdict !== 'number') throw toError(fromJson(verdict));
  return verdict;
}

function judge(
  request: Request,
  bytes: Uint8Array,
  now: number,
  tolerance: number,
  secrets: unknown,
): Verdict {
  const { verify } = request.scheme.calls;
  const { headers } = request;
  if (typeof secrets === 'string') {
    const count = directParts(request);
    if (count === 1) return verify(bytes, now, tolerance, headers[0], secrets);
    if (count === 2) return verify(bytes, now, tolerance, headers[0], headers[1], secrets);
    if (count === 3)
      return verify(bytes, now, tolerance, headers[0], headers[1], headers[2], secrets);
  }
  const flat = flattenSecrets(secrets);
  if (!Array.isArray(flat)) throw toError(headerFailure(request) ?? flat);
  return verify(bytes, now, tolerance, ...signedParts(request), ...flat);
}

function judgePrepared(request: Request, bytes: Uint8Array, now: number, check: Check): Verdict {
  const { headers } = request;
  const count = directParts(request);
  if (count === 1) return check(bytes, now, headers[0]!);
  if (count === 2) return check(bytes, now, headers[0]!, headers[1]!);
  if (count === 3) return check(bytes, now, headers[0]!, headers[1]!, headers[2]!);
  return check(bytes, now, ...signedParts(request));
}

function withSecrets<T>({ finish, withLabels }: Call<T>) {
  return (body: unknown, headers: unknown, secrets: unknown, options?: VerifyOptions): T => {
    if (options !== undefined) checkOptionNames(options, VERIFY_OPTIONS);
    const request = readAnyRequest(headers, options, withLabels);
    const tolerance = readTolerance(options?.toleranceSeconds, request.scheme);
    const now = readNow(options?.now);
    const bytes = requireBytes(request, body);
    const verdict = requireGenuine(judge(request, bytes, now, tolerance, secrets));
    return finishWith(finish, request, bytes, verdict, body);
  };
}

/** All calls are synchronous, and work detached from this object. */
export const webhooks: Webhooks = {
  verify: withSecrets(VERIFY) as Webhooks['verify'],
  parse: withSecrets(PARSE) as Webhooks['parse'],
  sign,
  explain,
};

/**
 * Checks and prepares the keys once, so that a bad one fails at start-up.
 * Their `validUntil` is still checked on every call.
 */
export function createVerifier<Event = AnyUtiliaEvent>(
  options: VerifierOptions & { scheme: 'utilia' },
): Verifier<Event>;
export function createVerifier<Event = WebhookEvent>(options: VerifierOptions): Verifier<Event>;
export function createVerifier(settings: VerifierOptions): Verifier {
  checkOptionNames(settings, ['scheme', 'secrets', 'toleranceSeconds']);
  const scheme = resolveScheme(settings.scheme);
  const tolerance = readTolerance(settings.toleranceSeconds, scheme);
  const prepared = scheme.calls.prepare(tolerance, ...requireSecrets(settings.secrets));
  if (typeof prepared === 'string') throw toError(fromJson(prepared));
  const check = prepared.verify;
  const withKeys =
    <T>({ finish, withLabels }: Call<T>) =>
    (body: unknown, headers: unknown, options?: RequestOptions): T => {
      if (options !== undefined) checkOptionNames(options, REQUEST_OPTIONS);
      const request = readRequest(scheme, new HeaderReader(headers), options, withLabels);
      const now = readNow(options?.now);
      const bytes = requireBytes(request, body);
      const verdict = requireGenuine(judgePrepared(request, bytes, now, check));
      return finishWith(finish, request, bytes, verdict, body);
    };
  return { verify: withKeys(VERIFY), parse: withKeys(PARSE) } as Verifier;
}
