// The whole API of hookvouch. Start with `webhooks`, then `createReceiver`.
// `npm run lint -- --write` generates this file from js/.
/// <reference types="node" />

// ---- Functions and values ----

/**
 * Stores jobs, named `webhook`, in this BullMQ queue. A job is retried with growing waits for three
 * days, and kept for 30 if it still fails, unless the queue's `defaultJobOptions` say otherwise.
 * `options` are BullMQ's own for a job, such as `priority`, and win over both.
 */
export declare function bullmqQueue(
  queue: BullmqClient,
  options?: BullmqJobOptions | ((job: Job) => BullmqJobOptions | undefined),
): Queue;

/** A receiver for UTILIA, whose handlers get typed events. */
export declare function createReceiver<Name extends 'utilia', Tx = undefined>(
  options: ForUtilia<Tx> & {
    scheme: Name;
  },
): Receiver;

/** For UTILIA, a lone type argument that is the store's transaction names `tx`, not the event. */
export declare function createReceiver<Tx>(
  options: ForUtilia<Tx> & {
    scheme: 'utilia';
  } & StoreOf<Tx>,
): Receiver;

/**
 * An endpoint that answers 2xx only once an event is handled or queued, and that skips repeats.
 * With a SQL store, what a handler writes through `tx` happens exactly once.
 */
export declare function createReceiver<Event = WebhookEvent, Tx = undefined>(
  options: ReceiverOptions<Event, Tx> & StoreOf<NoInfer<Tx>>,
): Receiver;

/** With handlers that each name an event type of their own. */
export declare function createReceiver<Name extends Scheme, Tx = undefined>(
  options: ReceiverOptions<WebhookEvent, Tx, OpenHandlers<WebhookEvent, NoInfer<Tx>>> & {
    scheme: Name;
  },
): Receiver;

/** With `postgresStore` and one type argument, after which TypeScript would not infer `Tx`. */
export declare function createReceiver<Event>(
  options: ReceiverOptions<Event, GivesRows, Handlers<Event, QueryTx>> & StoreOf<GivesRows>,
): Receiver;

/** With another SQL store and one type argument. To give `tx` its type, write `<Event, Tx>`. */
export declare function createReceiver<Event>(
  options: ReceiverOptions<Event, unknown> & StoreOf<object>,
): Receiver;

/** A stand-in for the real sender, for your own tests. */
export declare function createTestSender(options: TestSenderOptions): TestSender;

/**
 * Checks and prepares the keys once, so that a bad one fails at start-up.
 * Their `validUntil` is still checked on every call.
 */
export declare function createVerifier<Event = AnyUtiliaEvent>(
  options: VerifierOptions & {
    scheme: 'utilia';
  },
): Verifier<Event>;

export declare function createVerifier<Event = WebhookEvent>(
  options: VerifierOptions,
): Verifier<Event>;

/**
 * Adds a sender. Pass the result as `scheme`.
 * @throws {TypeError} Names the field that is unsafe or misspelt.
 */
export declare function defineScheme(
  definition: SchemeDefinition | ExternalSchemeDefinition,
): CustomScheme;

/** A store in Drizzle's database. `tx` is Drizzle's transaction, and its writes happen exactly once. */
export declare function drizzleStore<Tx>(
  db: DrizzleDatabase<Tx>,
  options?: SqlStoreOptions,
): Store<Tx>;

/** Which form of the core is running. The addon is used wherever it loads. */
export declare const engine: Engine;

/** Whether the event is a test from UTILIA's dashboard. It is signed, but must change nothing. */
export declare function isUtiliaSample(event: unknown): boolean;

/** A store in Knex's database. `tx` is Knex's transaction, and its writes happen exactly once. */
export declare function knexStore<Tx>(db: KnexDatabase<Tx>, options?: SqlStoreOptions): Store<Tx>;

/** A store in Kysely's database. `tx` is Kysely's transaction, and its writes happen exactly once. */
export declare function kyselyStore<Tx>(
  db: KyselyDatabase<Tx>,
  options?: KyselyStoreOptions,
): Store<Tx>;

/** A store for one process. It needs no set-up, and forgets everything at a restart. */
export declare function memoryStore(options?: MemoryStoreOptions): Store;

/** Throw it from a handler when no retry can help. A queue then fails the job for good, and keeps it. */
export declare class NonRetryableError extends Error {
  readonly name: string;
}

/**
 * Stores jobs in the pg-boss queue of this name, which you create with `boss.createQueue(name)`.
 * A job is retried with growing waits for three days, and kept for 30 if it still fails.
 */
export declare function pgBossQueue(
  boss: PgBossClient,
  name: string,
  options?: PgBossJobOptions | ((job: Job) => PgBossJobOptions | undefined),
): Queue;

/**
 * Runs the jobs of this pg-boss queue through the receiver, until `boss.stop()`. Each job succeeds or
 * fails by itself. It resolves to the worker's id.
 */
export declare function pgBossWorker(
  boss: PgBossClient,
  name: string,
  receiver: {
    process(job: Job): Promise<{
      outcome: string;
    }>;
  },
  options?: PgBossWorkerOptions,
): Promise<string>;

/** A store for many servers. What a handler writes through `tx` happens exactly once. */
export declare function postgresStore<Pool extends PostgresPool>(
  pool: Pool,
  options?: PostgresStoreOptions,
): Store<Pick<Pool, 'query'>>;

/** A store in Prisma's database. `tx` is Prisma's transaction, and its writes happen exactly once. */
export declare function prismaStore<Tx>(
  client: PrismaDatabase<Tx>,
  options?: SqlStoreOptions,
): Store<Tx>;

/** A store for many servers, on Redis, Redis Cluster or Valkey. Each event runs at least once. */
export declare function redisStore(client: RedisClient, options?: RedisStoreOptions): Store;

/**
 * A store for any client with a transaction callback, on PostgreSQL, MySQL or SQLite. `tx` is that
 * client's own transaction, and what a handler writes through it happens exactly once.
 */
export declare function sqlStore<Tx>(client: SqlClient<Tx>, options?: SqlStoreOptions): Store<Tx>;

/**
 * The SQL that creates a SQL store's tables if they are absent, for your own migrations. With
 * `history: false`, it leaves out the history's.
 */
export declare function sqlStoreSchema(
  dialect: SqlDialect,
  options?: Pick<SqlStoreOptions, 'table'> & {
    history?: boolean | undefined;
  },
): string;

/** The checks that every store must pass. Run each as a test, on a store with a real server. */
export declare function storeChecks(): StoreCheck[];

/** A delivery that did not pass. It never holds a key, a signature, a header's text or the body. */
export declare class WebhookError extends Error {
  readonly name: 'WebhookError';
  readonly code: WebhookErrorCode;
  /** `code`, under the name that UTILIA documents. */
  readonly errorCode: WebhookErrorCode;
  /** The HTTP status to answer: 4xx for a bad request, 5xx for a fault on your side. */
  readonly status: number;
  /** With `WEBHOOK_TIMESTAMP_EXPIRED`: your clock minus the signed time. */
  readonly skewMs?: number;
  /** From `receiver.process`: the handler threw a `NonRetryableError`, so the job must not be retried. */
  readonly retryable?: false;
  private constructor();
}

/** All calls are synchronous, and work detached from this object. */
export declare const webhooks: Webhooks;

// ---- Types ----

/** The ways to mount a receiver. Each works detached from it, and none rejects. */
export declare interface Adapters {
  /** For any host: verifies, runs the handler, records it as done, and only then gives the reply. */
  handle: (request: HandleRequest) => Promise<Reply>;
  /**
   * A listener for `node:http`, Express and the hosts built on them. It also takes Fastify's request
   * and reply, as NestJS may give them, and the `ctx` of Koa or AdonisJS. Given anything else it
   * cannot reply, so it throws.
   */
  node: (
    request:
      | {
          headers: object;
        }
      | {
          request: object;
          response: object;
        },
    response?: object,
  ) => Promise<void>;
  /**
   * A handler for Hono, Next.js, Workers, Bun, Deno and every other host that has a Fetch `Request`.
   * On Workers, pass `env` and `ctx` too, so that a handler goes on if the sender hangs up.
   */
  fetch: (
    request:
      | Request
      | {
          url: string;
          method: string;
          headers: object;
          body: object | null;
          bodyUsed: boolean;
        },
    env?: unknown,
    ctx?: unknown,
  ) => Promise<Response>;
  /** A plugin: `app.register(receiver.fastify, { prefix: '/webhooks/utilia' })`. */
  fastify: (
    app: object,
    options: {
      prefix?: string;
      path?: string;
    },
  ) => Promise<void>;
  /** A handler for API Gateway, function URLs and load balancers. */
  lambda: (event: LambdaEvent) => Promise<LambdaResult>;
}

