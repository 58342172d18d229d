// The one path from JavaScript values to Rust's verdict.
import { bodyFailure } from './body';
import { toError } from './errors';
import type { Check, Failure, Verdict } from './engine/types';
import { headerFailure, type Request } from './request';
import type { Scheme } from './schemes';
import { flattenSecrets } from './secrets';

/** The failure for a body that `toBytes` cannot read. */
export function notRaw(request: Request, body: unknown): Failure {
  return headerFailure(request) ?? bodyFailure(body);
}

export function judge(request: Request, bytes: Uint8Array, check: Check, now: number): Verdict {
  const { failure, signature, timestamp, signedId } = request;
  if (failure !== undefined) return failure;
  // Even an empty string costs a call into V8 to read.
  return signedId.length === 0
    ? check(bytes, now, signature, timestamp)
    : check(bytes, now, signature, timestamp, signedId);
}

/** A check that reads its secrets when it is called. */
export function checkWith(scheme: Scheme, secrets: unknown, toleranceSeconds: number): Check {
  return (bytes, now, signature, timestamp, id = '') => {
    // The usual case needs no array to build and spread.
    if (typeof secrets === 'string') {
      return scheme.native.verify(bytes, signature, timestamp, id, now, toleranceSeconds, secrets);
    }
    const flat = flattenSecrets(secrets);
    return Array.isArray(flat)
      ? scheme.native.verify(bytes, signature, timestamp, id, now, toleranceSeconds, ...flat)
      : (scheme.native.precheck(signature, timestamp, id) ?? flat);
  };
}

/** A check whose keys are ready. Throws if one is unusable. */
export function prepareCheck(scheme: Scheme, secrets: unknown, toleranceSeconds: number): Check {
  const flat = flattenSecrets(secrets);
  const prepared = Array.isArray(flat) ? scheme.native.prepare(toleranceSeconds, ...flat) : flat;
  if (typeof prepared !== 'function') throw toError(prepared, scheme);
  return prepared;
}
