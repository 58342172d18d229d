import { isThenable } from '../../deadline';
import { checkOptionNames, requireFunction } from '../../options';
import type { Store } from '../store';
import { callbackDriver, type Adapter, type SqlClient } from './callback-driver';
import { confineCalls } from './confine';
import { readTableName, type Dialect } from './dialect';
import { mysql } from './mysql';
import { inTurn, knowingClaims } from './one-writer';
import { postgres } from './postgres';
import { sqlite } from './sqlite';
import { SQL_OPTIONS, storeOver, type SqlStoreOptions } from './store';

/** What `pg`, `mysql2`, `postgres` and Knex all default to. */
export const USUAL_POOL_SIZE = 10;

export type SqlDialect = SqlClient<unknown>['dialect'];

/**
 * A store for any client with a transaction callback, on PostgreSQL, MySQL or SQLite. `tx` is that
 * client's own transaction, and what a handler writes through it happens exactly once.
 */
export function sqlStore<Tx>(client: SqlClient<Tx>, options: SqlStoreOptions = {}): Store<Tx> {
  checkOptionNames(options, SQL_OPTIONS);
  requireFunction("sqlStore's `transaction`", client?.transaction);
  requireFunction("sqlStore's `query`", client.query);
  return adaptedStore(
    {
      dialect: client.dialect,
      transaction: (work, limits) => asyncTransaction(client, work, limits),
      query: (tx, text) => client.query(tx, text),
      confine: confineCalls,
      pool: client,
      connections: USUAL_POOL_SIZE,
    },
    options,
  );
}

/** A synchronous transaction has ended by the time it returns, so `work` must not start in one. */
function asyncTransaction<Tx>(
  client: SqlClient<Tx>,
  ...[work, limits]: Parameters<SqlClient<Tx>['transaction']>
): PromiseLike<unknown> {
  let outcome: PromiseLike<unknown> | undefined;
  outcome = client.transaction(async (tx) => {
    await Promise.resolve();
    if (isThenable(outcome)) await work(tx);
  }, limits);
  if (isThenable(outcome)) return outcome;
  throw new TypeError(
    "sqlStore's `transaction` gave no promise. The store needs one that waits for an async callback.",
  );
}

/** `sqlStore`, with what our own adapters know about their library's pool. */
export function adaptedStore<Tx>(adapter: Adapter<Tx>, options: SqlStoreOptions): Store<Tx> {
  const dialect = readDialect(adapter.dialect);
  if (dialect !== sqlite) return storeOver(callbackDriver(adapter), dialect, options);
  const driver = callbackDriver(inTurn(adapter));
  return knowingClaims(storeOver(driver, dialect, { ...options, connections: undefined }));
}

/** The SQL that creates the table of a SQL store, for your own migrations. */
export function sqlStoreSchema(
  dialect: SqlDialect,
  options: Pick<SqlStoreOptions, 'table'> = {},
): string {
  checkOptionNames(options, ['table']);
  const statements = readDialect(dialect).define(readTableName(options.table));
  return statements.map((statement) => `${statement};\n`).join('');
}

function readDialect(name: unknown): Dialect {
  switch (typeof name === 'string' && name.trim().toLowerCase()) {
    case 'postgres':
    case 'postgresql':
      return postgres;
    case 'mysql':
    case 'mariadb':
      return mysql;
    case 'sqlite':
      return sqlite;
    default:
      throw new TypeError(
        `The store works on 'postgres', 'mysql' and 'sqlite', and this database is ${JSON.stringify(name)}. For any other, use redisStore.`,
      );
  }
}
