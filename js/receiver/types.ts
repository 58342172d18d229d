/// <reference types="node" />
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { WebhookErrorCode } from '../error-types';
import type { Scheme } from '../definition';
import type { Awaitable, Store } from '../stores/store';
import type { KnownUtiliaEventName, UtiliaEvent } from '../utilia/types';
import type { Delivery, RawBody, RequestHeaders, Secrets, WebhookEvent } from '../types';

export interface HandlerContext<Event = WebhookEvent, Tx = undefined> {
  delivery: Delivery<Event>;
  /** Aborts when the handler outruns `handlerTimeoutMs`. */
  signal: AbortSignal;
  /** With `postgresStore`: what you write through it commits with the "done" mark, or not at all. */
  tx: Tx;
}

/** Throw to have the sender retry. What a handler returns is never sent. */
export type Handler<Event = WebhookEvent, Tx = undefined> = {
  // A method's parameters may be narrowed, so a handler can name its own event type.
  handle(event: Event, context: HandlerContext<Event, Tx>): unknown;
}['handle'];

export type Handlers<Event, Tx> = { [type: string]: Handler<Event, Tx> };

export type UtiliaHandlers<Tx> = Handlers<UtiliaEvent, Tx> & {
  [Name in KnownUtiliaEventName]?: Handler<UtiliaEvent<Record<string, unknown>, Name>, Tx>;
};

export type Outcome =
  'handled' | 'duplicate' | 'ignored' | 'sample' | 'busy' | 'refused' | 'failed';

/** What became of one request. It holds no key, signature or body. */
export interface OutcomeReport {
  outcome: Outcome;
  /** The HTTP status of the reply. */
  status: number;
  scheme: string;
  durationMs: number;
  /** Set on every refusal and failure, and when the store could not record a 200. */
  code?: WebhookErrorCode;
  /** With `code`: the cause and its fix. */
  message?: string;
  /** What your handler, your `secrets` function or the store threw. */
  error?: unknown;
  /** This and the next three are set only once the signature has passed. */
  id?: string;
  type?: string;
  installationId?: string;
  secretIndex?: number;
}

/** Nothing here is verified yet: treat both values as a stranger's input. */
export interface SecretsRequest {
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** UTILIA's `X-Utilia-Installation-Id`. */
  installationId: string | undefined;
}

export interface ReceiverOptions<Event = WebhookEvent, Tx = undefined, On = Handlers<Event, Tx>> {
  scheme: Scheme;
  /** The keys, or a function that looks them up once the headers and the clock have passed. */
  secrets: Secrets | ((request: SecretsRequest) => Awaitable<Secrets>);
  /** Handlers by event type. */
  on?: On | undefined;
  /** The handler for every type that `on` does not name. */
  otherwise?: Handler<Event, Tx> | undefined;
  /** Default: a `memoryStore()` of this receiver's own. */
  store?: Store<Tx> | undefined;
  /** Needed with `store`: one event can go to two endpoints that share it. */
  namespace?: string | undefined;
  /** Gets every outcome. Default: refusals and failures go to `console.error`. */
  onOutcome?: ((report: OutcomeReport) => unknown) | undefined;
  /** Whether UTILIA's dashboard samples reach handlers. Default: `false`. */
  samples?: boolean | undefined;
  /** How far the signed time may be from now, either way. Default: 300. */
  toleranceSeconds?: number | undefined;
  /** Default: 5 MiB, or 25 MiB for GitHub. */
  maxBodyBytes?: number | undefined;
  /** How long an upload may take. Default: 30,000. */
  bodyTimeoutMs?: number | undefined;
  /** Default: 60,000. */
  handlerTimeoutMs?: number | undefined;
  /** How long ids are kept; at least twice the tolerance. Default: 30 days. */
  retentionSeconds?: number | undefined;
  /** The clock for the window and `validUntil`, for tests. Default: `Date.now`. */
  now?: (() => Date | number) | undefined;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  /** JSON: `outcome`, and `code` on failure. */
  body: string;
}

/** What the receiver reads of an API Gateway event, payload format 1.0 or 2.0. */
export interface LambdaEvent {
  body?: string | null | undefined;
  isBase64Encoded?: boolean | undefined;
  headers?: Record<string, string | undefined> | null | undefined;
  multiValueHeaders?: Record<string, string[] | undefined> | null | undefined;
}

export interface LambdaResult {
  statusCode: number;
  headers: Record<string, string>;
  body: string;
}

/** Every member works detached from this object. No request makes one reject. */
export interface Receiver {
  /** Verifies, claims, runs the handler, records it as done, and only then gives the reply. */
  handle: (request: { body: RawBody; headers: RequestHeaders }) => Promise<Reply>;
  /** A listener for Express 4 and 5, NestJS and `node:http`. */
  node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** A handler for Hono, Next.js, Bun and Deno. */
  fetch: (request: Request) => Promise<Response>;
  /** A plugin: `app.register(receiver.fastify, { prefix: '/webhooks/utilia' })`. */
  fastify: (app: object, options: { prefix?: string; path?: string }) => Promise<void>;
  /** A handler for API Gateway and function URLs. */
  lambda: (event: LambdaEvent) => Promise<LambdaResult>;
  /** Clears an id and its fingerprint, so that the event runs again when it is next sent. */
  forget: (id: string, options?: { installationId?: string | undefined }) => Promise<void>;
}

/** An endpoint that runs each genuine event at least once, and its writes through `tx` exactly once. */
export declare function createReceiver<Tx = undefined>(
  options: ReceiverOptions<UtiliaEvent, Tx, UtiliaHandlers<Tx>> & { scheme: 'utilia' },
): Receiver;
export declare function createReceiver<Event = WebhookEvent, Tx = undefined>(
  options: ReceiverOptions<Event, Tx>,
): Receiver;
