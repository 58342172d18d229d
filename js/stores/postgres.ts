import { checkOptionNames } from '../options';
import {
  discard,
  isPool,
  withCallback,
  type Client,
  type PostgresPool,
  type Query,
  type Result,
} from './pg/client';
import { HandlerQueries } from './pg/handler-queries';
import { upkeepOf } from './pg/pool';
import type { Driver, Row, Session } from './sql/driver';
import { postgres } from './sql/postgres';
import { SQL_OPTIONS, storeOver, type SqlStoreOptions } from './sql/store';
import type { Store } from './store';

export type PostgresStoreOptions = SqlStoreOptions;

/** A store for many servers. What a handler writes through `tx` happens exactly once. */
export function postgresStore<Pool extends PostgresPool>(
  pool: Pool,
  options: PostgresStoreOptions = {},
): Store<Pick<Pool, 'query'>> {
  checkOptionNames(options, SQL_OPTIONS);
  if (!isPool(pool)) {
    throw new TypeError(
      'postgresStore needs a Pool from `pg`, not a Client: each delivery has its own transaction.',
    );
  }
  const driver: Driver<Pick<Pool, 'query'>> = {
    pool,
    connections: Number(pool.options.max),
    begin: async () => toSession(await (pool.connect() as Promise<Client>)),
    recover: upkeepOf(pool).recover,
  };
  return storeOver(driver, postgres, options);
}

/** BEGIN goes with the first statements and COMMIT with the last, so a delivery costs two round trips. */
function toSession(client: Client): Session<{ query: Query }> {
  const send: Query = (...args) => client.query(...args);
  const handler = new HandlerQueries(client, send);
  let hasBegun = false;
  let isHeld = true;

  async function run(statements: string[], ending: string[] = []): Promise<Row[]> {
    if (!isHeld) throw new Error('The connection was dropped, because it had gone silent.');
    const all = [...(hasBegun ? [] : ['BEGIN']), ...statements, ...ending];
    hasBegun = true;
    const results = [(await send(all.join(';\n'))) as Result | Result[]].flat();
    if (ending.length > 0 && isHeld) {
      isHeld = false;
      client.release!();
    }
    return results.at(-1 - ending.length)?.rows ?? [];
  }

  return {
    tx: { query: withCallback((...args) => handler.query(...args)) },
    run: (...statements) => run(statements),
    commit: (...statements) => run(statements, ['COMMIT']),
    rollback: (...statements) => run(statements, ['ROLLBACK']),
    endWith: (...statements) => run([], statements),
    lend: () => handler,
    drop() {
      if (isHeld) discard(client);
      isHeld = false;
      return true;
    },
  };
}
