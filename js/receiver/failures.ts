// The failures that come from the receiver's own work. The core and the adapters have theirs.
import type { Failure } from '../engine/answers';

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

export const LOOK_UPS_OVERLOADED: Failure = {
  code: 'WEBHOOK_OVERLOADED',
  status: 503,
  message:
    'Requests are arriving faster than your `tenant` and `secrets` functions answer. Cache what they look up.',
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
    'The store failed, or gave no answer for 5 s, so the handler did not run. Check its server, and that its pool is large enough.',
};

export const NOT_RECORDED: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  status: 503,
  message:
    'The delivery was accepted, but the store could not record it, so a repeat of it may run. Check the store.',
};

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
    'The handler threw. Fix the error given with this report; the event runs again when it is next sent.',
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

export const NO_HANDLERS: Failure = {
  code: 'WEBHOOK_SETUP_INVALID',
  status: 500,
  message:
    'This receiver has no handlers, so it cannot run a job. Give the worker `on` or `otherwise`.',
};

export const SETUP_INVALID: Failure = {
  code: 'WEBHOOK_SETUP_INVALID',
  status: 500,
  message:
    'The receiver was given something that it cannot use. The error given with this report names it.',
};
