// What can become of an event or a request. The core has failures of its own.
import type { Failure } from '../engine/verification';
import type { Outcome } from './types';

export interface OwnReply {
  body: string;
  /** Without one, it is text of the kind that the sender expects. */
  contentType: string | undefined;
}

export interface Result {
  /** Left out with a `failure`, whose status then says whether it is refused or failed. */
  readonly outcome?: Outcome;
  readonly failure?: Failure;
  /** What the user's code, the store or the queue threw. */
  readonly error?: unknown;
  /** Goes at the end of the report's message. */
  readonly hint?: string | undefined;
  readonly reply?: OwnReply | undefined;
}

export type Failed = Result & { failure: Failure };

export function isSuccess({ outcome }: Result): boolean {
  return outcome !== undefined && outcome !== 'busy';
}

export function outcomeOf({ outcome, failure }: Result): Outcome {
  return outcome ?? (failure!.status < 500 ? 'refused' : 'failed');
}

export const HANDLED: Result = { outcome: 'handled' };
export const QUEUED: Result = { outcome: 'queued' };
export const DUPLICATE: Result = { outcome: 'duplicate' };
export const IGNORED: Result = { outcome: 'ignored' };
export const SAMPLE: Result = { outcome: 'sample' };
export const BUSY: Result = { outcome: 'busy' };
export const SAME_SIGNATURE: Result = {
  outcome: 'busy',
  hint: 'A request with the same body and signed time was seen before, so this one may be a replay. If it is a real event, it runs when the sender signs it anew.',
};

export const tooLarge = (maxBodyBytes: number): Failure => ({
  code: 'WEBHOOK_BODY_TOO_LARGE',
  status: 413,
  message: `The body is larger than ${maxBodyBytes} bytes. If the sender's events are this large, raise maxBodyBytes.`,
});

export const tooSlow = (bodyTimeoutMs: number): Failure => ({
  code: 'WEBHOOK_BODY_INCOMPLETE',
  status: 408,
  message: `The body did not arrive within ${bodyTimeoutMs} ms. If the sender's link is this slow, raise bodyTimeoutMs.`,
});

export const ABORTED: Failure = {
  code: 'WEBHOOK_BODY_INCOMPLETE',
  status: 408,
  message:
    "The connection closed before the whole body arrived. If this repeats, check your proxy's timeouts and size limit.",
};

export const STREAM_FAILED: Failure = {
  code: 'WEBHOOK_BODY_INCOMPLETE',
  status: 500,
  message:
    "Your server failed the body's stream, with the error given in this report. If that is the server's own size limit, raise it: in SvelteKit, set BODY_SIZE_LIMIT.",
};

export const BUFFER_FULL: Failure = {
  code: 'WEBHOOK_OVERLOADED',
  status: 503,
  message:
    'The bodies under way have filled maxBufferedBytes, and there was no room for this one. If the traffic is genuine, raise maxBufferedBytes or add a process.',
};

export const COMPRESSED: Failure = {
  code: 'WEBHOOK_ENCODING_UNSUPPORTED',
  status: 415,
  message:
    "The body is compressed (it has a Content-Encoding), and senders sign uncompressed bytes. Stop the proxy that compresses it, or inflate it first: with express.raw({ type: () => true, limit: '5mb' }) in Express, @fastify/compress in Fastify, or a DecompressionStream or node:zlib elsewhere.",
};

export const QUERY_REBUILT: Failure = {
  code: 'WEBHOOK_URL_MISSING',
  status: 500,
  message:
    "The signature does not match. This sender signs its URL, and this kind of Lambda event does not keep the query's order or spelling. Use a function URL or payload format 2.0, which do.",
};

// The next three take the fix that works on the host.

export const bodyMissing = (fix: string): Failure => ({
  code: 'WEBHOOK_BODY_MISSING',
  status: 500,
  message: `The body is missing: something read it first, or did not pass it on. ${fix}`,
});

export const bodyParsed = (fix: string): Failure => ({
  code: 'WEBHOOK_BODY_NOT_RAW',
  status: 500,
  message: `The body is not the bytes that were signed: a parser ran first, and kept only its result. ${fix}`,
});

export const bodyChanged = (fix: string): Failure => ({
  code: 'WEBHOOK_BODY_NOT_RAW',
  status: 500,
  message: `The signature does not match, but the body seems to have been decoded or rewritten since it arrived, so the delivery may be genuine. ${fix}`,
});