/** For the last two, a secret is the sender's public key, and `sign` takes the private one. */
export declare type Algorithm =
  'hmac-sha256' | 'hmac-sha1' | 'hmac-sha512' | 'ed25519' | 'ecdsa-p256-sha256';

/** Any event, of a known name or a new one. Comparing `event.event` with a name narrows `data`. */
export declare type AnyUtiliaEvent =
  | UtiliaEventOf<keyof UtiliaPayloads>
  | UtiliaEvent<Record<string, unknown>, Exclude<KnownUtiliaEventName, keyof UtiliaPayloads>>
  | UtiliaEvent<AllOf<UtiliaPayloads[keyof UtiliaPayloads]>, string>;

export declare type Awaitable<T> = T | PromiseLike<T>;

/** What `bullmqQueue` uses of a BullMQ `Queue`. */
export declare interface BullmqClient {
  addBulk(
    jobs: {
      name: any;
      data: any;
      opts: object;
    }[],
  ): Promise<
    {
      id?: string | undefined;
    }[]
  >;
  readonly defaultJobOptions: object;
  waitUntilReady(): Promise<unknown>;
}

/** BullMQ's own `JobsOptions`. */
export declare interface BullmqJobOptions {
  priority?: number | undefined;
  [option: string]: unknown;
}

/** The sole right to handle a delivery. The receiver calls `complete` or `release`, once. */
export declare interface Claim<Tx = undefined> {
  /** Given to the handler. If it is set, a failed `complete` means that the work was undone. */
  tx: Tx;
  /** Marks the key and the fingerprint as done. If it throws, it has given up the claim. */
  complete(): Awaitable<void>;
  /** Gives up the claim, so that a retry can run. */
  release(): Awaitable<void>;
  /** A likely cause, for the report, if the handler fails or times out. */
  hint?(error: unknown): string | undefined;
}

export declare type ClaimAnswer<Tx = undefined> = Claim<Tx> | 'duplicate' | 'busy';

export declare interface ClockOptions {
  /** The time to work at, as a `Date` or Unix milliseconds. Default: `Date.now()`. */
  now?: Date | number | undefined;
}

/** Holds if that part is there and, with `equals`, has this value. */
export declare type Condition = RequestPart & {
  equals?: string | number | boolean;
};

/** What `defineScheme` gives. */
export declare interface CustomScheme {
  readonly name: string;
  readonly [checked]: true;
}

