import type * as Api from './api';
import { toBytes } from './body';
import { Delivery } from './delivery';
import { toError } from './errors';
import { explain } from './explain';
import { HeaderReader } from './headers';
import { parseEvent } from './json';
import type { Check } from './engine/types';
import { checkOptionNames, readNow, readTolerance, VERIFY_OPTIONS } from './options';
import { readAnyRequest, readRequest, type Request } from './request';
import { resolveScheme } from './schemes';
import { sign } from './sign';
import { checkWith, judge, notRaw, prepareCheck } from './verify';

/** What a call makes of a genuine delivery. */
type Finish<T> = (request: Request, bytes: Uint8Array, verdict: number, body: unknown) => T;

const toDelivery: Finish<Delivery> = (request, bytes, verdict) =>
  new Delivery(request, bytes, verdict);
const toEvent: Finish<object> = (request, bytes, _verdict, body) =>
  parseEvent(request.scheme, bytes, body);

function run<T>(request: Request, body: unknown, check: Check, now: number, finish: Finish<T>): T {
  const bytes = toBytes(body);
  if (bytes === undefined) throw toError(notRaw(request, body), request.scheme);
  const verdict = judge(request, bytes, check, now);
  if (typeof verdict !== 'number') throw toError(verdict, request.scheme);
  return finish(request, bytes, verdict, body);
}

function withSecrets<T>(finish: Finish<T>) {
  return (body: unknown, headers: unknown, secrets: unknown, options?: Api.VerifyOptions): T => {
    if (options !== undefined) checkOptionNames(options, VERIFY_OPTIONS);
    const request = readAnyRequest(options?.scheme, headers);
    const check = checkWith(request.scheme, secrets, readTolerance(options?.toleranceSeconds));
    return run(request, body, check, readNow(options?.now), finish);
  };
}

export const webhooks = {
  verify: withSecrets(toDelivery),
  parse: withSecrets(toEvent),
  sign,
  explain,
} as typeof Api.webhooks;

const CLOCK_OPTIONS = ['now'];

export function createVerifier<Event>(settings: Api.VerifierOptions): Api.Verifier<Event> {
  checkOptionNames(settings, ['scheme', 'secrets', 'toleranceSeconds']);
  const scheme = resolveScheme(settings.scheme);
  const check = prepareCheck(scheme, settings.secrets, readTolerance(settings.toleranceSeconds));
  const withKeys =
    <T>(finish: Finish<T>) =>
    (body: unknown, headers: unknown, options?: Api.ClockOptions): T => {
      if (options !== undefined) checkOptionNames(options, CLOCK_OPTIONS);
      const request = readRequest(scheme, new HeaderReader(headers));
      return run(request, body, check, readNow(options?.now), finish);
    };
  return { verify: withKeys(toDelivery), parse: withKeys(toEvent) } as Api.Verifier<Event>;
}
