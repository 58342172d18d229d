import type * as Api from './api';
import { asBuffer, toBytes } from './body';
import { toError } from './errors';
import { native } from './engine/load';
import { checkOptionNames, readNow } from './options';
import { resolveScheme } from './schemes';
import { flattenSecrets } from './secrets';

const SIGN_OPTIONS = ['scheme', 'now', 'id', 'type'];

export type Signer = 'sign' | 'signBodyOnly' | 'signUnchecked';

export function sign(body: unknown, secrets: unknown, options: Api.SignOptions): Api.SignedRequest {
  return signWith('sign', body, secrets, options);
}

export function signWith(
  signer: Signer,
  body: unknown,
  secrets: unknown,
  options: Api.SignOptions,
): Api.SignedRequest {
  checkOptionNames(options, SIGN_OPTIONS);
  const scheme = resolveScheme(options.scheme);
  const bytes = toBodyBytes(body);
  const id = readHeaderOption('id', options.id) ?? crypto.randomUUID();
  const type = readHeaderOption('type', options.type) ?? '';
  const flat = flattenSecrets(secrets);
  const signed = Array.isArray(flat)
    ? scheme.native[signer](bytes, readNow(options.now), id, type, ...flat)
    : flat;
  if (typeof signed !== 'string') throw toError(signed, scheme);

  const headers: Record<string, string> = {};
  const lines = signed.split('\n');
  for (let index = 0; index < lines.length; index += 2) headers[lines[index]!] = lines[index + 1]!;
  return { body: bytes, headers };
}

export function toBodyBytes(body: unknown): Buffer<ArrayBuffer> {
  const bytes = toBytes(body);
  if (bytes !== undefined) return asBuffer(bytes) as Buffer<ArrayBuffer>;
  if (typeof body === 'object' && body !== null) return Buffer.from(JSON.stringify(body));
  throw new TypeError('The body to sign must be bytes, a string or an object.');
}

function readHeaderOption(name: string, value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'string' && native.isWritableHeader(value)))
    return value;
  throw new TypeError(
    `\`${name}\` goes into a header, so it must be printable ASCII with no space at either end.`,
  );
}
