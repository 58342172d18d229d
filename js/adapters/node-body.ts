// Finds the body of a Node request, wherever a host or a parser has left it.
import type { Readable } from 'node:stream';
import { toBytes } from '../body';
import { isBytes } from '../bytes';
import { fromValue, type Source } from './arrived';
import { isUnread, readReplay, readStream } from './node-stream';
import type { Upload } from './upload';

/** The object on which a host's parsers leave what they read. */
export interface Holder {
  body?: unknown;
  rawBody?: unknown;
}

const H3_RAW_BODY = Symbol.for('h3RawBody');

export function findBody(stream: Readable, holder: Holder, source: Source): Upload['body'] {
  if (isBytes(holder.rawBody)) return fromValue(holder.rawBody, source);
  const fromKept = () => fromValue(keptBy(holder), source);

  // Express 4 leaves `{}` in `body` even when no parser has touched the stream.
  if (isUnread(stream)) {
    if (isBytes(holder.body)) return fromKept();
    // Something else may read it while the receiver looks up a key.
    return async (limits) => (isUnread(stream) ? readStream(stream, source, limits) : fromKept());
  }
  if (H3_RAW_BODY in stream) return async () => fromValue(await stream[H3_RAW_BODY], source);
  // Tried before `body`, which on Vercel parses when it is read, and may throw.
  if (Object.hasOwn(stream, 'on')) return (limits) => readReplay(stream, source, limits, fromKept);
  return fromKept();
}

/** Bytes are better than text, and text is better than a parser's result. */
function keptBy({ rawBody, body }: Holder): unknown {
  if (isBytes(rawBody)) return rawBody;
  return isBytes(body) || toBytes(rawBody) === undefined ? body : rawBody;
}
