// Picks from a request the few headers that its scheme names.
import { HeaderReader } from './headers';
import type { Failure } from './engine/types';
import { resolveScheme, type Scheme } from './schemes';

/** Each header is as `HeaderReader.read` gives it. */
export interface Request {
  scheme: Scheme;
  signature: string;
  timestamp: string;
  /** `id`, if the signature covers it. */
  signedId: string;
  id: string;
  type: string;
  /** Set when the headers cannot go to Rust at all. */
  failure: Failure | undefined;
}

const OVERSIZE: Failure = {
  code: 'WEBHOOK_HEADERS_INVALID',
  message: 'A header is longer than 8 KiB, which no sender writes. Check that no proxy adds to it.',
};

const TWO_SENDERS: Failure = {
  code: 'WEBHOOK_HEADERS_INVALID',
  message:
    'The request has the signature headers of both UTILIA and FullClass. Give each sender its own route, and set `scheme`.',
};

const NO_SENDER: Failure = {
  code: 'WEBHOOK_SIGNATURE_MISSING',
  message:
    'The request has no x-utilia-signature or fullclass-signature header. For any other sender, set `scheme`; otherwise check that no proxy drops the header.',
};

export function readRequest(
  scheme: Scheme,
  headers: HeaderReader,
  signature: string = headers.read(scheme.signature.headers),
): Request {
  if (signature === '') headers.checkAreHeaders();
  const id = scheme.id === null ? '' : headers.read(scheme.id.headers);
  return {
    scheme,
    signature,
    timestamp: scheme.timestamp === null ? '' : headers.read(scheme.timestamp.headers),
    signedId: scheme.signsIdHeader ? id : '',
    id,
    type: scheme.type === null ? '' : headers.read(scheme.type.headers),
    failure: headers.sawOversize && signature !== '' ? OVERSIZE : undefined,
  };
}

let utilia: Scheme | undefined;
let fullclass: Scheme | undefined;

/**
 * With no scheme named, only these two may be chosen by the request. `github` signs the body alone,
 * so a captured UTILIA delivery could be shown to it as the body `T.body` and skip the clock.
 */
export function readAnyRequest(schemeOption: unknown, source: unknown): Request {
  const headers = new HeaderReader(source);
  if (schemeOption !== undefined) return readRequest(resolveScheme(schemeOption), headers);

  const ofUtilia = headers.read((utilia ??= resolveScheme('utilia')).signature.headers);
  const ofFullclass = headers.read((fullclass ??= resolveScheme('fullclass')).signature.headers);
  if (ofFullclass !== '' && ofUtilia === '') return readRequest(fullclass, headers, ofFullclass);
  const request = readRequest(utilia, headers, ofUtilia);
  if (ofFullclass !== '') request.failure = TWO_SENDERS;
  else if (ofUtilia === '') request.failure = NO_SENDER;
  return request;
}

/** A fault in the headers. It is reported before one of ours, so a stray request gets no 500. */
export function headerFailure(request: Request): Failure | undefined {
  const { scheme, signature, timestamp, signedId } = request;
  return request.failure ?? scheme.native.precheck(signature, timestamp, signedId);
}
