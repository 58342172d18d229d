// Picks from a request the few values that its scheme names.
import type { Failure } from './engine/answers';
import { fromJson, type SignedParts } from './engine/binding';
import { HeaderReader } from './headers';
import { readText, readUrlOption } from './options';
import { resolveScheme, type Scheme } from './schemes';
import type { RequestOptions, VerifyOptions } from './types';

export interface Request {
  scheme: Scheme;
  signed: SignedParts;
  /** The id and type headers that are not signed. */
  labels: string[];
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

export function readRequest(scheme: Scheme, source: unknown, options?: RequestOptions): Request {
  const headers = new HeaderReader(source);
  const signed: SignedParts = [];
  if (!headers.readSignatures(scheme, signed)) headers.checkAreHeaders();
  const request = readRest(scheme, headers, signed);
  if (scheme.signsUrl)
    signed.push(readUrlOption(options?.url), readText('method', options?.method));
  return request;
}

function readRest(scheme: Scheme, headers: HeaderReader, signed: SignedParts): Request {
  const { signatureHeaderCount, signedHeaderCount, labelHeaderCount } = scheme;
  const labels: string[] = [];
  headers.readRange(scheme, signatureHeaderCount, signedHeaderCount, signed);
  headers.readRange(scheme, signedHeaderCount, labelHeaderCount, labels);
  return { scheme, signed, labels, failure: undefined };
}

let utilia: Scheme | undefined;
let fullclass: Scheme | undefined;

/**
 * With no scheme named, only these two may be chosen by the request. `github` signs the body alone,
 * so a captured UTILIA delivery could be shown to it as the body `T.body` and skip the clock.
 */
export function readAnyRequest(source: unknown, options?: VerifyOptions): Request {
  if (options?.scheme !== undefined)
    return readRequest(resolveScheme(options.scheme), source, options);
  const headers = new HeaderReader(source);
  const ofUtilia: SignedParts = [];
  const ofFullclass: SignedParts = [];
  const isUtilia = headers.readSignatures((utilia ??= resolveScheme('utilia')), ofUtilia);
  const isFullclass = headers.readSignatures(
    (fullclass ??= resolveScheme('fullclass')),
    ofFullclass,
  );
  if (isFullclass && !isUtilia) return readRest(fullclass, headers, ofFullclass);
  const request = readRest(utilia, headers, ofUtilia);
  if (isFullclass) request.failure = TWO_SENDERS;
  else if (!isUtilia) request.failure = NO_SENDER;
  if (!isFullclass && !isUtilia) headers.checkAreHeaders();
  return request;
}

/** A fault in the headers. It is reported before one of ours, so a stray request gets no 500. */
export function headerFailure({ scheme, signed, failure }: Request): Failure | undefined {
  if (failure !== undefined) return failure;
  const found = scheme.calls.checkHeaders(...signed);
  return found && fromJson(found);
}
