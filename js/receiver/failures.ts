// The failures that only a receiver has.
import type { Failure } from '../engine/types';

export const tooLarge = (maxBodyBytes: number): Failure => ({
  code: 'WEBHOOK_BODY_TOO_LARGE',
  message: `The body is larger than ${maxBodyBytes} bytes. If the sender's events are this large, raise maxBodyBytes.`,
});

export const tooSlow = (bodyTimeoutMs: number): Failure => ({
  code: 'WEBHOOK_BODY_INCOMPLETE',
  message: `The body did not arrive within ${bodyTimeoutMs} ms. If the sender's link is this slow, raise bodyTimeoutMs.`,
});

export const ABORTED: Failure = {
  code: 'WEBHOOK_BODY_INCOMPLETE',
  message:
    "The connection closed before the whole body arrived. If this repeats, check your proxy's timeouts and size limit.",
};

export const COMPRESSED: Failure = {
  code: 'WEBHOOK_ENCODING_UNSUPPORTED',
  message:
    'The body has a Content-Encoding, and senders sign uncompressed bytes. Stop the proxy that compresses it, or put express.raw() in front, which inflates it.',
};

export const INSTALLATION_MISSING: Failure = {
  code: 'WEBHOOK_INSTALLATION_MISSING',
  message:
    'The request names no installation, and the `secrets` function gave no key for that. If such deliveries are genuine, give their key when installationId is undefined.',
};

export const INSTALLATION_UNKNOWN: Failure = {
  code: 'WEBHOOK_INSTALLATION_UNKNOWN',
  message:
    'The `secrets` function gave no key for this request. If the installation is new, store its key: the retry will then pass.',
};

export const INSTALLATION_MISMATCH: Failure = {
  code: 'WEBHOOK_INSTALLATION_MISMATCH',
  message:
    "The installation header is not the installation in the signed body, so one customer's key may be speaking for another. If the request is your own, make the two equal.",
};

export const SECRET_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_SECRET_UNAVAILABLE',
  message:
    'The `secrets` function threw, or gave no answer for 5 s. Check where it reads keys from.',
};

export const STORE_UNAVAILABLE: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  message:
    'The store failed, or gave no answer for 5 s, so the handler did not run. Check its server, and that its pool is large enough.',
};

export const NOT_RECORDED: Failure = {
  code: 'WEBHOOK_STORE_UNAVAILABLE',
  message:
    'The delivery was accepted, but the store could not record it, so a repeat of it may run. Check the store.',
};

export const COMMIT_FAILED: Failure = {
  code: 'WEBHOOK_COMMIT_FAILED',
  message:
    'The handler ended, but its transaction is not known to have committed; the retry settles it. Await every query. If the handler caught a failed one, let that throw, or wrap it in a SAVEPOINT.',
};

export const HANDLER_FAILED: Failure = {
  code: 'WEBHOOK_HANDLER_FAILED',
  message:
    'The handler threw. Fix the error given with this report; the event runs again when it is next sent.',
};

export const handlerTimeout = (handlerTimeoutMs: number): Failure => ({
  code: 'WEBHOOK_HANDLER_TIMEOUT',
  message: `The handler ran for more than ${handlerTimeoutMs} ms. Move slow work to a queue, or raise handlerTimeoutMs.`,
});

export const SETUP_INVALID: Failure = {
  code: 'WEBHOOK_SETUP_INVALID',
  message:
    'The receiver was called with something it cannot read. The error given with this report names it.',
};