export const TENANT_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_TENANT_MISSING',
  status: 503,
  message:
    'The `tenant` function threw, or gave no answer for 5 s. Fix the error given with this report.',
};

export const SECRET_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_SECRET_UNAVAILABLE',
  status: 503,
  message:
    'The `secrets` function threw, or gave no answer for 5 s. Check where it reads keys from.',
};

export const URL_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_URL_MISSING',
  status: 503,
  message:
    'The `url` function threw, or gave no answer for 5 s. Fix the error given with this report.',
};

export const VERIFY_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_SECRET_UNAVAILABLE',
  status: 503,
  message:
    'The `verify` function threw, or gave no answer for 5 s, so the request may be genuine. Check the service that it asks. For a forgery, it must give false.',
};

export const NO_VERDICT: Failure = {
  code: 'WEBHOOK_SETUP_INVALID',
  status: 500,
  message:
    "The `verify` function gave neither true nor false. Compare what your check gives, as in `status === 'SUCCESS'`.",
};

export const notVerified = (status: number): Failure => ({
  code: 'WEBHOOK_SIGNATURE_INVALID',
  status,
  message:
    'The `verify` function gave false. If the request is genuine, check the credentials that the function uses.',
});

export const LOOK_UPS_OVERLOADED: Failure = {
  code: 'WEBHOOK_OVERLOADED',
  status: 503,
  message:
    'Requests are arriving faster than your `tenant`, `url`, `secrets` or `verify` functions answer. Cache what they look up.',
};

export const STORE_OVERLOADED: Failure = {
  code: 'WEBHOOK_OVERLOADED',
  status: 503,
  message:
    'Deliveries are arriving faster than the store and the handlers finish them, so the handler did not run. Give the store a larger pool, or set `queue` to answer first and work later.',
};

export const STORE_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  status: 503,
  message:
    'The store failed, or gave no answer in time, so the handler did not run. Check its server, and that its pool is large enough.',
};

export const NOT_RECORDED: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  status: 503,
  message:
    'The delivery was accepted, but the store could not record it, so a repeat of it may run. Check the store.',
};

export const NOT_KEPT: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  status: 503,
  message:
    'The event could not be kept in the history, so it did not run. Check the store, and the error given with this report.',
};

export const tooLargeToKeep = (cause: string): Failure => ({
  code: 'WEBHOOK_BODY_TOO_LARGE',
  status: 500,
  message: `The body is too large for the database to keep in the history, so the event did not run. ${cause}`,
});

export const COMMIT_FAILED: Failure = {
  code: 'WEBHOOK_COMMIT_FAILED',
  status: 500,
  message:
    'The handler ended, but its transaction is not known to have committed; the retry settles it. Await every query. If the handler caught a failed one, let that throw, or wrap it in a SAVEPOINT.',
};

export const HANDLER_FAILED: Failure = {
  code: 'WEBHOOK_HANDLER_FAILED',
  status: 500,
  message:
    'The handler threw. Fix the error given with this report. The event runs again when it is retried or replayed.',
};

export const handlerTimeout = (handlerTimeoutMs: number): Failure => ({
  code: 'WEBHOOK_HANDLER_TIMEOUT',
  status: 500,
  message: `The handler ran for more than ${handlerTimeoutMs} ms. Find what it waits for, or raise handlerTimeoutMs.`,
});

export const QUEUE_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_QUEUE_UNAVAILABLE',
  status: 503,
  message:
    'The queue failed, or gave no answer for 5 s, so the event may not be stored. Check its server, and the error given with this report.',
};

export const replyLate = (waitSeconds: number, hasQueue: boolean): Failure => ({
  code: 'WEBHOOK_REPLY_LATE',
  status: 200,
  message: `The reply took longer than the ${waitSeconds} s that this sender waits, so it counts the delivery as failed. ${
    hasQueue
      ? 'Check how long the upload, the queue and any `secrets` function take.'
      : 'Set `queue` to answer at once and work later.'
  }`,
});

export const CLOSING: Failure = {
  code: 'WEBHOOK_CLOSING',
  status: 503,
  message:
    'receiver.close() has been called, so nothing new is started. Stop the traffic and the workers first, so that other servers take over.',
};

export const SETUP_INVALID: Failure = {
  code: 'WEBHOOK_SETUP_INVALID',
  status: 500,
  message:
    'The receiver was given something that it cannot use. The error given with this report names it.',
};
