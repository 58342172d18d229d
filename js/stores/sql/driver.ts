// What the SQL stores need from a client library.

export type Row = Record<string, unknown>;

/** One open transaction. A call that takes statements gives the rows of the last. */
export interface Session<Tx = unknown> {
  /** What a handler writes through. */
  readonly tx: Tx;
  run(...statements: string[]): Promise<Row[]>;
  /** Runs the statements, then commits. */
  commit(...statements: string[]): Promise<Row[]>;
  /** Ends with these statements, of which one is COMMIT, in one round trip. Not every driver can. */
  endWith?: ((...statements: string[]) => Promise<unknown>) | undefined;
  /** Runs the statements, then rolls back. */
  rollback(...statements: string[]): Promise<Row[]>;
  /** Starts the handler's turn. Gives its queries, where the driver can see them. */
  lend(): Traffic | undefined;
  /** Closes the connection without waiting for it. False if the driver cannot reach it. */
  drop(): boolean;
}

/** A handler's queries. */
export interface Traffic {
  /** How many have not ended. */
  readonly running: number;
  /** How many have. */
  readonly ended: number;
  /** Refuses any more: the connection may soon serve another delivery. */
  close(): void;
}

export interface Driver<Tx = unknown> {
  /** The same object for all stores that share connections. */
  readonly pool: object;
  /** How many connections that pool can open. */
  readonly connections: number;
  /** `lifetimeMs` is the longest that the transaction can be needed. */
  begin(lifetimeMs: number): Promise<Session<Tx>>;
  /** Drops the pool's connections that may have gone silent. */
  recover(timeoutMs: number): void;
}

export const USED_LATE = '`tx` was used after its handler ended or timed out. Await every query.';
