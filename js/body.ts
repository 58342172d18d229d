import { types } from 'node:util';
import type { Failure } from './engine/types';

/** The body's bytes, or `undefined` if it is not a raw body. */
export function toBytes(body: unknown): Uint8Array | undefined {
  if (types.isUint8Array(body)) {
    // Another thread could change shared memory between the check and the parse.
    return types.isSharedArrayBuffer(body.buffer) ? Buffer.from(body) : body;
  }
  if (typeof body === 'string') return encode(body);
  return types.isAnyArrayBuffer(body) ? toBytes(new Uint8Array(body)) : undefined;
}

const LONG_TEXT = 2048;
const MOST_BYTES_A_UNIT = 3;

function encode(text: string): Buffer {
  if (text.length < LONG_TEXT) return Buffer.from(text);
  // `Buffer.from` reads the text twice, first for its size. Pages that are not written cost nothing.
  const room = Buffer.allocUnsafe(text.length * MOST_BYTES_A_UNIT);
  return room.subarray(0, room.write(text));
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Why `toBytes` gave nothing. */
export function bodyFailure(body: unknown): Failure {
  if (body === undefined || body === null) {
    return {
      code: 'WEBHOOK_BODY_MISSING',
      message: `There is no body: no raw parser ran, often because of the content type. ${USE_RAW}.`,
    };
  }
  return { code: 'WEBHOOK_BODY_NOT_RAW', message: notRawMessage(Object(body)) };
}

const USE_RAW = 'Mount this route with express.raw({ type: () => true })';
const BEFORE_JSON = `${USE_RAW} before app.use(express.json()).`;

function notRawMessage(body: Record<string, unknown>): string {
  if (typeof body.then === 'function') return 'The body is a promise. Await it first.';
  if (
    [body.pipe, body.getReader, body.arrayBuffer].some((member) => typeof member === 'function')
  ) {
    return 'The body is a stream, not bytes. Read it first, with express.raw() or `await request.arrayBuffer()`.';
  }
  if (ArrayBuffer.isView(body))
    return 'The body is not a view of single bytes. Pass a Buffer or a Uint8Array.';
  if (Object.keys(body).length === 0) {
    return `The body is an empty object: either a JSON parser ran first, or no parser matched the content type, for which Express 4 leaves {}. ${BEFORE_JSON}`;
  }
  return `The body is already parsed, so a JSON parser ran first and the signed bytes are gone. ${BEFORE_JSON}`;
}
