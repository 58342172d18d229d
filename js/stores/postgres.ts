import type * as Api from '../api';
import { ignore } from '../deadline';
import { checkOptionNames } from '../options';
import { toClaim } from './postgres-claim';
import { connect, type Pool, type QueryResult } from './postgres-connection';
import { hashes, PRUNE_BATCH, statements } from './postgres-sql';
import type { Tx } from './postgres-tx';
import { surviveErrors, type Emitter } from './survive-errors';

const PRUNE_EVERY_MS = 60_000;

function create(pool: Pool, options: Api.PostgresStoreOptions = {}): Api.Store<Tx> {
  checkOptionNames(options, ['table']);
  checkPool(pool);
  surviveErrors(pool as Emitter);
  const sql = statements(options.table ?? 'hookvouch_deliveries_v1');
  let created: Promise<unknown> | undefined;
  let nextPruneAt = 0;

  async function withTable<T>(work: () => Promise<T>): Promise<T> {
    try {
      await (created ??= pool.query(sql.create));
      pruneIfDue();
      return await work();
    } catch (error) {
      // The table may be what is missing, as after a restore.
      created = undefined;
      throw error;
    }
  }

  // Driven by use, not by a timer, so that it works in a function that is frozen between requests.
  function pruneIfDue(): void {
    if (Date.now() < nextPruneAt) return;
    nextPruneAt = Date.now() + PRUNE_EVERY_MS;
    pool.query(sql.prune).then(({ rowCount }) => {
      if (rowCount === PRUNE_BATCH) nextPruneAt = 0;
    }, ignore);
  }

  async function claim(entry: Api.StoreEntry): Promise<Api.Claim<Tx> | 'duplicate' | 'busy'> {
    const text = sql.claim(entry);
    const connection = await connect(pool);
    let marks: QueryResult['rows'];
    try {
      marks = ((await connection.query(text)) as QueryResult[])[1]!.rows;
    } catch (error) {
      connection.close();
      throw error;
    }
    if (marks.length === hashes(entry.key, entry.fingerprint).length) {
      const { pid, started } = marks[0]!;
      return toClaim(connection, sql.commit, () => pool.query(sql.terminate, [pid, started]));
    }
    const [, done] = (await connection.finish(sql.giveUp(entry))) as QueryResult[];
    return done!.rowCount ? 'duplicate' : 'busy';
  }

  return {
    claim: (entry) => withTable(() => claim(entry)),
    async remember({ key, retentionMs }) {
      await withTable(() => pool.query(sql.remember({ key, retentionMs })));
    },
    async forget(key) {
      await withTable(() => pool.query(sql.forget(key)));
    },
  };
}

export const postgresStore = create as unknown as typeof Api.postgresStore;

function checkPool(pool: Pool): void {
  if (typeof pool?.connect !== 'function' || pool.options?.max === undefined) {
    throw new TypeError(
      'postgresStore needs a Pool from `pg`, not a Client: each delivery has its own transaction.',
    );
  }
  if (!(pool.options.max >= 2)) {
    throw new RangeError(
      "postgresStore needs a pool with `max` of 2 or more: it leaves one connection for your handlers' own queries.",
    );
  }
}
