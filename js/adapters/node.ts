import type { IncomingMessage } from 'node:http';
import { types } from 'node:util';
import type { Receiver } from '../api';
import { readStream } from './node-stream';
import type { Limits, Reading, Receive } from './upload';

export function nodeListener(receive: Receive): Receiver['node'] {
  return async (request, response) => {
    const { status, headers, body } = await receive((limits) => read(request, limits));
    // A timeout middleware may have answered already.
    if (response.headersSent) return;
    headers['content-length'] = String(Buffer.byteLength(body));
    response.writeHead(status, headers).end(body);
  };
}

function read(
  request: IncomingMessage & { body?: unknown; rawBody?: unknown },
  limits: Limits,
): Reading | Promise<Reading> {
  const { body, rawBody, headers } = request;
  if (types.isUint8Array(rawBody)) return { body: rawBody, headers, isBorrowed: true };
  if (types.isUint8Array(body)) return { body, headers, isBorrowed: true };
  // Express 4 leaves `{}` in `body` even when no parser has touched the stream.
  if (request.readableDidRead === false && !request.readableEnded)
    return readStream(request, headers, limits);
  return { body: rawBody ?? body, headers };
}
