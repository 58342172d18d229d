/// <reference types="node" />
import type { WebhookErrorCode } from './error-types';
import type { Scheme } from './definition';
import type { AnyUtiliaEvent } from './utilia/types';

/** The request body exactly as it arrived. `undefined` and `null` throw `WEBHOOK_BODY_MISSING`. */
export type RawBody = Uint8Array | ArrayBufferLike | string | undefined | null;

/** Node's `req.headers`, a plain object in any letter case, a Fetch `Headers` or a `Map`. */
export type RequestHeaders =
  | { readonly [name: string]: string | readonly string[] | number | undefined | null }
  | { get(name: string): string | readonly string[] | undefined | null };

/** A key that stops working at a known time, such as the previous key after a renewal. */
export interface ExpiringSecret {
  secret: string | undefined | null;
  /** A `Date`, Unix milliseconds or ISO 8601 (UTC if it has no zone). The key stops at that instant. */
  validUntil?: Date | number | string | undefined | null;
}

/** Unset and blank entries are skipped, so `process.env.X` needs no `!`. */
export type Secret = string | ExpiringSecret | undefined | null;

/** One secret or up to 32. A delivery passes if any live one signed it. */
export type Secrets = Secret | readonly Secret[];

/** The event of a sender whose bodies have no fixed shape. Pass a type parameter to name yours. */
export type WebhookEvent = Record<string, unknown>;

export interface ClockOptions {
  /** The time to work at, as a `Date` or Unix milliseconds. Default: `Date.now()`. */
  now?: Date | number | undefined;
}

export interface RequestOptions extends ClockOptions {
  /** For a sender that signs it: the address as you registered it, with the request's query. */
  url?: string | URL | undefined;
  /** For a sender that signs it. Default: `'POST'`. */
  method?: string | undefined;
}

export interface VerifyOptions extends RequestOptions {
  /** The sender. Left out, the headers choose between `utilia` and `fullclass` only. */
  scheme?: Scheme | undefined;
  /** How far the signed time may be from `now`, either way. Default: 300, for most senders. 0 means 0, not "off". */
  toleranceSeconds?: number | undefined;
}

export interface SignOptions extends RequestOptions {
  scheme: Scheme;
  /** The id header. Default: a new UUID. The body is never changed, so put a body id in the body. */
  id?: string | undefined;
  /** The type header, for a sender that has one. Default: the type that the body names, if any. */
  type?: string | undefined;
}

/** A request as its sender would send it. */
export interface SignedRequest {
  body: Buffer<ArrayBuffer>;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** For a sender that signs it: where to send the request. It may have gained the body's hash. */
  url?: string;
}

/** A request whose signature has passed. Logging or serialising it shows no body. */
export interface Delivery<Event = WebhookEvent> {
  /** The scheme's name. */
  readonly scheme: string;
  /** The sender's id for this event, which stays the same over retries. Some senders do not sign it. */
  readonly id: string | undefined;
  /** The event's type. Some senders do not sign it. */
  readonly type: string | undefined;
  /** The signed time in Unix milliseconds, or `undefined` if the sender signs none. */
  readonly signedAt: number | undefined;
  /** The position in your array of the first secret that matched. */
  readonly secretIndex: number;
  /** Your own bytes, not a copy: do not change them while you use this delivery. */
  readonly body: Buffer;
  /**
   * The event, as `webhooks.parse` gives it.
   * @throws {WebhookError} `WEBHOOK_BODY_INVALID` if the body is not a JSON object or array.
   */
  json<T = Event>(): T;
}

export type ExplanationCause =
  | 'body-reformatted'
  | 'body-whitespace'
  | 'body-encoded'
  | 'body-only-signature'
  | 'secret-expired'
  | 'secret-format'
  | 'wrong-scheme'
  | 'wrong-url'
  | 'clock-skew'
  | 'unknown';

export interface Explanation {
  /** Whether `webhooks.verify` passes. */
  ok: boolean;
  /** The code that `webhooks.verify` throws. */
  code?: WebhookErrorCode;
  /** The mistake behind a signature that does not match. Absent when `code` already names it. */
  cause?: ExplanationCause;
  /** The cause and its fix. It holds no key, signature or body. */
  message: string;
}

type Utilia<Options> = Options & { scheme: 'utilia' };

export interface Webhooks {
  /**
   * Checks the signature and the clock. Does no JSON work until asked.
   * @throws {WebhookError} Answer with its `status`.
   */
  verify: {
    <Event = AnyUtiliaEvent>(
      body: RawBody,
      headers: RequestHeaders,
      secrets: Secrets,
      options: Utilia<VerifyOptions>,
    ): Delivery<Event>;
    <Event = WebhookEvent>(
      body: RawBody,
      headers: RequestHeaders,
      secrets: Secrets,
      options?: VerifyOptions,
    ): Delivery<Event>;
  };

  /**
   * Verifies, then gives the event. An integer beyond ±(2^53 − 1) arrives as its decimal string.
   * @throws {WebhookError} Answer with its `status`.
   */
  parse: {
    <Event = AnyUtiliaEvent>(
      body: RawBody,
      headers: RequestHeaders,
      secrets: Secrets,
      options: Utilia<VerifyOptions>,
    ): Event;
    <Event = WebhookEvent>(
      body: RawBody,
      headers: RequestHeaders,
      secrets: Secrets,
      options?: VerifyOptions,
    ): Event;
  };

  /**
   * Signs as that sender would, once for each live secret. An object is written as JSON.
   * For a sender with public keys, a secret here is a private key.
   */
  sign: (body: string | object, secrets: Secrets, options: SignOptions) => SignedRequest;

  /**
   * Says why a delivery fails, by trying the known mistakes. It costs many hashes and is for a
   * developer's eyes: keep it off the request path and out of HTTP replies.
   */
  explain: (
    body: RawBody,
    headers: RequestHeaders,
    secrets: Secrets,
    options?: VerifyOptions,
  ) => Explanation;
}

export interface VerifierOptions {
  scheme: Scheme;
  secrets: Secrets;
  /** How far the signed time may be from now, either way. Default: 300, for most senders. */
  toleranceSeconds?: number | undefined;
}

/** `webhooks.verify` and `webhooks.parse` for one sender and one set of keys. */
export interface Verifier<Event = WebhookEvent> {
  verify: <T = Event>(
    body: RawBody,
    headers: RequestHeaders,
    options?: RequestOptions,
  ) => Delivery<T>;
  parse: <T = Event>(body: RawBody, headers: RequestHeaders, options?: RequestOptions) => T;
}
