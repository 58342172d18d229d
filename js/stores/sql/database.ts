// Runs work on a table of ours: each piece in a transaction of its own, and within the deadline.
import { rootMessageOf } from '../../errors';
import type { CallOptions, CircuitBreaker } from '../../limits/circuit-breaker';
import { timedOut, withDeadline } from '../../limits/deadline';
import { readNumber } from '../../options';
import { ignore, sleep } from '../../promises';
import { breakerFor, type TimeoutOptions } from '../timeout';
import { lifetimeOf, type Dialect, type TableName } from './dialect';
import { mysql } from './mysql';
import { beginInLine } from './one-writer';
import type { Pool } from './pool';
import { postgres } from './postgres';
import type { Driver, Session } from './session';
import { sqlite } from './sqlite';

export interface Table {
  readonly name: TableName;
  define(dialect: Dialect, name: TableName): string[];
  /** Once it is open: its name with its schema, so that nothing a handler sets leads to another. */
  quoted?: string;
}

/** It must end its session, or hand it on in its result. */
export type Work<Tx, Result> = (
  session: Session<Tx>,
  table: string,
  dialect: Dialect,
) => Promise<Result>;

export interface UseOptions<Result> extends CallOptions<Result> {
  /** The longest that the transaction can be needed. */
  lifetimeMs?: number;
}

export class Database<Tx> {
  readonly pool: Pool;
  readonly breaker: CircuitBreaker;
  readonly #driver: Driver<Tx>;
  readonly #connections: number;
  #dialect: Dialect | undefined;
  #asking: Promise<Dialect> | undefined;

  constructor(driver: Driver<Tx>, options: TimeoutOptions & { connections?: number | undefined }) {
    this.#driver = driver;
    this.pool = driver.pool;
    this.breaker = breakerFor(
      options,
      (ms) =>
        `The database gave no connection or no answer for ${ms} ms. Check its server, and that the pool is not used up. If the pool has fewer than 10 connections, or is behind a pooler such as PgBouncer, set the store's \`connections\`. After a fail-over, the client needs time-outs of its own.`,
    );
    this.#connections = Math.floor(
      readNumber('connections', options.connections, driver.pool.size, 2),
    );
    this.#setDialect(
      typeof driver.dialect === 'function' ? undefined : readDialect(driver.dialect),
    );
  }

  async hasOneWriter(timeoutMs?: number): Promise<boolean> {
    const dialect = this.#dialect ?? (await this.breaker.call(() => this.#ask(), { timeoutMs }));
    return dialect === sqlite;
  }

  /** `work` gets the first of these tables, and may use the others too. */
  use<Result>(
    tables: [Table, ...Table[]],
    work: Work<Tx, Result>,
    options: UseOptions<Result> = {},
  ): Promise<Result> {
    const { lifetimeMs = lifetimeOf(this.breaker.timeoutMs) } = options;
    let session: Session<Tx> | undefined;
    let isLate = false;

    const transact = async <T>(step: (session: Session<Tx>) => Promise<T>): Promise<T> => {
      const driver = this.#driver;
      const begun = await (this.#dialect === sqlite
        ? beginInLine(driver, lifetimeMs)
        : driver.begin(lifetimeMs));
      // Nobody waits for the result any more.
      if (isLate) return begun.rollback().then(() => Promise.reject(timedOut(lifetimeMs)));
      session = begun;
      try {
        return await step(begun);
      } catch (error) {
        begun.drop?.();
        await begun.rollback().catch(ignore);
        throw error;
      }
    };

    const atHome = <T>(step: (session: Session<Tx>) => Promise<T>): Promise<T> =>
      transact(async (begun) => {
        const { restore } = this.pool.home!;
        if (restore.length > 0) await begun.run(...restore);
        return step(begun);
      });

    const open = async (dialect: Dialect): Promise<void> => {
      const home = this.pool.home ?? (await transact(dialect.findHome));
      const { schemas } = (this.pool.home ??= home);
      for (const table of tables) {
        const { schema: given, name } = table.name;
        const define = (it: TableName): string[] => table.define(dialect, it);
        const schema = await atHome((begun) =>
          dialect.openTable(begun, given ? [given] : schemas, name, define),
        );
        table.quoted = dialect.quote({ schema, name });
      }
    };

    const run = async (): Promise<Result> => {
      const dialect = this.#dialect ?? (await this.#ask());
      const doWork = (begun: Session<Tx>): Promise<Result> =>
        work(begun, tables[0].quoted!, dialect);
      if (tables.some(({ quoted }) => quoted === undefined)) await open(dialect);
      try {
        return await transact(doWork);
      } catch (error) {
        if (isLate || isLocked(error)) throw error;
        // The connection may be stale or left with another role, or the table gone after a restore.
        await open(dialect);
        return atHome(doWork);
      }
    };

    // Another process, such as `hookvouch history`, may have SQLite's one lock for a moment.
    const runWhenUnlocked = async (): Promise<Result> => {
      for (;;) {
        try {
          return await run();
        } catch (error) {
          if (isLate || !isLocked(error)) throw error;
          await sleep(Math.random() * 10);
        }
      }
    };

    return this.breaker.call(runWhenUnlocked, {
      ...options,
      onTimeout(late) {
        isLate = true;
        session?.drop?.();
        options.onTimeout?.(late);
      },
    });
  }

  /** Asking is slow, so the first calls share one question, until it has failed or timed out. */
  #ask(): Promise<Dialect> {
    if (this.#asking) return this.#asking;
    const asking = (this.#driver.dialect as () => Promise<string>)().then((name) => {
      const dialect = readDialect(name);
      this.#setDialect(dialect);
      return dialect;
    });
    withDeadline(this.breaker.timeoutMs, asking).catch(() => (this.#asking = undefined));
    return (this.#asking = asking);
  }

  /** One connection stays free: were all held by claims, handlers that use the pool would wait for ever. */
  #setDialect(dialect: Dialect | undefined): void {
    this.#dialect = dialect;
    const size = dialect === sqlite ? 1 : this.#connections - 1;
    if (!(size >= 1)) {
      throw new RangeError(
        "The store needs a pool of 2 or more connections: it leaves one for your handlers' own queries.",
      );
    }
    this.pool.capacity.size = Math.min(this.pool.capacity.size, size);
  }
}

function isLocked(error: unknown): boolean {
  return /database is locked/.test(rootMessageOf(error));
}

export function readDialect(name: unknown): Dialect {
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
