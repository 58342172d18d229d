// Picks from a request the few values that its scheme names.
import type { Failure } from './engine/verification';
import { fromJson, type SignedParts } from './engine/binding';
import { HeaderReader } from './headers';
import { readText, readUrlOption } from './options';
import { resolveScheme, type Scheme } from './schemes';
import type { RequestOptions, VerifyOptions } from './types';

export interface Request {
  scheme: Scheme;
  /** The values of its signed headers and then, if they were asked for, the id's and the type's. */
  headers: string[];
  /** The URL and the method, if those are signed. */
  target: [url: string, method: string] | undefined;
  /** Set if no scheme was named, and the headers choose none. */
  failure: Failure | undefined;
}

const TWO_SENDERS: Failure = {
  code: 'WEBHOOK_HEADERS_INVALID',
  message:
    'The request has the signature headers of both UTILIA and FullClass. Give each sender its own route, and set `scheme`.',
  status: 401,
};

const NO_SENDER: Failure = {
  code: 'WEBHOOK_SIGNATURE_MISSING',
  message:
    'The request has no x-utilia-signature or fullclass-signature header. For any other sender, set `scheme`; otherwise check that no proxy drops the header.',
  status: 401,
};

export function readRequest(
  scheme: Scheme,
  reader: HeaderReader,
  options: RequestOptions | undefined,
  withLabels: boolean,
): Request {
  return {
    scheme,
    headers: reader.read(scheme, withLabels ? scheme.labelHeaderCount : scheme.signedHeaderCount),
    target: scheme.signsUrl
      ? [readUrlOption(options?.url), readText('method', options?.method)]
      : undefined,
    failure: undefined,
  };
}

export function signedParts({ scheme, headers, target }: Request): SignedParts {
  const signed = headers.slice(0, scheme.signedHeaderCount);
  return target === undefined ? signed : signed.concat(target);
}

/** How many parts there are, if `headers` has them all. Passing a few one by one is faster than spreading. */
export function directParts({ scheme, target }: Request): number | undefined {
  return target === undefined ? scheme.signedHeaderCount : undefined;
}

let utilia: Scheme | undefined;
let fullclass: Scheme | undefined;

/**
 * With no scheme named, only these two may be chosen by the request. `github` signs the body alone,
 * so a captured UTILIA delivery could be shown to it as the body `T.body` and skip the clock.
 */
export function readAnyRequest(
  source: unknown,
  options: VerifyOptions | undefined,
  withLabels: boolean,
): Request {
  const reader = new HeaderReader(source);
  if (options?.scheme !== undefined)
    return readRequest(resolveScheme(options.scheme), reader, options, withLabels);
  utilia ??= resolveScheme('utilia');
  fullclass ??= resolveScheme('fullclass');
  const isFullclass = reader.hasSignatureOf(fullclass);
  if (isFullclass && !reader.hasSignatureOf(utilia))
    return readRequest(fullclass, reader, options, withLabels);
  const request = readRequest(utilia, reader, options, withLabels);
  request.failure = isFullclass ? TWO_SENDERS : hasSignature(request) ? undefined : NO_SENDER;
  return request;
}

/** From the values already read, because each look-up in a Worker's `Headers` is slow. */
function hasSignature({ scheme, headers }: Request): boolean {
  return headers.some((value, index) => index < scheme.signatureHeaderCount && value !== '');
}

/** A fault in the headers. It is reported before one of ours, so a stray request gets no 500. */
export function headerFailure(request: Request): Failure | undefined {
  if (request.failure !== undefined) return request.failure;
  const found = request.scheme.calls.checkHeaders(...signedParts(request));
  return found && fromJson(found);
}
