import { checkOptionNames } from '../options';
import { hangUp, type Client } from './pg/client';
import type { Upkeep } from './pg/pool';
import { tapOf } from './pg/tap';
import { adaptedStore, type SqlDialect } from './sql';
import { SQL_OPTIONS, type SqlStoreOptions } from './sql/store';
import type { Store } from './store';

/** What `knex()` gives. */
export interface KnexDatabase<Tx> {
  transactionProvider(): () => Promise<Tx>;
}

interface Internals {
  isTransaction?: boolean;
  client: { dialect: string; driverName: string; pool?: Pool };
  transaction(work: (tx: Internals) => Promise<void>): Promise<unknown>;
  raw(text: string): Promise<unknown>;
}

/** Knex's own pool, from `tarn`. */
interface Pool {
  max: number;
  free: { resource: Client }[];
  on(event: 'acquireSuccess', listener: (id: unknown, client: Client) => void): unknown;
}

/** A store in Knex's database. `tx` is Knex's transaction, and its writes happen exactly once. */
export function knexStore<Tx>(knex: KnexDatabase<Tx>, options: SqlStoreOptions = {}): Store<Tx> {
  checkOptionNames(options, SQL_OPTIONS);
  const database = knex as unknown as Internals;
  if (database?.client?.pool === undefined || database.isTransaction)
    throw new TypeError(
      'knexStore needs what knex() gives, with a `connection`, and not one of its transactions.',
    );
  const { dialect, driverName, pool } = database.client;
  const store = adaptedStore<Internals>(
    {
      dialect: dialect.replace('sqlite3', 'sqlite') as SqlDialect,
      transaction: (work) => database.transaction(work),
      async query(tx, text) {
        const result = await tx.raw(text);
        if (dialect === 'postgresql') return (result as { rows: unknown }).rows;
        return dialect === 'sqlite3' ? result : (result as unknown[])[0];
      },
      pool,
      connections: pool.max,
      tap: driverName === 'pg' ? tapOf(upkeepOf(pool)) : undefined,
    },
    options,
  );
  return store as Store<Tx>;
}

const upkeeps = new WeakMap<Pool, Upkeep>();

/** Without the flag, Knex would hand the connection out until it saw it close. */
function discard(client: Client): void {
  hangUp(Object.assign(client, { __knex__disposed: 'hookvouch closed this connection' }));
}

/** Knex has a deadline of its own for making a connection. */
function upkeepOf(pool: Pool): Upkeep {
  if (!upkeeps.has(pool)) {
    upkeeps.set(pool, {
      onAcquire: (listener) => void pool.on('acquireSuccess', (_, client) => listener(client)),
      discard,
      recover: () => pool.free.forEach(({ resource }) => discard(resource)),
    });
  }
  return upkeeps.get(pool)!;
}
