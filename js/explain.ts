import { bodyFailure, toBytes } from './body';
import type { Failure } from './engine/verification';
import { fromJson } from './engine/binding';
import { HeaderReader } from './headers';
import {
  checkOptionNames,
  readNow,
  readText,
  readTolerance,
  readUrlOption,
  VERIFY_OPTIONS,
} from './options';
import { headerFailure, readAnyRequest } from './request';
import { flattenSecrets } from './secrets';
import type { Explanation, VerifyOptions } from './types';

export function explain(
  body: unknown,
  headers: unknown,
  secrets: unknown,
  options: VerifyOptions = {},
): Explanation {
  checkOptionNames(options, VERIFY_OPTIONS);
  const request = readAnyRequest(headers, options, false);
  const { scheme, failure } = request;
  const clock = [readNow(options.now), readTolerance(options.toleranceSeconds, scheme)] as const;
  const bytes = toBytes(body);
  if (bytes === undefined) return failed(headerFailure(request) ?? bodyFailure(body));
  const flat = flattenSecrets(secrets);
  if (!Array.isArray(flat)) return failed(headerFailure(request) ?? flat);

  // Every header goes, so that other schemes can be tried. The scheme's own come first, because
  // headers that have only `get` cannot be listed.
  const own = scheme.headers
    .slice(0, scheme.signedHeaderCount)
    .map((name, index) => [name, request.headers[index]!]);
  const all = [...own, ...Object.entries(new HeaderReader(headers).toRecord())];
  const json = JSON.stringify(all.map((header) => header.map((text) => text.toWellFormed())));
  const target = [readUrlOption(options.url), readText('method', options.method)] as const;
  const found = fromJson(scheme.calls.explain(bytes, ...clock, ...target, json, ...flat));
  if (failure === undefined) return found;
  return found.cause === 'wrong-scheme' ? { ...found, code: failure.code } : failed(failure);
}

function failed({ code, message }: Failure): Explanation {
  return { ok: false, code, message };
}
