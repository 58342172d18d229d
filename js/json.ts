// Reads a body whose signature has passed.
import { asBuffer } from './body';
import { toError } from './errors';
import type { Failure } from './engine/types';
import type { Scheme } from './schemes';

// Made on first use: the first one costs newer versions of Node milliseconds.
let utf8: InstanceType<typeof TextDecoder> | undefined;
const BOM = 0xfeff;
const QUOTE = 0x22;
const REPLACEMENT = Buffer.from('\uFFFD');

// The parser's own message is not passed on, because it quotes the body.
export const BODY_INVALID: Failure = {
  code: 'WEBHOOK_BODY_INVALID',
  message:
    'The signature is genuine, but the body is not a JSON object or array in UTF-8. Set the sender to send JSON, or call verify() and read delivery.body.',
};

/** `original` is the body as the caller gave it: a string need not be decoded again. */
export function parseEvent(scheme: Scheme, bytes: Uint8Array, original?: unknown): object {
  const rewritten = scheme.native.exactJson(bytes);
  utf8 ??= new TextDecoder('utf-8', { fatal: true });
  let event: unknown;
  try {
    const isSignedText = rewritten === null && isExactly(original, bytes);
    event = JSON.parse(isSignedText ? original : utf8.decode(rewritten ?? bytes));
  } catch {
    throw toError(BODY_INVALID, scheme);
  }
  if (typeof event !== 'object' || event === null) throw toError(BODY_INVALID, scheme);
  return event;
}

// Half a character is encoded as U+FFFD, and looking for that is faster than `isWellFormed`.
function isExactly(text: unknown, bytes: Uint8Array): text is string {
  return (
    typeof text === 'string' && text.charCodeAt(0) !== BOM && !asBuffer(bytes).includes(REPLACEMENT)
  );
}

/** An id or a type from its JSON text: a string as it is, an integer as its digits. */
export function toLabel(json: string): string | undefined {
  if (json.charCodeAt(0) === QUOTE)
    return json.includes('\\') ? JSON.parse(json) : json.slice(1, -1);
  const number = Number.parseFloat(json);
  if (Number.isSafeInteger(number)) return String(number);
  return /^-?\d+$/.test(json) ? json : undefined;
}
