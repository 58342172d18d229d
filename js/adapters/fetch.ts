import type { Receiver } from '../api';
import { DeadlineError, ignore, within } from '../deadline';
import type { Failure } from '../engine/types';
import { ABORTED, tooLarge, tooSlow } from '../receiver/failures';
import { joinChunks, refuseUnread, type Limits, type Reading, type Receive } from './upload';

const BODY_USED: Failure = {
  code: 'WEBHOOK_BODY_MISSING',
  message:
    "Something has read the request's body already. Call receiver.fetch before any middleware that does, or pass that one request.clone().",
};

export function fetchHandler(receive: Receive): Receiver['fetch'] {
  return async (request) => {
    const { status, headers, body } = await receive((limits) => read(request, limits));
    return new Response(body, { status, headers });
  };
}

async function read(request: Request, limits: Limits): Promise<Reading> {
  if (typeof request.headers?.get !== 'function') {
    throw new TypeError('receiver.fetch needs a Fetch Request. In Hono, that is c.req.raw.');
  }
  const { headers } = request;
  if (request.bodyUsed) return BODY_USED;
  const unread = refuseUnread(
    headers.get('content-length'),
    headers.get('content-encoding'),
    limits,
  );
  if (unread !== undefined) return unread;
  const reader = request.body?.getReader();
  if (reader === undefined) return { body: '', headers };

  let failure: Failure;
  try {
    const body = await within(limits.bodyTimeoutMs, readAll(reader, limits.maxBodyBytes));
    if (body !== undefined) return { body, headers };
    failure = tooLarge(limits.maxBodyBytes);
  } catch (error) {
    failure = error instanceof DeadlineError ? tooSlow(limits.bodyTimeoutMs) : ABORTED;
  }
  reader.cancel().catch(ignore);
  return failure;
}

/** `undefined` as soon as the body passes the limit. */
async function readAll(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  maxBodyBytes: number,
): Promise<Uint8Array | undefined> {
  const chunks: Uint8Array[] = [];
  for (let length = 0; length <= maxBodyBytes;) {
    const { done, value } = await reader.read();
    if (done) return joinChunks(chunks);
    chunks.push(value);
    length += value.length;
  }
  return undefined;
}
