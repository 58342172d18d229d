// Finds the body of a Node request, wherever a host or a parser has left it.
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { isBytes } from '../values';
import { fromValue, type Source } from './arrived';
import { holdBack, readReplay, readStream } from './node-stream';
import type { Reading, Upload } from './upload';

/** An object on which parsers leave what they read. */
export interface Holder {
  body?: unknown;
  rawBody?: unknown;
}

export interface NodeSource extends Source {
  request: IncomingMessage & Holder;
  /** The host's own request object, where that is not Node's. */
  wrapper?: Holder;
  /** A stream that a hook, such as @fastify/compress's, has put in place of the request's. */
  payload?: Readable | undefined;
}

const H3_RAW_BODY = Symbol.for('h3RawBody');

export function findBody(source: NodeSource): Upload['body'] {
  const { request, wrapper, payload } = source;
  if (payload !== undefined) return (limits) => readStream(payload, source, limits);

  // On Vercel, `body` is a getter that parses, and may throw.
  const body = wrapper?.body ?? Object.getOwnPropertyDescriptor(request, 'body')?.value;
  const bytes = [wrapper?.rawBody, request.rawBody, body].find(isBytes);
  if (bytes !== undefined) {
    return fromValue(bytes, bytes === body ? source : { ...source, wasParsed: true });
  }

  // `body` says nothing here: Express 4 leaves `{}` in it even when no parser has run.
  if (request.readableDidRead === false && !request.readableEnded) {
    holdBack(request);
    return (limits) => readStream(request, source, limits);
  }
  if (H3_RAW_BODY in request) return async () => fromValue(await request[H3_RAW_BODY], source);
  if (!Object.hasOwn(request, 'on')) return fromParser(source);
  return (limits) => readReplay(request, source, limits, () => fromParser(source));
}

/** Text, if a parser kept that. Otherwise its result, which cannot be verified. */
function fromParser(source: NodeSource): Reading {
  const { request, wrapper } = source;
  return fromValue(wrapper?.rawBody ?? request.rawBody ?? wrapper?.body ?? request.body, source);
}
