// The logic of every SQL store, over a driver for the client and a dialect for the database.
import { DeadlineError, ignore } from '../../deadline';
import { readNumber } from '../../options';
import { readTimeout, type SilenceOptions } from '../patience';
import { randomKey } from '../random-key';
import type { Store, StoreEntry } from '../store';
import { toClaim } from './claim';
import { openDatabase, type Database } from './database';
import { lifetimeOf, PRUNE_BATCH, readTableName, type Dialect } from './dialect';
import type { Driver } from './driver';

const PRUNE_EVERY_MS = 60_000;
const RIGHTS = 'SELECT, INSERT, UPDATE and DELETE';

export const SQL_OPTIONS: readonly string[] = ['table', 'connections', 'timeoutMs'];

export interface SqlStoreOptions extends SilenceOptions {
  /** The table to create and use, as `name` or `schema.name`. Default: `hookvouch_deliveries_v1`. */
  table?: string | undefined;
  /**
   * How many connections the client can really have at once. Default: its pool's size, or 10 where
   * that cannot be read. Behind a pooler such as PgBouncer, give the pooler's pool size.
   */
  connections?: number | undefined;
}

const capacities = new WeakMap<object, { size: number }>();

export function storeOver<Tx>(
  driver: Driver<Tx>,
  dialect: Dialect,
  options: SqlStoreOptions,
): Store<Tx> {
  const table = readTableName(options.table);
  const database = openDatabase(driver, dialect, table, readTimeout(options));
  const listeners = new Set<Parameters<NonNullable<Store['watch']>>[0]>();
  const prune = (): Promise<number> => database.use((marks, session) => marks.prune(session));
  const has = (key: string): Promise<boolean> =>
    database.use((marks, session) => marks.has(session, key));
  let nextPruneAt = 0;

  // Driven by use, not by a timer, so that it works in a function that is frozen between requests.
  function pruneIfDue(): void {
    if (Date.now() < nextPruneAt) return;
    nextPruneAt = Date.now() + PRUNE_EVERY_MS;
    prune()
      .then((count) => {
        if (count === PRUNE_BATCH) nextPruneAt = 0;
      }, reportPruning)
      .catch(ignore);
  }

  async function reportPruning(error: unknown): Promise<void> {
    // If this fails too, the database is down or closed, which deliveries show by themselves.
    await has('0'.repeat(32));
    const message = `Expired marks could not be deleted from ${table.name}, so it grows. The store needs ${RIGHTS} on it.`;
    for (const listener of listeners) listener({ message, error });
  }

  return {
    capacity: shareCapacity(driver, options),

    async claim(entry) {
      pruneIfDue();
      const answer = await database.use(async (marks, session) => {
        const hold = await marks.claim(session, entry);
        return typeof hold === 'string' ? hold : { session, hold };
      }, lifetimeOf(entry.handlerTimeoutMs));
      return typeof answer === 'string' ? answer : toClaim(database, answer.session, answer.hold);
    },

    async remember({ scope, key, retentionMs }) {
      pruneIfDue();
      await remember(database, { scope, key, retentionMs, handlerTimeoutMs: 0 });
    },

    has: ({ key }) => has(key),

    async forget({ key }) {
      await database.use((marks, session) => marks.forget(session, key));
    },

    // Doing the work, with a mark that has expired already, finds what a list of rights would miss.
    async ready() {
      const key = randomKey();
      try {
        await remember(database, {
          scope: key.slice(16),
          key,
          retentionMs: 0,
          handlerTimeoutMs: 0,
        });
        await prune();
      } catch (cause) {
        if (cause instanceof DeadlineError) throw cause;
        throw new Error(
          `The store cannot use its table ${table.name}: ${describe(cause)}\nIt needs a connection, and ${RIGHTS} on that table. If it may not create tables, run the SQL from sqlStoreSchema() yourself.`,
          { cause },
        );
      }
    },

    watch: (listener) => void listeners.add(listener),
  };
}

function remember(database: Database<unknown>, entry: StoreEntry): Promise<unknown> {
  return database.use(async (marks, session) => {
    if (marks.remember) return marks.remember(session, entry);
    const hold = await marks.claim(session, entry);
    return typeof hold === 'string' ? hold : hold.commit();
  });
}

/** Leaves one connection: were all held by claims, handlers that use the pool would wait for ever. */
function shareCapacity(driver: Driver, options: SqlStoreOptions): { size: number } {
  const connections = Math.floor(
    readNumber('connections', options.connections, driver.connections, 2),
  );
  if (!(connections >= 2)) {
    throw new RangeError(
      "The store needs a pool of 2 or more connections: it leaves one for your handlers' own queries.",
    );
  }
  const capacity = capacities.get(driver.pool) ?? { size: Infinity };
  capacities.set(driver.pool, capacity);
  capacity.size = Math.min(capacity.size, connections - 1);
  return capacity;
}

/** Some libraries wrap the server's message in one that only repeats the statement. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? describe(error.cause) : error.message.trim();
}
