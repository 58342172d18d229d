// The ways in which reading a body can fail.
import type { Failure } from '../engine/answers';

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

// The rest take the fix that works on the host.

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
