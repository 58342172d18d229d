import { toBytes } from './body';
import { asBuffer, encodeText } from './bytes';
import { calls } from './engine';
import { fromJson } from './engine/binding';
import { toError } from './errors';
import { checkOptionNames, readNow, readText, readUrlOption } from './options';
import { resolveScheme, type Scheme } from './schemes';
import { requireSecrets } from './secrets';
import type { SignedRequest, SignOptions } from './types';

const SIGN_OPTIONS = ['scheme', 'now', 'id', 'type', 'url', 'method'];

export type Signer = 'sign' | 'signBodyOnly' | 'signUnchecked';

export function sign(body: unknown, secrets: unknown, options: SignOptions): SignedRequest {
  return signWith('sign', body, secrets, options);
}

export function signWith(
  signer: Signer,
  body: unknown,
  secrets: unknown,
  options: SignOptions,
): SignedRequest {
  checkOptionNames(options, SIGN_OPTIONS);
  return signAs(resolveScheme(options.scheme), signer, toBodyBytes(body), secrets, options);
}

/** Throws as `sign` would. */
export function checkSigningKey(scheme: Scheme, secret: unknown): void {
  signAs(scheme, 'sign', toBodyBytes({}), [secret], { url: 'https://example.com/' });
}

function signAs(
  scheme: Scheme,
  signer: Signer,
  body: Buffer<ArrayBuffer>,
  secrets: unknown,
  options: Omit<SignOptions, 'scheme'>,
): SignedRequest {
  const signed = fromJson(
    scheme.calls[signer](
      body,
      readNow(options.now),
      readHeaderOption('id', options.id) ?? crypto.randomUUID(),
      readHeaderOption('type', options.type),
      readUrlOption(options.url),
      readText('method', options.method),
      ...requireSecrets(secrets),
    ),
  );
  if ('code' in signed) throw toError(signed);
  const { headers, url } = signed;
  return url === null ? { body, headers } : { body, headers, url };
}

export function toBodyBytes(body: unknown): Buffer<ArrayBuffer> {
  const isObject = typeof body === 'object' && body !== null;
  const bytes = toBytes(body) ?? (isObject ? encodeText(JSON.stringify(body)) : undefined);
  if (bytes === undefined)
    throw new TypeError('The body to sign must be bytes, a string or an object.');
  return asBuffer(bytes) as Buffer<ArrayBuffer>;
}

function readHeaderOption(name: string, value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'string' && calls.isWritableHeader(value)))
    return value;
  throw new TypeError(
    `\`${name}\` goes into a header, so it must be printable ASCII with no space at either end.`,
  );
}
