// The parts of `pg` that the stores use.
import type { Row } from '../sql/driver';

export type Query = (...args: unknown[]) => unknown;

export interface Result {
  rows: Row[];
}

export interface Client {
  query: Query;
  on(event: 'error', listener: () => void): unknown;
  end(): Promise<void>;
  /** Only on a pool's client, and new at each checkout. */
  release?(destroy?: boolean): void;
  /** Absent from `pg-native`. */
  connection?: {
    stream: { destroy(): void };
    on(event: 'readyForQuery', listener: (message: { status: string }) => void): unknown;
  };
  _connecting?: boolean;
}

export interface Pool {
  options: { max: number };
  idleCount: number;
  waitingCount: number;
  connect(): Promise<Client>;
  on(event: 'acquire', listener: (client: Client) => void): unknown;
  on(event: 'error', listener: () => void): unknown;
  _clients?: Client[];
}

/** A `Pool` from `pg`, with a `max` of 2 or more. */
export interface PostgresPool {
  readonly totalCount: number;
  connect(): unknown;
  query(...args: never[]): unknown;
}

export function isPool(value: unknown): value is Pool {
  const pool = value as Partial<Pool> | undefined;
  return typeof pool?.connect === 'function' && pool.idleCount !== undefined && !!pool.options;
}

/** Closes a connection at once, without the goodbye that a silent server would never answer. */
export function hangUp(client: Client): void {
  void client.end();
  client.connection?.stream.destroy();
}

/** Takes a checked-out client from its pool for good. Its holder may still call `release`. */
export function discard(client: Client): void {
  const { release } = client;
  if (release) client.release = () => {};
  hangUp(client);
  release?.(true);
}

/** Also takes `pg`'s form with a callback, for a function that gives a promise. */
export function withCallback(query: Query): Query {
  return (...args) => {
    const callback = args.at(-1);
    if (typeof callback !== 'function') return query(...args);
    return (query(...args.slice(0, -1)) as Promise<unknown>).then(
      (result) => callback(null, result),
      (error: unknown) => callback(error),
    );
  };
}
