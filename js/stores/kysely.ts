import { checkOptionNames } from '../options';
import { isPool, type PostgresPool } from './pg/client';
import { upkeepOf } from './pg/pool';
import { tapOf } from './pg/tap';
import { adaptedStore, USUAL_POOL_SIZE, type SqlDialect } from './sql';
import { SQL_OPTIONS, type SqlStoreOptions } from './sql/store';
import type { Store } from './store';

/** A `Kysely` instance. */
export interface KyselyDatabase<Tx> {
  transaction(): { execute(work: (tx: Tx) => Promise<unknown>): Promise<unknown> };
}

export interface KyselyStoreOptions extends SqlStoreOptions {
  /**
   * On PostgreSQL, the `Pool` that Kysely was given. Kysely hides it, and the store needs it to drop
   * silent connections and to outlive a restart of the server.
   */
  pool?: PostgresPool | undefined;
}

interface Internals {
  isTransaction: boolean;
  getExecutor(): { adapter: Adapter };
  executeQuery(query: object): Promise<{ rows: unknown }>;
}

interface Adapter {
  supportsReturning: boolean;
  supportsTransactionalDdl: boolean;
  supportsOutput?: boolean;
}

/** A store in Kysely's database. `tx` is Kysely's transaction, and its writes happen exactly once. */
export function kyselyStore<Tx>(
  db: KyselyDatabase<Tx>,
  options: KyselyStoreOptions = {},
): Store<Tx> {
  checkOptionNames(options, [...SQL_OPTIONS, 'pool']);
  const database = db as unknown as Internals;
  if (typeof database?.getExecutor !== 'function' || database.isTransaction)
    throw new TypeError('kyselyStore needs a Kysely instance, and not one of its transactions.');
  const pool: unknown = options.pool;
  if (pool !== undefined && !isPool(pool))
    throw new TypeError(
      '`pool` must be a Pool from `pg`. For another kind, set `connections` to its size.',
    );
  const { adapter } = database.getExecutor();
  return adaptedStore<Tx>(
    {
      dialect: dialectOf(adapter),
      transaction: (work) => db.transaction().execute(work),
      query: async (tx, sql) => (await (tx as Internals).executeQuery(compiled(sql))).rows,
      pool: pool ?? adapter,
      connections: Number(pool?.options.max ?? USUAL_POOL_SIZE),
      tap: pool && tapOf(upkeepOf(pool)),
    },
    options,
  );
}

/** By what it can do, because a minifier renames classes. */
function dialectOf(adapter: Adapter): SqlDialect {
  if (adapter.supportsOutput) return 'mssql' as SqlDialect;
  if (!adapter.supportsReturning) return 'mysql';
  return adapter.supportsTransactionalDdl ? 'postgres' : 'sqlite';
}

/** What Kysely's `CompiledQuery.raw` makes. */
function compiled(sql: string): object {
  const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
  return { sql, query, parameters: [], queryId: { queryId: 'hookvouch' } };
}
