import { checkOptionNames } from '../options';
import { isPool } from './pg/client';
import { upkeepOf } from './pg/pool';
import { tapOf } from './pg/tap';
import { adaptedStore, USUAL_POOL_SIZE, type SqlDialect } from './sql';
import { confineNested, type Call } from './sql/confine';
import { USED_LATE } from './sql/driver';
import { SQL_OPTIONS, type SqlStoreOptions } from './sql/store';
import type { Store } from './store';

/** What `drizzle()` gives. */
export interface DrizzleDatabase<Tx> {
  transaction(work: (tx: Tx) => Promise<unknown>): unknown;
}

interface Internals {
  session: { client: Client; prepareQuery(...args: unknown[]): Record<string, Call | undefined> };
  transaction(work: (tx: Internals) => unknown, ...more: unknown[]): Promise<unknown>;
  execute(text: string): Promise<unknown>;
  all(text: string): Promise<unknown>;
}

interface Client {
  options?: { max?: number };
  pool?: { config?: { connectionLimit?: number } };
  getConnection?: unknown;
}

interface Driver {
  dialect: SqlDialect;
  /** Whether a transaction gets a connection of its own. */
  isPooled(client: Client): boolean;
  query(tx: Internals, text: string): Promise<unknown>;
}

const PG: Driver = {
  dialect: 'postgres',
  isPooled: isPool,
  query: async (tx, text) => ((await tx.execute(text)) as { rows: unknown }).rows,
};

/** The drivers whose transactions can wait for a handler, by the kind of their session. */
const DRIVERS: Record<string, Driver> = {
  NodePgSession: PG,
  NeonSession: PG,
  PostgresJsSession: {
    dialect: 'postgres',
    isPooled: () => true,
    query: (tx, text) => tx.execute(text),
  },
  MySql2Session: {
    dialect: 'mysql',
    isPooled: (client) => client.getConnection !== undefined,
    query: async (tx, text) => ((await tx.execute(text)) as unknown[])[0],
  },
  LibSQLSession: { dialect: 'sqlite', isPooled: () => true, query: (tx, text) => tx.all(text) },
};

/** A store in Drizzle's database. `tx` is Drizzle's transaction, and its writes happen exactly once. */
export function drizzleStore<Tx>(
  db: DrizzleDatabase<Tx>,
  options: SqlStoreOptions = {},
): Store<Tx> {
  checkOptionNames(options, SQL_OPTIONS);
  const database = db as unknown as Internals;
  if (database?.session === undefined || 'rollback' in database)
    throw new TypeError(
      'drizzleStore needs what drizzle() gives, and not one of its transactions.',
    );
  const { client, constructor } = database.session;
  const kind: string = Reflect.get(constructor, Symbol.for('drizzle:entityKind'));
  const driver = DRIVERS[kind];
  if (driver === undefined) {
    throw new TypeError(
      `Drizzle's ${kind} cannot keep a transaction open while a handler awaits. Use drizzle-orm/node-postgres, /postgres-js, /neon-serverless, /mysql2 or, for SQLite, /libsql.`,
    );
  }
  if (!driver.isPooled(client))
    throw new TypeError(
      'Give drizzle() a pool, not one connection: each delivery has its own transaction.',
    );
  const store = adaptedStore<Internals>(
    {
      ...driver,
      transaction: (work) => database.transaction(work),
      confine,
      pool: client,
      connections: Number(
        client.options?.max ?? (client.pool?.config?.connectionLimit || USUAL_POOL_SIZE),
      ),
      tap: isPool(client) ? tapOf(upkeepOf(client)) : undefined,
    },
    options,
  );
  return store as Store<Tx>;
}

/** At the session, because a query may be built before the transaction is over and run after. */
function confine(tx: Internals, isOver: () => boolean): Internals {
  const session: Internals['session'] = Object.create(tx.session);
  const guarded = (call: Call): Call =>
    async function (this: unknown, ...args) {
      if (isOver()) throw new Error(USED_LATE);
      return call.apply(this, args);
    };
  session.prepareQuery = (...args) => {
    const prepared = tx.session.prepareQuery(...args);
    for (const name of ['execute', 'run', 'all', 'get', 'values'])
      if (prepared[name]) prepared[name] = guarded(prepared[name]);
    return prepared;
  };
  const transaction = guarded((work, ...more) =>
    tx.transaction(confineNested(work as Call, confine, isOver), ...more),
  );
  return Object.assign(Object.create(tx), { session, transaction });
}
