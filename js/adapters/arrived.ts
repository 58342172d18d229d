// Judges whether a whole body is still the bytes that were sent.
import { toBytes } from '../body';
import { decodeText } from '../bytes';
import type { Failure } from '../engine/answers';
import { HeaderReader } from '../headers';
import { bodyChanged, bodyMissing, bodyParsed, COMPRESSED } from './failures';
import type { Body, Reading } from './upload';

/** What is known of a request besides its body. */
export interface Source {
  headers: unknown;
  method: string | undefined;
  /** How to keep the body's bytes on this host. */
  fix: string;
  /** A parser has run, so bytes that were kept beside its result may have been made from it. */
  wasParsed?: true;
}

/** A body that the host or the caller holds, in whatever form. */
export function fromValue(value: unknown, source: Source): Reading {
  const bytes = toBytes(value);
  if (bytes !== undefined)
    return fromBytes(bytes, source, typeof value === 'string' ? 'text' : 'borrowed');
  if (hasNoBody(source)) return { bytes: new Uint8Array(0), isBorrowed: false };
  const isAbsent = value === undefined || value === null;
  return { failure: isAbsent ? bodyMissing(source.fix) : bodyParsed(source.fix) };
}

/** The bytes are the adapter's own, were made from text, or are somebody else's. */
type Origin = 'own' | 'text' | 'borrowed';

export function fromBytes(bytes: Uint8Array, source: Source, origin: Origin): Reading {
  return isCompressed(bytes, source) ? { failure: COMPRESSED } : new Arrived(bytes, source, origin);
}

export function declaredLength(source: Source): number | undefined {
  const text = headerOf(source, 'content-length');
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

const SNIFFED_BYTES = 32;
// oxlint-disable-next-line no-control-regex
const NOT_TEXT = /[\0-\x08\x0e-\x1f]|\ufffd./s;

/** Hosts that inflate a body leave its header in place, so the first bytes must agree with it. */
export function isCompressed(start: Uint8Array, source: Source): boolean {
  // A JSON object, the usual case, is let through without a search of the headers.
  if (start[0] === 0x7b && start[1] === 0x22) return false;
  return hasEncoding(source) && NOT_TEXT.test(decodeText(start.subarray(0, SNIFFED_BYTES)));
}

class Arrived implements Body {
  declare bytes: Uint8Array;
  declare isBorrowed: boolean;
  declare private readonly source: Source;
  declare private readonly wasText: boolean;

  constructor(bytes: Uint8Array, source: Source, origin: Origin) {
    this.bytes = bytes;
    this.isBorrowed = origin === 'borrowed';
    this.source = source;
    this.wasText = origin === 'text';
  }

  doubt(): Failure | undefined {
    return this.seemsChanged() ? bodyChanged(this.source.fix) : undefined;
  }

  private seemsChanged(): boolean {
    const { bytes, source, wasText } = this;
    const sentLength = hasEncoding(source) ? undefined : declaredLength(source);
    if (sentLength !== undefined && sentLength !== bytes.length) return true;
    if (!wasText) return source.wasParsed === true && mayHaveChangedInPlace(decodeText(bytes));
    const text = decodeText(bytes);
    if (text.includes('\ufffd') || mayHaveChangedInPlace(text)) return true;
    // It was sent with no length to compare, so nothing shows that the text is what came.
    return (
      sentLength === undefined &&
      (hasEncoding(source) || headerOf(source, 'transfer-encoding') !== '')
    );
  }
}

/** Parsing JSON and writing it again moves integer keys and rounds long integers, at the same length. */
function mayHaveChangedInPlace(text: string): boolean {
  if (/[{,]"\d{1,10}":/.test(text)) return true;
  for (const [, digits] of text.matchAll(/[:,[]-?(\d{16,21})(?=[,\]}])/g)) {
    const number = Number(digits);
    if (!Number.isSafeInteger(number) && String(number) === digits) return true;
  }
  return false;
}

function hasNoBody(source: Source): boolean {
  const method = source.method?.toUpperCase();
  return method === 'GET' || method === 'HEAD' || declaredLength(source) === 0;
}

function hasEncoding(source: Source): boolean {
  const encoding = headerOf(source, 'content-encoding');
  return encoding !== '' && encoding.toLowerCase() !== 'identity';
}

function headerOf({ headers }: Source, name: string): string {
  return new HeaderReader(headers).readOne(name).trim();
}
