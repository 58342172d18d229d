import type { Store } from './store';

export interface MemoryStoreOptions {
  /** How many finished deliveries to keep; the oldest go first. Default: 100,000. */
  maxEntries?: number | undefined;
}

/** A store for one process. It needs no set-up, and forgets everything at a restart. */
export declare function memoryStore(options?: MemoryStoreOptions): Store;

/** A client or a cluster from `redis` or `ioredis`. */
export interface RedisClient {
  eval(...args: never[]): unknown;
}

export interface RedisStoreOptions {
  /** How long a dead server's claim lasts. A live one renews it. Default: 20,000. */
  leaseMs?: number | undefined;
}

/** A store for many servers, on Redis, Redis Cluster or Valkey. Each event runs at least once. */
export declare function redisStore(client: RedisClient, options?: RedisStoreOptions): Store;

/** A `Pool` from `pg`, with a `max` of 2 or more. */
export interface PostgresPool {
  readonly totalCount: number;
  connect(): unknown;
  query(...args: never[]): unknown;
}

export interface PostgresStoreOptions {
  /** The table to create and use, as `name` or `schema.name`. Default: `hookvouch_deliveries_v1`. */
  table?: string | undefined;
}

/** A store for many servers. What a handler writes through `tx` happens exactly once. */
export declare function postgresStore<Pool extends PostgresPool>(
  pool: Pool,
  options?: PostgresStoreOptions,
): Store<Pick<Pool, 'query'>>;
