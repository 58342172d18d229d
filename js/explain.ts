import type * as Api from './api';
import { toBytes } from './body';
import { HeaderReader } from './headers';
import type { Failure, SignedHeaders } from './engine/types';
import { checkOptionNames, readNow, readTolerance, VERIFY_OPTIONS } from './options';
import { headerFailure, readAnyRequest, readRequest, type Request } from './request';
import { builtInSchemes } from './schemes';
import { flattenSecrets } from './secrets';
import { notRaw } from './verify';

export function explain(
  body: unknown,
  headers: unknown,
  secrets: unknown,
  options: Api.VerifyOptions = {},
): Api.Explanation {
  checkOptionNames(options, VERIFY_OPTIONS);
  const clock = [readNow(options.now), readTolerance(options.toleranceSeconds)] as const;
  const request = readAnyRequest(options.scheme, headers);
  const bytes = toBytes(body);
  if (bytes === undefined) return failed(notRaw(request, body));
  const flat = flattenSecrets(secrets);
  if (!Array.isArray(flat)) return failed(headerFailure(request) ?? flat);

  const others = builtInSchemes().flatMap((scheme) =>
    signedHeaders(readRequest(scheme, new HeaderReader(headers))),
  );
  const found = request.scheme.native.explain(
    bytes,
    ...signedHeaders(request),
    ...clock,
    ...others,
    ...flat,
  );
  if (request.failure === undefined) return found;
  return found.cause === undefined
    ? failed(request.failure)
    : { ...found, code: request.failure.code };
}

/** Headers that `verify` would not pass to Rust are left out here too. */
function signedHeaders({ signature, timestamp, signedId, failure }: Request): SignedHeaders {
  return failure === undefined ? [signature, timestamp, signedId] : ['', '', ''];
}

function failed({ code, message }: Failure): Api.Explanation {
  return { ok: false, code, message };
}