/** A request whose signature has passed. Logging or serialising it shows no body. */
export declare interface Delivery<Event = WebhookEvent> {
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

/** What `drizzle()` gives. */
export declare interface DrizzleDatabase<Tx> {
  transaction(work: (tx: Tx) => Promise<unknown>): unknown;
}

/** `'native'` is the Node.js addon. `'wasm'` is the same Rust core as WebAssembly. */
export declare type Engine = 'native' | 'wasm';

/** A key that stops working at a known time, such as the previous key after a renewal. */
export declare interface ExpiringSecret {
  secret: string | undefined | null;
  /** A `Date`, Unix milliseconds or ISO 8601 (UTC if it has no zone). The key stops at that instant. */
  validUntil?: Date | number | string | undefined | null;
}

export declare interface Explanation {
  /** Whether `webhooks.verify` passes. */
  ok: boolean;
  /** The code that `webhooks.verify` throws. */
  code?: WebhookErrorCode;
  /** The mistake behind a signature that does not match. Absent when `code` already names it. */
  cause?: ExplanationCause;
  /** The cause and its fix. It holds no key, signature or body. */
  message: string;
}

export declare type ExplanationCause =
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

/** A sender whose requests your own `verify` checks. Only a receiver takes it. */
export declare interface ExternalSchemeDefinition extends Omit<
  SchemeDefinition,
  | 'algorithm'
  | 'signature'
  | 'timestamp'
  | 'toleranceSeconds'
  | 'signed'
  | 'url'
  | 'key'
  | 'keyPrefixes'
  | 'textKeyPrefix'
  | 'renewal'
  | 'imitate'
> {
  signature: 'external';
}

export declare type FieldCondition = Extract<
  Condition,
  {
    field: string;
  }
>;

/** Throw to have the event retried. What a handler returns is never sent. */
export declare type Handler<Event = WebhookEvent, Tx = undefined> = {
  handle(event: Event, context: HandlerContext<Event, Tx>): unknown;
}['handle'];

/** A handler's second argument. */
export declare interface HandlerContext<Event = WebhookEvent, Tx = undefined> {
  delivery: Delivery<Event>;
  /** Aborts when the handler outruns `handlerTimeoutMs`. */
  signal: AbortSignal;
  /** With a SQL store: what you write through it commits with the "done" mark, or not at all. */
  tx: Tx;
  /** Lower-case names, without signatures, `authorization` or `cookie`. Most senders sign none. */
  headers: Record<string, string | undefined>;
  /** The account: what your `tenant` function gave, or else what the sender names. */
  tenant: string | undefined;
  /** The host's own object, such as Express's `req`. A queue's worker has none. */
  context: unknown;
  /**
   * Sets the body of the 2xx, which is sent only if the handler succeeds. An object is sent as JSON.
   * In a queue's worker it does nothing, because the sender has had its answer.
   */
  reply: (body: string | object, contentType?: string) => void;
}

/** A request from any host. */
export declare interface HandleRequest {
  body: RawBody;
  headers: RequestHeaders;
  /** Default: `POST`. Some senders make their handshake with `GET` or `HEAD`. */
  method?: string | undefined;
  /** The path and its query, as they arrived. */
  path?: string | undefined;
  /** Anything of yours. Handlers and the `tenant` function get it as `context`. */
  context?: unknown;
}

/** Handlers by event name, with one event type for them all. */
export declare type Handlers<Event = WebhookEvent, Tx = undefined> = {
  [name: string]: Handler<Event, Tx>;
};

/** A request that tests the endpoint. A receiver answers it and runs no handler. */
export declare interface HandshakeDefinition {
  /** All must hold. */
  when: readonly Condition[];
  /** Default: any method. */
  method?: 'GET' | 'HEAD' | 'POST';
  /** It needs no signature. Its body, if that is read, may be 4 KiB. */
  unsigned?: boolean;
  /** The part that must equal the receiver's `verifyToken`. */
  token?: RequestPart;
  /** Default: the sender's success status, with no body. */
  reply?: {
    status?: number;
    headers?: Record<string, ReplyValue>;
    text?: ReplyValue;
    json?: Record<string, ReplyValue>;
  };
}

/** The events that a receiver has kept. Each method fails unless it has the `history` option. */
export declare interface History {
  /** That option's `days`, or `undefined` if it is off. */
  readonly days: number | undefined;
  /** Newest first, in constant memory. */
  find: (filter?: HistoryFilter) => AsyncIterable<KeptEvent>;
  count: (filter?: HistoryFilter) => Promise<number>;
  /** Runs the matching events that are not handled, oldest first, in this process. */
  replay: (filter?: HistoryFilter, options?: ReplayOptions) => Promise<ReplayCounts>;
  /** Removes the matching entries, and says how many. The filter must not be empty. */
  delete: (filter: HistoryFilter) => Promise<number>;
}

/** An event must meet every condition. One that is `undefined` throws. */
export declare interface HistoryFilter {
  ref?: string;
  id?: string | number | bigint;
  type?: string;
  tenant?: Tenant;
  state?: HistoryState;
  /** Received at or after this time: a `Date`, Unix milliseconds or ISO 8601. */
  since?: Date | number | string;
  /** Received before this time. */
  until?: Date | number | string;
  /** It is asked about each event that meets the other conditions, so give those too. */
  where?: (event: KeptEvent) => unknown;
}

export declare interface HistoryOptions {
  /** How long an event is kept, with its body. */
  days: number;
}

/** `pending` has yet to run: it is running, is in the queue, or lost its process or its turn. */
export declare type HistoryState = 'pending' | 'handled' | 'ignored' | 'failed';

/**
 * One verified event, waiting for a worker. It is plain JSON, and holds no key or signature.
 * Store it as it is, and give it to `receiver.process`.
 */
export declare interface Job {
  /** The version of this stored format. */
  hookvouch: number;
  scheme: string;
  namespace: string;
  /** For people who read the queue. */
  id?: string;
  type?: string;
  tenant?: string;
  [member: string]: unknown;
}

/** An event as it arrived, and what became of it. It holds no key or signature. */
export declare interface KeptEvent {
  /** Names this entry, even if the event has no id. */
  ref: string;
  scheme: string;
  id: string | undefined;
  type: string | undefined;
  tenant: string | undefined;
  state: HistoryState;
  receivedAt: Date;
  /** How many times it has run or failed. A run that lost its process is not counted. */
  attempts: number;
  /** The message of its last failure. */
  error: string | undefined;
  /** Which of the secrets signed it. */
  secretIndex: number;
  /** Those that a handler sees, except any that looks like a credential. */
  headers: Record<string, string>;
  /** The exact bytes. For an item of a batch, those of the item. */
  body: Buffer;
  /** The event as a handler gets it. */
  json<Event = WebhookEvent>(): Event;
}

/** No renewal, just renewed, the receiver has moved over, and the overlap has ended. */
export declare type KeyState = 'steady' | 'renewed' | 'moved' | 'ended';

/** What `knex()` gives. */
export declare interface KnexDatabase<Tx> {
  transactionProvider(): () => Promise<Tx>;
}

/** The events that UTILIA OS is known to send. It adds more, so other names pass too. */
export declare type KnownUtiliaEventName =
  | 'APP_ACCESS_CHANGED'
  | 'APP_HEALTH_CHANGED'
  | 'APP_INSTALLED'
  | 'APP_REINSTATED'
  | 'APP_SUBSCRIPTION_CANCELED'
  | 'APP_SUBSCRIPTION_CHANGED'
  | 'APP_SUBSCRIPTION_ENDED'
  | 'APP_SUBSCRIPTION_PAST_DUE'
  | 'APP_SUBSCRIPTION_PAUSED'
  | 'APP_SUBSCRIPTION_PRICE_CHANGE_SCHEDULED'
  | 'APP_SUBSCRIPTION_REACTIVATED'
  | 'APP_SUBSCRIPTION_REFUNDED'
  | 'APP_SUBSCRIPTION_RENEWED'
  | 'APP_SUBSCRIPTION_RESUMED'
  | 'APP_SUBSCRIPTION_STARTED'
  | 'APP_SUBSCRIPTION_TRIAL_ENDING'
  | 'APP_SUSPENDED'
  | 'APP_UNINSTALLED'
  | 'BUDGET_APPROVED'
  | 'BUDGET_CANCELLED'
  | 'BUDGET_COMMENT_ADDED'
  | 'BUDGET_COMMENT_DELETED'
  | 'BUDGET_COMMENT_UPDATED'
  | 'BUDGET_CONVERTED_TO_INVOICE'
  | 'BUDGET_CONVERTED_TO_PROJECT'
  | 'BUDGET_CONVERTED_TO_RECURRING_INVOICE'
  | 'BUDGET_CREATED'
  | 'BUDGET_DUPLICATED'
  | 'BUDGET_EXPIRED'
  | 'BUDGET_IMAGE_PLACEMENT_CREATED'
  | 'BUDGET_IMAGE_PLACEMENT_CROPPED'
  | 'BUDGET_IMAGE_PLACEMENT_DELETED'
  | 'BUDGET_IMAGE_PLACEMENT_REORDERED'
  | 'BUDGET_IMAGE_PLACEMENT_REPOSITIONED'
  | 'BUDGET_IMAGE_PLACEMENT_UPDATED'
  | 'BUDGET_PARTIALLY_SIGNED'
  | 'BUDGET_REJECTED'
  | 'BUDGET_SENT'
  | 'BUDGET_SIGNED'
  | 'BUDGET_SIGNING_LINK_EXPIRED'
  | 'BUDGET_SIGNING_LINK_GENERATED'
  | 'BUDGET_SIGNING_LINK_REGENERATED'
  | 'BUDGET_SIGNING_LINK_REVOKED'
  | 'BUDGET_UPDATED'
  | 'BUDGET_VALIDITY_EXTENDED'
  | 'BUDGET_VIEWED'
  | 'CHARGE_CANCELLED'
  | 'CHARGE_FAILED'
  | 'CHARGE_REQUIRES_ACTION'
  | 'CHARGE_RETRIES_EXHAUSTED'
  | 'CHARGE_RETRY_SCHEDULED'
  | 'CHARGE_SCHEDULED'
  | 'CHARGE_STARTED'
  | 'CHARGE_SUCCEEDED'
  | 'CHAT_AGENT_APPROVED'
  | 'CHAT_AGENT_BUDGET_EXCEEDED'
  | 'CHAT_AGENT_PENDING_APPROVAL'
  | 'CHAT_AGENT_REJECTED'
  | 'CHAT_AGENT_TASK_EXECUTED'
  | 'CHAT_APP_MENTIONED'
  | 'CHAT_CHANNEL_ARCHIVED'
  | 'CHAT_CHANNEL_CREATED'
  | 'CHAT_CHANNEL_UPDATED'
  | 'CHAT_MEMBER_ADDED'
  | 'CHAT_MEMBER_REMOVED'
  | 'CHAT_MESSAGE_CREATED'
  | 'CHAT_MESSAGE_DELETED'
  | 'CHAT_MESSAGE_UPDATED'
  | 'CLIENT_CREATED'
  | 'CLIENT_DEACTIVATED'
  | 'CLIENT_FISCAL_DATA_UPDATED'
  | 'CLIENT_LINKED_TO_GROUP'
  | 'CLIENT_REACTIVATED'
  | 'CLIENT_UNLINKED_FROM_GROUP'
  | 'CLIENT_UPDATED'
  | 'CONTACT_CREATED'
  | 'CONTACT_DELETED'
  | 'CONTACT_OPTED_IN'
  | 'CONTACT_OPTED_OUT'
  | 'CONTACT_UPDATED'
  | 'ERP_DELIVERY_NOTE_CONFIRMED'
  | 'ERP_DELIVERY_NOTE_INVOICED'
  | 'ERP_GOODS_RECEIPT_CONFIRMED'
  | 'ERP_PURCHASE_ORDER_APPROVED'
  | 'ERP_SALES_ORDER_CONFIRMED'
  | 'ERP_STOCK_BELOW_MINIMUM'
  | 'ERROR_LINKED_TO_ISSUE'
  | 'ERROR_LINKED_TO_TICKET'
  | 'ERROR_REOPENED'
  | 'ERROR_REPORTED'
  | 'ERROR_RESOLVED'
  | 'ERROR_SILENCED'
  | 'FILE_UPLOADED'
  | 'INVOICE_CANCELLED'
  | 'INVOICE_CREATED'
  | 'INVOICE_OVERDUE'
  | 'INVOICE_PAID'
  | 'INVOICE_PARTIALLY_PAID'
  | 'INVOICE_PAYMENT_FAILED'
  | 'INVOICE_RECTIFICATION_CREATED'
  | 'INVOICE_RECTIFICATION_METADATA_UPDATED'
  | 'INVOICE_RECTIFIED'
  | 'INVOICE_REFUNDED'
  | 'INVOICE_REFUND_CANCELLED'
  | 'INVOICE_REMINDER_SENT'
  | 'INVOICE_REMINDER_STATE_CHANGED'
  | 'INVOICE_SENT'
  | 'LEAD_CONVERTED'
  | 'LEAD_CREATED'
  | 'LEAD_DISQUALIFIED'
  | 'LEAD_QUALIFIED'
  | 'LEAD_SCORE_UPDATED'
  | 'LEAD_UPDATED'
  | 'PAYMENT_AUTHORIZATION_CONSUMED'
  | 'PAYMENT_AUTHORIZATION_GRANTED'
  | 'PAYMENT_AUTHORIZATION_REVOKED'
  | 'PAYMENT_METHOD_ADDED'
  | 'PAYMENT_METHOD_EXPIRING'
  | 'PAYMENT_METHOD_REMOVED'
  | 'SUBSCRIPTION_CANCELLED'
  | 'SUBSCRIPTION_COMPLETED'
  | 'SUBSCRIPTION_CREATED'
  | 'SUBSCRIPTION_INVOICE_GENERATED'
  | 'SUBSCRIPTION_PAUSED'
  | 'SUBSCRIPTION_PAYMENT_AUTHORIZATION_PENDING'
  | 'SUBSCRIPTION_RESUMED'
  | 'SUBSCRIPTION_UPDATED'
  | 'TICKET_ASSIGNED'
  | 'TICKET_CLOSED'
  | 'TICKET_CONVERTED'
  | 'TICKET_CREATED'
  | 'TICKET_REOPENED'
  | 'TICKET_REPLIED'
  | 'TICKET_RESOLVED'
  | 'USER_CREATED'
  | 'WEBHOOK_TEST';

/** A `Kysely` instance. */
export declare interface KyselyDatabase<Tx> {
  transaction(): {
    execute(work: (tx: Tx) => Promise<unknown>): Promise<unknown>;
  };
}

export declare interface KyselyStoreOptions extends SqlStoreOptions {
  /**
   * On PostgreSQL, the `Pool` that Kysely was given. Kysely hides it, and the store needs it for its
   * size, and to listen for the errors that would end your process when the server restarts.
   */
  pool?: PostgresPool | undefined;
}

/** What the receiver reads of an event from API Gateway, a function URL or a load balancer. */
export declare interface LambdaEvent {
  body?: string | null | undefined;
  isBase64Encoded?: boolean | undefined;
  headers?: Record<string, string | undefined> | null | undefined;
  multiValueHeaders?: Record<string, string[] | undefined> | null | undefined;
  httpMethod?: string | undefined;
  path?: string | undefined;
  rawPath?: string | undefined;
  rawQueryString?: string | undefined;
  queryStringParameters?: Record<string, string | undefined> | null | undefined;
  multiValueQueryStringParameters?: Record<string, string[] | undefined> | null | undefined;
  requestContext?: object | undefined;
}

export declare interface LambdaResult {
  statusCode: number;
  headers: Record<string, string>;
  /** For a load balancer with multi-value headers turned on, which reads only these. */
  multiValueHeaders?: Record<string, string[]>;
  body: string;
  isBase64Encoded?: boolean;
}

export declare interface MemoryStoreOptions {
  /** How many finished deliveries to keep; the oldest go first. Default: 100,000. */
  maxEntries?: number | undefined;
}

/** Handlers by event name, each of which may name its own event type. */
export declare type OpenHandlers<Event = WebhookEvent, Tx = undefined> = {
  [name: string]: OpenHandler<Event, Tx>;
};

export declare type Outcome =
  'handled' | 'queued' | 'duplicate' | 'ignored' | 'sample' | 'busy' | 'refused' | 'failed';

/** What became of one event, or of a request that held none. It has no key, signature or body. */
export declare interface OutcomeReport {
  outcome: Outcome;
  /** The HTTP status of the reply. For a job or an item of a batch: what it alone would get. */
  status: number;
  scheme: string;
  durationMs: number;
  /** What brought the event here. A `background` report has none. */
  source?: 'request' | 'job' | 'replay';
  /** The name in `on` that matched. */
  handler?: string;
  /** Set on every refusal and failure, and on a 2xx that came late or that the store did not record. */
  code?: WebhookErrorCode;
  /** The cause and its fix. */
  message?: string;
  /** What your code, the store or the queue threw. */
  error?: unknown;
  /** This and the next four are set only once the signature has passed. */
  id?: string | undefined;
  type?: string | undefined;
  tenant?: string;
  /** The account that the signed body names, as UTILIA's does. */
  installationId?: string | undefined;
  secretIndex?: number;
  /** The request only tested the endpoint, and no handler ran. */
  handshake?: true;
  /** The event did not get a 2xx, and its sender will not send it again unless you ask. */
  needsResend?: true;
  /** The store reported a fault in work of its own, such as pruning. There was no request. */
  background?: true;
}

/** What hookvouch uses of a `PgBoss`. */
export declare interface PgBossClient {
  insert(
    name: string,
    jobs: object[],
    options: {
      returnId: true;
    },
  ): Promise<string[] | null>;
  getQueue(name: string): Promise<{
    policy?: string | undefined;
  } | null>;
  work(
    name: string,
    options: object,
    handler: (
      jobs: {
        id: string;
        data: any;
      }[],
    ) => Promise<any>,
  ): Promise<string>;
}

/** pg-boss's own options for a job. They win over the queue's, which win over these defaults. */
export declare interface PgBossJobOptions {
  /** Default: 81, which takes three days. */
  retryLimit?: number | undefined;
  /** The first wait, in seconds. Default: 5. */
  retryDelay?: number | undefined;
  /** Whether each wait is twice the last. Default: `true`. */
  retryBackoff?: boolean | undefined;
  /** The longest wait, in seconds. Default: an hour. */
  retryDelayMax?: number | undefined;
  /** How long a job may wait for a worker before it is deleted. Default: ten years. */
  retentionSeconds?: number | undefined;
  /** How long a failed or completed job is kept. Default: 30 days. */
  deleteAfterSeconds?: number | undefined;
  /** How long a worker may show no sign of life before its job is retried. Default: 30. */
  heartbeatSeconds?: number | undefined;
  /** A job with a higher number is fetched first. */
  priority?: number | undefined;
  /** For pg-boss's `groupConcurrency`, such as one group for each tenant. */
  group?:
    | {
        id: string;
        tier?: string;
      }
    | undefined;
}

/** pg-boss's own options for a worker. */
export declare interface PgBossWorkerOptions {
  /** How many jobs are fetched and run together. Default: 25. */
  batchSize?: number | undefined;
  /** How many batches run at once, so that one slow job does not hold up the rest. Default: 4. */
  localConcurrency?: number | undefined;
  /** How often an idle worker looks for jobs. Default: 0.5, the least that pg-boss allows. */
  pollingIntervalSeconds?: number | undefined;
}

/** A `Pool` from `pg`, with a `max` of 2 or more. */
export declare interface PostgresPool {
  readonly totalCount: number;
  connect(): unknown;
  query(...args: never[]): unknown;
}

export declare type PostgresStoreOptions = SqlStoreOptions;

/** A `PrismaClient`, extended or not. */
export declare interface PrismaDatabase<Tx> {
  $connect(): unknown;
  $transaction(work: (tx: Tx) => Promise<unknown>): Promise<unknown>;
}

/** `tx` in `createReceiver<Event>` with `postgresStore`. For any other, write `<Event, Tx>`. */
export declare interface QueryTx {
  query<Row = any>(
    query:
      | string
      | {
          text: string;
          values?: unknown[];
          name?: string;
        },
    values?: unknown[],
  ): Promise<{
    rows: Row[];
    rowCount: number | null;
    command: string;
  }>;
}

/** Where a receiver stores events before it answers. */
export declare interface Queue {
  /** Resolves once every one of these jobs is stored durably, and rejects otherwise. */
  add(jobs: Job[]): PromiseLike<unknown>;
  /** The most jobs that one `add` takes. Default: 1. */
  maxBatch?: number | undefined;
  /** Throws, naming the fix, unless jobs can be stored. `receiver.ready` calls it. */
  ready?(): PromiseLike<unknown>;
}

/** The request body exactly as it arrived. `undefined` and `null` throw `WEBHOOK_BODY_MISSING`. */
export declare type RawBody = Uint8Array | ArrayBufferLike | string | undefined | null;

/** Every member works detached from this object. No request makes one reject. */
export declare interface Receiver extends Adapters {
  /**
   * Runs one job from the queue, unless its event is done already. When the queue should try again,
   * it rejects with a `WebhookError`, whose `cause` is what your handler or the store threw.
   */
  process: (job: unknown) => Promise<OutcomeReport>;
  /** With the `history` option: the events that came, to find, run again or delete. */
  history: History;
  /** Clears an id and its fingerprint, so that the event runs again when it is next sent. */
  forget: (
    id: string,
    options?: {
      tenant?: Tenant | undefined;
      installationId?: string | undefined;
    },
  ) => Promise<void>;
  /** Rejects unless the store and the queue can do their work. Call it at start-up. */
  ready: () => Promise<void>;
  /** Answers new deliveries 503, and resolves once those under way have ended. */
  close: () => Promise<void>;
}

export declare interface ReceiverOptions<
  Event = WebhookEvent,
  Tx = undefined,
  On extends {
    [name: string]: unknown;
  } = Handlers<Event, NoInfer<Tx>>,
> {
  scheme: Scheme;
  /**
   * The keys, or a function that looks them up once the headers and the clock have passed.
   * Leave it out in a queue's worker.
   */
  secrets?: Secrets | LookUps['secrets'];
  /**
   * In place of `secrets`, for a definition with `signature: 'external'`: your own check. Only `true`
   * lets a request in. Give `false` for a forgery, and throw if you cannot tell.
   */
  verify?: LookUps['verify'];
  /**
   * Names the account that a request is for, because ids are unique only within one. `null` says
   * that there is only one. A `secrets` function needs this, unless the sender signs its tenant.
   */
  tenant?: LookUps['tenant'] | null | undefined;
  /** Handlers by event name. */
  on?: On | undefined;
  /** The handler for every event that `on` does not name. */
  otherwise?: On[string] | undefined;
  /** Default: a `memoryStore()` of this receiver's own. */
  store?: Store<Tx> | undefined;
  /** Needed with `store`: one event can go to two endpoints that share it. */
  namespace?: string | undefined;
  /** Stores each event and answers at once. A worker then gives each job to `receiver.process`. */
  queue?: Queue | undefined;
  /** Keeps each genuine event in the SQL store's database, for `receiver.history`. */
  history?: HistoryOptions | undefined;
  /** For a sender that signs its URL: the address as you registered it, or a function that gives it. */
  url?: string | URL | LookUps['url'] | undefined;
  /** For a sender whose handshake shows a token: the one that you gave it. */
  verifyToken?: string | undefined;
  /** Gets every outcome, and is awaited for up to 1 s. Default: faults go to `console.error`. */
  onOutcome?: ((report: OutcomeReport) => unknown) | undefined;
  /** Whether the sender's signed test events reach handlers. Default: `false`. */
  samples?: boolean | undefined;
  /** How far the signed time may be from now, either way. Default: the sender's, usually 300, and more for a late retry. */
  toleranceSeconds?: number | undefined;
  /** Default: the sender's, usually 5 MiB. */
  maxBodyBytes?: number | undefined;
  /** The most that all the bodies held at once may take. Default: 256 MiB, or a quarter of a smaller heap. */
  maxBufferedBytes?: number | undefined;
  /** How long an upload may take. Default: 30,000. */
  bodyTimeoutMs?: number | undefined;
  /** Default: 60,000. */
  handlerTimeoutMs?: number | undefined;
  /** How long ids are kept; at least twice the tolerance. Default: 30 days. */
  retentionSeconds?: number | undefined;
  /** The clock for the window and `validUntil`, for tests. Default: `Date.now`. */
  now?: (() => Date | number) | undefined;
}

/** A client or a cluster from `redis` or `ioredis`, or a client from `@upstash/redis`. */
export declare interface RedisClient {
  eval(...args: never[]): unknown;
}

export declare interface RedisStoreOptions extends TimeoutOptions {
  /** How long a dead server's claim lasts. A live one renews it. Default: 20,000. */
  leaseMs?: number | undefined;
}

/** How many events had each outcome. `busy` and `duplicate` were run by somebody else meanwhile. */
export declare type ReplayCounts = Record<
  'handled' | 'failed' | 'ignored' | 'duplicate' | 'busy',
  number
>;

export declare interface ReplayOptions {
  /** Also runs events that are handled, once for each call. It needs a filter that is not empty. */
  again?: boolean | undefined;
  /** How many events run at once, within the store's own limit. Default: 1, which keeps their order. */
  concurrency?: number | undefined;
  /** Stops the replay. The events that are running finish, and it resolves to the counts so far. */
  signal?: AbortSignal | undefined;
}

/** What to answer the sender. */
export declare interface Reply {
  status: number;
  headers: Record<string, string>;
  /** JSON with `outcome`, and `code` on failure, unless the sender expects another reply or none. */
  body: string;
}

/** A fixed value, a part of the request, or the HMAC of one under the signing key. */
export declare type ReplyValue =
  | {
      value: string | number | boolean;
    }
  | RequestPart
  | {
      hmacOf: RequestPart;
      encoding: SignatureEncoding;
      prefix?: string;
      /** Uses the HMAC of this text as the key. An unsigned handshake needs it. */
      keyLabel?: string;
    };

/** Node's `req.headers`, a plain object in any letter case, a Fetch `Headers` or a `Map`. */
export declare type RequestHeaders =
  | {
      readonly [name: string]: string | readonly string[] | number | undefined | null;
    }
  | {
      get(name: string): string | readonly string[] | undefined | null;
    };

export declare interface RequestOptions extends ClockOptions {
  /** For a sender that signs it: the address as you registered it, with the request's query. */
  url?: string | URL | undefined;
  /** For a sender that signs it. Default: `'POST'`. */
  method?: string | undefined;
}

/** One part of a request: a field of its JSON or its form, a form field only, a header or a query parameter. */
export declare type RequestPart =
  | {
      field: string;
    }
  | {
      form: string;
    }
  | {
      header: string;
    }
  | {
      query: string;
    };

export declare type Scheme = SchemeName | CustomScheme;

/** How a sender signs, names its events and expects to be answered. */
export declare interface SchemeDefinition {
  /** Up to 64 letters, digits, `-`, `_` and `.`. It is part of a receiver's deduplication keys. */
  name: string;
  /** Default: `'hmac-sha256'`. */
  algorithm?: Algorithm;
  signature: {
    /** The header, under up to 4 names. A signature in any of them counts. `sign` writes the first. */
    headers: readonly string[];
    /** What stands between the header's items: a space or one of `,;&:|`. Leave it out if there is only one. */
    separator?: string;
    /** What comes before each signature, such as `'v1='`. */
    prefix?: string;
    encoding: SignatureEncoding;
    /** The one of `headers` in which `sign` lists every signature. The first then holds only one. */
    listHeader?: string;
    /** `sign` writes each key's signature to the next of `headers`. */
    headerForEachKey?: boolean;
  };
  /** An item of the signature header, a header or a body field. Without one, nothing stops a replay. */
  timestamp?: (
    | {
        item: string;
      }
    | {
        headers: readonly string[];
      }
    | {
        field: string;
      }
  ) & {
    unit: 's' | 'ms' | 'rfc3339';
  };
  /** The default for the option of that name. Default: 300. */
  toleranceSeconds?: number;
  /**
   * The signed text, made of `{body}`, `{timestamp}`, `{id}`, `{url}`, `{method}` and what lies
   * between them. In place of `{body}`, `{form}` is each name and value of a form, sorted.
   */
  signed: string;
  /** What the sender does to its `{url}`. */
  url?: {
    /** Characters whose percent-escapes it decodes before signing. */
    decode?: string;
    /** It signs the address with or without the port, and with `'` and spaces in the query escaped either way. */
    eitherPort?: boolean;
    /** With `{form}`: the query parameter that holds the hex SHA-256 of any other kind of body. */
    bodyHashParameter?: string;
  };
  /**
   * How a key is written: go by the sender's documentation, not by its look. `'text'`, the default,
   * uses it as it is. A public key needs `'base64'` or `'hex'`, and may then also be PEM.
   */
  key?: 'text' | 'base64' | 'hex' | 'text-or-base64';
  /** What may stand before an encoded key. Default: `['whsec_']`. */
  keyPrefixes?: readonly string[];
  /** Keys that start with this are used whole, as text, whatever `key` says. */
  textKeyPrefix?: string;
  /** Which forms it sends: only `payload=<JSON>`, or plain fields too. Default: `'never'`. */
  forms?: 'never' | 'payload' | 'fields';
  /** Where the events are, if one request brings several: `''` for a body that is an array. */
  batch?: {
    field: string;
  };
  /** In a batch, the fields of `id`, `type` and `names` are those of each item. */
  id?:
    | ValueSource
    | {
        headers: readonly string[];
        /** A request may lack the header, and then always runs. Otherwise that is a 500. */
        optional: boolean;
      };
  type?: ValueSource;
  /**
   * Other names for an event in `on`, tried in order before its type. They are made of `{type}`,
   * `{TYPE}` (in capitals, with `_` for punctuation) and fields such as `{.action}`. With
   * `when`, an event has the name only if every condition holds.
   */
  names?: readonly (
    | string
    | {
        when: readonly FieldCondition[];
        name: string;
      }
  )[];
  /**
   * The account that an event belongs to. A `field` is signed, so it scopes the stored keys, and any
   * header must equal it. A header alone only tells `secrets` and handlers.
   */
  tenant?: {
    field?: string;
    headers?: readonly string[];
  };
  /** What makes a repeat. Default: `'id'`. A receiver needs this if there is no `id`. */
  duplicates?: 'id' | 'id-and-body' | 'body' | 'never';
  /** No two events share their bytes, and a retry keeps them. So equal bodies are a repeat too. */
  uniqueBodies?: boolean;
  /** The same for an event with no id that meets any of these. Other events that lack their id always run. */
  uniqueWhen?: readonly FieldCondition[];
  /** Any of these marks a signed test event, which runs no handler unless `samples` is set. */
  samples?: readonly FieldCondition[];
  handshakes?: readonly HandshakeDefinition[];
  reply?: {
    /** The status of a success. Default: 200. */
    status?: number;
    /** A success has no body, unless a handler gives one. */
    empty?: boolean;
    /** The content type of text that a handler gives. */
    textType?: string;
    /** Default: 401. */
    refusalStatus?: number;
    /** A refusal has no body. */
    emptyRefusal?: boolean;
  };
  /** The default for the option of that name. Default: 5 MiB. */
  maxBodyBytes?: number;
  /** How long it waits for an answer, if that is known. */
  waitSeconds?: number;
  /** `false` if it never retries. Default: it retries every failure. */
  retries?:
    | false
    | {
        /** It retries only for some accounts or settings, so a receiver does not count on it. */
        optional?: boolean;
        /** How many times it sends an event in all. */
        attempts?: number;
        /** From the first attempt to the last. Default: 3 days. */
        forSeconds?: number;
        /**
         * `false` unless it is known to sign each retry with a new time. A receiver then accepts a
         * time as old as `forSeconds` and a quarter more. Left out, the window is not widened.
         */
        signedAnew?: boolean;
        /** Answers after which it gives up. A receiver sends 503 in their place, except to refuse. */
        notAfter?: readonly number[];
        /** It retries only these types. */
        onlyTypes?: readonly string[];
      };
  /** How the test sender renews a key. By default keys can overlap if a request has room for two signatures. */
  renewal?: {
    canOverlap?: boolean;
    overlapDays?: number;
    /** Answers that, during an overlap, make it resend at once with the other key. */
    resendsAfter?: readonly number[];
  };
  /** What `sign` and the command add, to look like the sender. A verifier reads none of it. */
  imitate?: {
    /** Each is text with any of `{id}`, `{type}` and `{.field}`. Of several, the first that can be filled in is used. */
    headers?: Record<string, string | readonly string[]>;
    /** The type and the body of the command's test event. Its id, type and time are filled in. */
    sample?: {
      type?: string;
      body?: object;
    };
  };
  /** Notes for people. Nothing reads them. */
  about?: object;
}

/** The built-in senders. */
export declare type SchemeName =
  | 'adyen-platform'
  | 'airtable'
  | 'anthropic'
  | 'bitbucket'
  | 'box'
  | 'calendly'
  | 'clerk'
  | 'discord'
  | 'discord-events'
  | 'docusign'
  | 'dodo-payments'
  | 'dropbox'
  | 'elevenlabs'
  | 'fullclass'
  | 'github'
  | 'gitlab'
  | 'gocardless'
  | 'grafana'
  | 'hubspot'
  | 'intercom'
  | 'jira'
  | 'lemon-squeezy'
  | 'line'
  | 'linear'
  | 'meta'
  | 'mollie'
  | 'mux'
  | 'notion'
  | 'openai'
  | 'paddle'
  | 'pagerduty'
  | 'paystack'
  | 'polar'
  | 'quickbooks'
  | 'razorpay'
  | 'replicate'
  | 'resend'
  | 'sanity'
  | 'sendgrid'
  | 'sentry'
  | 'shopify'
  | 'slack'
  | 'square'
  | 'standard-webhooks'
  | 'standard-webhooks-v1a'
  | 'stripe'
  | 'supabase'
  | 'svix'
  | 'telnyx'
  | 'twilio'
  | 'twilio-sha256'
  | 'twitch'
  | 'typeform'
  | 'utilia'
  | 'vercel'
  | 'webflow'
  | 'whatsapp'
  | 'woocommerce'
  | 'workos'
  | 'xero'
  | 'zendesk'
  | 'zoom';

/** Unset and blank entries are skipped, so `process.env.X` needs no `!`. */
export declare type Secret = string | ExpiringSecret | undefined | null;

/** One secret or up to 32. A delivery passes if any live one signed it. */
export declare type Secrets = Secret | readonly Secret[];

/** Nothing here is verified yet: treat it all as a stranger's input. */
export declare interface SecretsRequest<Context = unknown> extends TenantRequest<Context> {
  /** What your `tenant` function gave, or else what the sender's own header says. */
  tenant: string | undefined;
  /** UTILIA's `X-Utilia-Installation-Id`. */
  installationId: string | undefined;
}

/** How bytes are written as text. `base64url` has no padding. */
export declare type SignatureEncoding = 'hex' | 'base64' | 'base64url';

/** A request as its sender would send it. */
export declare interface SignedRequest {
  body: Buffer<ArrayBuffer>;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** For a sender that signs it: where to send the request. It may have gained the body's hash. */
  url?: string;
}

export declare interface SignOptions extends RequestOptions {
  scheme: Scheme;
  /** The id header. Default: a new UUID. The body is never changed, so put a body id in the body. */
  id?: string | undefined;
  /** The type header, for a sender that has one. Default: the type that the body names, if any. */
  type?: string | undefined;
}

/** Any client with a transaction callback. */
export declare interface SqlClient<Tx> {
  dialect: SqlDialect;
  /**
   * Runs `work` in a transaction, on a connection that nothing else uses meanwhile. It commits when
   * `work` resolves, and rolls back when it rejects. If the client has a time limit of its own for
   * transactions, set that to `timeoutMs`.
   */
  transaction(
    work: (tx: Tx) => Promise<void>,
    limits: {
      timeoutMs: number;
    },
  ): PromiseLike<unknown>;
  /**
   * Runs one statement, which has no parameters, in that transaction. Gives its rows as objects, or
   * anything else if it has none.
   */
  query(tx: Tx, text: string): Awaitable<unknown>;
}

export declare type SqlDialect = 'postgres' | 'mysql' | 'sqlite';

export declare interface SqlStoreOptions extends TimeoutOptions {
  /** The table to create and use, as `name` or `schema.name`. Default: `hookvouch_deliveries_v1`. */
  table?: string | undefined;
  /**
   * How many connections the client can really have at once. Default: its pool's size, or 10 where
   * that cannot be read, as with Prisma. Behind a pooler such as PgBouncer, give the pooler's size.
   */
  connections?: number | undefined;
}

/** Remembers which deliveries are done and which are being handled. */
export declare interface Store<Tx = undefined> {
  /**
   * In one atomic step: `'duplicate'` if the key or the fingerprint is done, else `'busy'` if
   * either is claimed, else a claim on both.
   */
  claim(entry: StoreEntry): Awaitable<ClaimAnswer<Tx>>;
  /** Marks one key as done without a claim. Leaves a key that is claimed or done as it is. */
  remember(
    entry: StoreKey & {
      retentionMs: number;
    },
  ): Awaitable<void>;
  /** Clears a finished key and the fingerprint that was completed with it. Leaves a live claim. */
  forget(key: StoreKey): Awaitable<void>;
  /** Whether this key is done. Without it, the receiver claims the key and releases it. */
  has?(key: StoreKey): Awaitable<boolean>;
  /** Throws, naming the fix, unless the store can do all of its work. `receiver.ready` calls it. */
  ready?(): Awaitable<void>;
  /**
   * How many claims and other calls the store can have open at once. Receivers take turns within
   * that, so stores that share a pool share this object.
   */
  capacity?: {
    readonly size: number;
  };
  /** Takes a listener for faults that no delivery shows, such as pruning that fails. */
  watch?(listener: (fault: { message: string; error: unknown }) => void): void;
}

export declare interface StoreCheck {
  name: string;
  /** Rejects, saying what it got, if the store fails this check. It uses only keys of its own. */
  run(store: Store<unknown>): Promise<void>;
}

export declare interface StoreEntry extends StoreKey {
  /** A second key for the same delivery, in the same form as `key`. */
  fingerprint?: string | undefined;
  /** How long a finished entry is kept. */
  retentionMs: number;
  /** The longest that a claim on it is needed. */
  handlerTimeoutMs: number;
}

/** Both parts are lower-case hex, hashed from the delivery, so they are safe in any key or query. */
export declare interface StoreKey {
  /** 16 characters, shared by all keys of one namespace, scheme and installation. */
  scope: string;
  /** 32 characters. It is unique without `scope`, which only says what belongs together. */
  key: string;
}

/** The name of one account with a sender. A number counts as its digits. */
export declare type Tenant = string | number | bigint;

/** Nothing here is verified yet: treat it all as a stranger's input. */
export declare interface TenantRequest<Context = unknown> {
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** With the query. It is `''` if `receiver.handle` was given none. */
  path: string;
  /** The host's own object, such as Express's `req`. */
  context: Context;
}

/** One request and its answer. */
export declare interface TestAttempt {
  /** The headers that were sent. */
  headers: Record<string, string>;
  /** `undefined` if there was no answer. */
  status: number | undefined;
  /** The answer's first 64 KiB, or why there was none. */
  reply: string;
  replyHeaders: Record<string, string>;
  /** Set if the answer came too late, or lacks the form that the sender expects. */
  problem?: string;
}

export declare interface TestDelivery {
  /** The id header, for a sender that has one. It stays the same over retries. */
  readonly id: string;
  /** `pending`: the sender will retry. `lost`: it has given up. */
  readonly state: 'delivered' | 'pending' | 'lost';
  /** The status of the last attempt. */
  readonly status: number | undefined;
  readonly attempts: readonly TestAttempt[];
}

/** A request with which the sender tests an endpoint, and its answer. */
export declare interface TestHandshake extends TestAttempt {
  /** Whether the sender would be satisfied. */
  accepted: boolean;
}

export declare interface TestSender {
  /**
   * Makes the first attempt. Text and bytes are sent as they are. An object is written as JSON,
   * with the time filled in if the sender keeps it in the body. `URLSearchParams` is a form.
   */
  send: (
    body: string | object,
    options?: {
      id?: string | undefined;
      type?: string | undefined;
    },
  ) => Promise<TestDelivery>;
  /** Makes one more attempt, signed anew, for each pending delivery, and gives those deliveries. */
  retry: () => Promise<TestDelivery[]>;
  /** Sends a delivery again whatever its state, as a dashboard's button does. */
  resend: (delivery: TestDelivery) => Promise<TestDelivery>;
  /** Tests the endpoint in each way that the sender does. Most senders have none. */
  handshake: () => Promise<TestHandshake[]>;
  /** Starts a renewal. `overlapDays` defaults to the sender's usual overlap, or else 0. */
  renewKey: (
    secret: string,
    options?: {
      overlapDays?: number | undefined;
    },
  ) => void;
  /** Tells the sender that your server uses the new key. */
  moveToNewKey: () => void;
  /** Ends the overlap now. */
  retirePreviousKey: () => void;
  readonly keyState: KeyState;
  /** Everything sent so far, oldest first. */
  readonly deliveries: readonly TestDelivery[];
}

export declare interface TestSenderOptions {
  scheme: Scheme;
  /** The key to sign with: the private one, for a sender that uses a key pair. */
  secret: string | undefined;
  /** A URL to send to, or a receiver to call with no network. */
  to: string | URL | Pick<Receiver, 'handle'>;
  /** For a sender that signs its URL: the address as it was registered. Default: `to`. */
  url?: string | URL | undefined;
  /** For a sender whose handshake brings a token that you chose. */
  verifyToken?: string | undefined;
  /** The sender's clock. Give a receiver the same `now`. Default: `Date.now`. */
  now?: (() => Date | number) | undefined;
  /** How long to wait for an answer. Default: as long as the sender does, or else 10,000. */
  timeoutMs?: number | undefined;
}

/** The envelope of every UTILIA OS event. */
export declare interface UtiliaEvent<
  Data = Record<string, unknown>,
  Name extends string = UtiliaEventName,
> {
  event: Name;
  /** When the event happened, in ISO 8601. The clock check uses the signed header, not this. */
  timestamp: string;
  app: {
    id: string;
    slug: string;
  };
  data: Data;
  meta?: {
    schemaVersion?: string;
    test?: boolean;
  };
  /** Only on dashboard samples, where it is `false`. */
  livemode?: boolean;
  /** Only for an app installed from the catalogue. */
  installation?: {
    id: string;
    organizationId: string;
    organizationName?: string | null;
  };
}

/** Known names autocomplete; any other still passes. */
export declare type UtiliaEventName = KnownUtiliaEventName | (string & {});

/** The event of that name. Its `data` is typed if UTILIA has published its fields. */
export declare type UtiliaEventOf<Name extends UtiliaEventName> = Name extends keyof UtiliaPayloads
  ? UtiliaEvent<UtiliaPayloads[Name], Name>
  : UtiliaEvent<Record<string, unknown>, Name>;

export declare type UtiliaHandlers<Tx = undefined> = OpenHandlers<AnyUtiliaEvent, Tx> & {
  [Name in KnownUtiliaEventName]?: OpenHandler<UtiliaEventOf<Name>, Tx>;
};

/** The `data` of each event whose fields UTILIA has published. */
export declare interface UtiliaPayloads {
  APP_SUBSCRIPTION_CANCELED: AppSubscription;
  APP_SUBSCRIPTION_CHANGED: AppSubscription;
  APP_SUBSCRIPTION_ENDED: AppSubscription;
  APP_SUBSCRIPTION_PAST_DUE: AppSubscription;
  APP_SUBSCRIPTION_PAUSED: AppSubscription;
  APP_SUBSCRIPTION_PRICE_CHANGE_SCHEDULED: AppSubscription;
  APP_SUBSCRIPTION_REACTIVATED: AppSubscription;
  APP_SUBSCRIPTION_REFUNDED: AppSubscription;
  APP_SUBSCRIPTION_RENEWED: AppSubscription;
  APP_SUBSCRIPTION_RESUMED: AppSubscription;
  APP_SUBSCRIPTION_STARTED: AppSubscription;
  APP_SUBSCRIPTION_TRIAL_ENDING: AppSubscription;
  CHARGE_CANCELLED: Charge & {
    cancelledAt: string;
    cancelledBy: string;
    reason?: string | null;
  };
  CHARGE_FAILED: Charge & {
    paymentIntentId?: string | null;
    failedAt: string;
    attemptNumber: number;
    failureCode?: string | null;
    failureMessage?: string | null;
    willRetry: boolean;
  };
  CHARGE_REQUIRES_ACTION: Charge & {
    paymentIntentId: string;
    /** `null` for a scheduled charge. */
    publicUrl?: string | null;
    publicLinkAvailable: boolean;
    expiresAt: string;
  };
  CHARGE_RETRIES_EXHAUSTED: Charge & {
    exhaustedAt: string;
    totalAttempts: number;
    lastFailureCode?: string | null;
    subscriptionPaused: boolean;
  };
  CHARGE_RETRY_SCHEDULED: Charge & {
    nextRetryAt: string;
    attemptNumber: number;
    attemptsRemaining: number;
  };
  CHARGE_SCHEDULED: Charge & {
    scheduledAt: string;
    cancellableUntil: string;
  };
  CHARGE_STARTED: Charge & {
    startedAt: string;
    attemptNumber: number;
  };
  CHARGE_SUCCEEDED: Charge & {
    paymentIntentId: string;
    succeededAt: string;
    invoiceFullyPaid: boolean;
  };
  INVOICE_REMINDER_SENT: Reminder & {
    reminder: {
      channel: 'EMAIL' | 'WHATSAPP';
      stepKind?: 'BEFORE_DUE' | 'ON_DUE' | 'AFTER_DUE' | null;
      tone?: 'FRIENDLY' | 'NEUTRAL' | 'FIRM' | null;
      occurrence?: number | null;
      plannedDate: string;
      sentAt: string;
      sentCount: number;
      manual: boolean;
      fallbackFromWhatsApp: boolean;
    };
  };
  INVOICE_REMINDER_STATE_CHANGED: Reminder & {
    reminders: {
      change: 'PAUSED' | 'RESUMED' | 'PROMISED' | 'STOPPED' | 'ESCALATED';
      reason?: string | null;
      pausedUntil?: string | null;
      promisedPaymentDate?: string | null;
      promisedAmount?: string | null;
    };
  };
  PAYMENT_AUTHORIZATION_CONSUMED: Open & {
    authorizationId: string;
    externalUserId: string;
    scope: string;
    invoiceId: string;
    consumedAt: string;
  };
  PAYMENT_AUTHORIZATION_GRANTED: Mandate & {
    paymentMethod: {
      id: string;
      brand?: string | null;
      last4?: string | null;
      expMonth?: number | null;
      expYear?: number | null;
    };
    consent: {
      version: string;
      ipAddress?: string | null;
      userAgent?: string | null;
      signedAt: string;
    };
    linkedSubscriptionIds?: string[];
    source?:
      | 'PORTAL_ADD_CARD'
      | 'PORTAL_PAY_INVOICE'
      | 'PORTAL_SUBSCRIPTION'
      | 'PUBLIC_SETUP_INTENT'
      | 'STAFF_DASHBOARD'
      | 'OTHER'
      | null;
  };
  PAYMENT_AUTHORIZATION_REVOKED: Mandate & {
    revokedBy: 'PORTAL_USER' | 'STAFF' | 'SYSTEM_PAYMENT_METHOD_EXPIRED' | 'SYSTEM_OTHER';
    revokedAt: string;
    revocationReason:
      | 'USER_REVOKED'
      | 'STAFF_REVOKED'
      | 'PAYMENT_METHOD_EXPIRED'
      | 'PAYMENT_METHOD_DETACHED'
      | 'OTHER';
    affectedSubscriptionIds?: string[];
  };
  PAYMENT_METHOD_EXPIRING: Open & {
    paymentMethodId: string;
    externalUserId: string;
    brand: string;
    last4: string;
    expMonth: number;
    expYear: number;
    affectedSubscriptionIds?: string[];
    affectedScheduledChargeIds?: string[];
  };
  SUBSCRIPTION_CANCELLED: Subscription & {
    cancelledAt: string;
    reason?: string | null;
  };
  SUBSCRIPTION_COMPLETED: Subscription & {
    completedAt: string;
    invoiceCount: number;
  };
  SUBSCRIPTION_CREATED: Subscription & {
    frequency: string;
    chargeMode: string;
    startDate: string;
    nextInvoiceDate?: string | null;
  };
  SUBSCRIPTION_INVOICE_GENERATED: Subscription & {
    invoiceId: string;
    invoiceNumber: string;
    amountCents: number;
    dueDate?: string | null;
    emailSent: boolean;
  };
  SUBSCRIPTION_PAUSED: Subscription & {
    pausedAt: string;
    reason?: string | null;
  };
  SUBSCRIPTION_PAYMENT_AUTHORIZATION_PENDING: Subscription & {
    nextInvoiceDate?: string | null;
    reason: string;
  };
  SUBSCRIPTION_RESUMED: Subscription & {
    resumedAt: string;
    nextInvoiceDate?: string | null;
  };
  SUBSCRIPTION_UPDATED: Subscription & {
    changes?: {
      field: string;
      from?: unknown;
      to?: unknown;
    }[];
  };
}

/**
 * A field of the JSON body (`'data.id'` reaches into an object, `'items.0'` into an array), several
 * fields joined by `.`, of which only the first must be there, or a header under up to 4 names.
 */
export declare type ValueSource =
  | ((
      | {
          field: string;
        }
      | {
          fields: readonly string[];
        }
    ) & {
      /** Read in place of the first field, if an event lacks that. */
      fallbackField?: string;
      /** Joined on as well, but only for an event that has any of them. */
      extraFields?: readonly string[];
    })
  | {
      headers: readonly string[];
    };

/** `webhooks.verify` and `webhooks.parse` for one sender and one set of keys. */
export declare interface Verifier<Event = WebhookEvent> {
  verify: <T = Event>(
    body: RawBody,
    headers: RequestHeaders,
    options?: RequestOptions,
  ) => Delivery<T>;
  parse: <T = Event>(body: RawBody, headers: RequestHeaders, options?: RequestOptions) => T;
}

export declare interface VerifierOptions {
  scheme: Scheme;
  secrets: Secrets;
  /** How far the signed time may be from now, either way. Default: 300, for most senders. */
  toleranceSeconds?: number | undefined;
}

export declare interface VerifyOptions extends RequestOptions {
  /** The sender. Left out, the headers choose between `utilia` and `fullclass` only. */
  scheme?: Scheme | undefined;
  /** How far the signed time may be from `now`, either way. Default: 300, for most senders. 0 means 0, not "off". */
  toleranceSeconds?: number | undefined;
}

/** Nothing here is verified yet: that is for you to do. */
export declare interface VerifyRequest<Context = unknown> extends SecretsRequest<Context> {
  /** The exact bytes. */
  body: Buffer;
  /** Aborts after 5 s, when the sender gets a 503. */
  signal: AbortSignal;
}

export declare type WebhookErrorCode =
  | 'WEBHOOK_SIGNATURE_MISSING'
  | 'WEBHOOK_HEADERS_INVALID'
  | 'WEBHOOK_TIMESTAMP_MISSING'
  | 'WEBHOOK_BODY_MISSING'
  | 'WEBHOOK_BODY_NOT_RAW'
  | 'WEBHOOK_SECRET_MISSING'
  | 'WEBHOOK_SECRET_INVALID'
  | 'WEBHOOK_SECRET_EXPIRED'
  | 'WEBHOOK_TIMESTAMP_INVALID'
  | 'WEBHOOK_TIMESTAMP_EXPIRED'
  | 'WEBHOOK_SIGNATURE_INVALID'
  | 'WEBHOOK_BODY_INVALID'
  | 'WEBHOOK_URL_MISSING'
  | 'WEBHOOK_BODY_TOO_LARGE'
  | 'WEBHOOK_BODY_INCOMPLETE'
  | 'WEBHOOK_ENCODING_UNSUPPORTED'
  | 'WEBHOOK_INSTALLATION_MISSING'
  | 'WEBHOOK_INSTALLATION_UNKNOWN'
  | 'WEBHOOK_INSTALLATION_MISMATCH'
  | 'WEBHOOK_TENANT_MISSING'
  | 'WEBHOOK_ID_MISSING'
  | 'WEBHOOK_TYPE_MISSING'
  | 'WEBHOOK_HANDSHAKE_REFUSED'
  | 'WEBHOOK_OVERLOADED'
  | 'WEBHOOK_CLOSING'
  | 'WEBHOOK_QUEUE_UNAVAILABLE'
  | 'WEBHOOK_JOB_INVALID'
  | 'WEBHOOK_BUSY'
  | 'WEBHOOK_REPLY_LATE'
  | 'WEBHOOK_SECRET_UNAVAILABLE'
  | 'WEBHOOK_STORE_UNAVAILABLE'
  | 'WEBHOOK_COMMIT_FAILED'
  | 'WEBHOOK_HANDLER_FAILED'
  | 'WEBHOOK_HANDLER_TIMEOUT'
  | 'WEBHOOK_SETUP_INVALID';

/** The event of a sender whose bodies have no fixed shape. Pass a type parameter to name yours. */
export declare type WebhookEvent = Record<string, unknown>;

export declare interface Webhooks {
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

// ---- Parts of those types, which are not exported ----

declare type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

/** A company's subscription to your paid catalogue app. */
declare interface AppSubscription extends Open {
  occurredAt: string;
  subscription: {
    id: string;
    status: string;
    accessAllowed: boolean;
    plan: {
      key: string;
      name: string;
    };
    interval: string;
    /** Before tax. */
    priceCents: number;
    currency?: string;
    trialEndsAt?: string | null;
    currentPeriodStart?: string | null;
    currentPeriodEnd?: string | null;
    cancelAtPeriodEnd?: boolean;
    pendingChange?: {
      planKey: string;
      interval: string;
      effectiveAt?: string | null;
    } | null;
    pauseReason?: string | null;
    endedAt?: string | null;
    endedReason?: string | null;
    simulated?: boolean;
  };
  previous?: {
    status: string;
    planKey: string;
    interval: string;
  } | null;
  reason?: string | null;
  endsAt?: string | null;
  effectiveAt?: string | null;
  refund?: {
    amountCents: number;
    full: boolean;
  } | null;
  /** No money moved: a test company made the purchase. */
  simulated?: boolean;
}

declare interface Charge extends Open {
  /** `null` for a charge that your app started itself. */
  scheduledChargeId?: string | null;
  invoiceId: string;
  invoiceNumber: string;
  externalUserId: string;
  subscriptionId?: string | null;
  amountCents: number;
  currency: string;
}

declare const checked: unique symbol;

declare type ForUtilia<Tx> = ReceiverOptions<UtiliaEvent, Tx, UtiliaHandlers<NoInfer<Tx>>>;

declare type GivesRows = {
  query(text: string): Promise<{
    rows: unknown[];
    rowCount: number | null;
  }>;
};

declare interface HandlerOfOwnEvent<Tx> {
  (event: never, context: HandlerContext<never, Tx>): unknown;
  <_Unused>(event: never, context: HandlerContext<never, Tx>): unknown;
}

declare interface LookUps {
  tenant(request: TenantRequest): Awaitable<Tenant | null | undefined>;
  secrets(request: SecretsRequest): Awaitable<Secrets>;
  url(request: SecretsRequest): Awaitable<string | URL>;
  verify(request: VerifyRequest): Awaitable<boolean>;
}

declare interface Mandate extends Open {
  mandateId: string;
  clientId: string;
  scope:
    | 'SINGLE_INVOICE'
    | 'PER_INVOICE_OPT_IN'
    | 'SCHEDULED_INVOICE'
    | 'RECURRING'
    | 'RECURRING_SUBSCRIPTION';
}

/** UTILIA adds fields, so one that is not listed here can still be read, as `unknown`. */
declare interface Open {
  [field: string]: unknown;
}

declare type OpenHandler<Event, Tx> = Handler<Event, Tx> | HandlerOfOwnEvent<Tx>;

declare interface Reminder extends Open {
  invoice: {
    id: string;
    invoiceNumber: string;
    displayNumber?: string | null;
    status: string;
    totalAmount: number;
    paidAmount: number;
    currency: string;
    issueDate: string;
    dueDate?: string | null;
  };
  externalUser: {
    externalId?: string | null;
  };
}

declare type StoreOf<Tx> = undefined extends Tx
  ? unknown
  : {
      store: Store<Tx>;
    };

declare interface Subscription extends Open {
  subscriptionId: string;
  externalUserId: string;
  name: string;
  status: string;
  periodAmountCents: number;
  currency: string;
}

declare interface TimeoutOptions {
  /** How long the server may stay silent before the call fails. Default: 4,000. */
  timeoutMs?: number | undefined;
}

declare type Utilia<Options> = Options & {
  scheme: 'utilia';
};

export {};
