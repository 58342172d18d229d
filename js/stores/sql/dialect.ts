// What the SQL stores need from a database. Statements carry their values as text, so that several
// can share a round trip and any client can send them. Each value is checked here to be harmless.
import { LONGEST_TIMER_MS } from '../../deadline';
import type { StoreEntry } from '../store';
import type { Session } from './driver';

export const PRUNE_BATCH = 2000;
const DEFAULT_TABLE = 'hookvouch_deliveries_v1';
const ABANDONED_AFTER_MS = 10_000;

export interface TableName {
  schema: string | undefined;
  name: string;
}

export interface Dialect {
  /** The statements that create the table. */
  define(table: TableName): string[];
  /** Finds the table, or creates it. Ends the session. */
  open(session: Session, table: TableName): Promise<Marks>;
}

/** The table of marks. Each call ends its session, but for a claim that is granted. */
export interface Marks {
  /** With its schema, so that nothing which a handler sets can lead to another table. */
  readonly table: TableName;
  /** Undo, for one transaction, whatever a connection's last user may have left on it. */
  readonly repairs: string[];
  claim(session: Session, entry: StoreEntry): Promise<Hold | 'duplicate' | 'busy'>;
  /** A claim and its commit in fewer steps. */
  remember?(session: Session, entry: StoreEntry): Promise<unknown>;
  has(session: Session, key: string): Promise<boolean>;
  forget(session: Session, key: string): Promise<unknown>;
  /** Deletes up to `PRUNE_BATCH` expired marks, and says how many. */
  prune(session: Session): Promise<number>;
  /** Ends a session that failed, where a rollback would leave something on its connection. */
  abandon?(session: Session): Promise<unknown>;
}

/** A granted claim. The calls that take a session act on it from another connection. */
export interface Hold {
  commit(): Promise<unknown>;
  rollback(): Promise<unknown>;
  /**
   * Ends the transaction if it still lives, as it does when it is silent or stuck in a query.
   * `mayCommit` says that the commit was sent, and must be left to finish.
   */
  interrupt?(other: Session, how: { isDropped: boolean; mayCommit: boolean }): Promise<unknown>;
  /** Whether the server has lost this transaction, or has heard nothing from it for so long. */
  isUnheard?(other: Session, forMs: number): Promise<boolean>;
}

export function readTableName(option: unknown = DEFAULT_TABLE): TableName {
  const text = typeof option === 'string' ? option.trim().toLowerCase() : '';
  const [, schema, name] = /^(?:([a-z_]\w{0,62})\.)?([a-z_]\w{0,62})$/.exec(text) ?? [];
  if (name === undefined) {
    throw new TypeError(
      '`table` must be a name of letters, digits and _, with an optional `schema.` before it.',
    );
  }
  return { schema, name };
}

export function quoteTable({ schema, name }: TableName, quote: '"' | '`'): string {
  return (schema === undefined ? [name] : [schema, name])
    .map((part) => quote + part.replaceAll(quote, quote + quote) + quote)
    .join('.');
}

/** The entry's key and its fingerprint, which may be the same. */
export function hashesOf({ key, fingerprint }: StoreEntry): string[] {
  return fingerprint && fingerprint !== key ? [key, fingerprint] : [key];
}

export function hashLiteral(hash: string | undefined): string {
  return hash ? `'${checkHash(hash)}'` : 'NULL';
}

export function checkHash(hash: string): string {
  if (/^[\da-f]{32}$/.test(hash)) return hash;
  throw new TypeError('A store key must be 32 lower-case hex digits.');
}

/** After this, a claim's process must have vanished, and the server may end its transaction. */
export function lifetimeOf(handlerTimeoutMs: number): number {
  return Math.min(Math.ceil(handlerTimeoutMs) + ABANDONED_AFTER_MS, LONGEST_TIMER_MS);
}
