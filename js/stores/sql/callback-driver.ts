// Turns a client's transaction callback into a session, by keeping the callback open.
import { ignore } from '../../deadline';
import type { Awaitable } from '../store';
import type { Confine } from './confine';
import type { Driver, Row, Session, Traffic } from './driver';

/** Any client with a transaction callback. */
export interface SqlClient<Tx> {
  dialect: 'postgres' | 'mysql' | 'sqlite';
  /**
   * Runs `work` in a transaction, on a connection that nothing else uses meanwhile. It commits when
   * `work` resolves, and rolls back when it rejects. If the client has a time limit of its own for
   * transactions, set that to `timeoutMs`.
   */
  transaction(work: (tx: Tx) => Promise<void>, limits: { timeoutMs: number }): PromiseLike<unknown>;
  /**
   * Runs one statement, which has no parameters, in that transaction. Gives its rows as objects, or
   * anything else if it has none.
   */
  query(tx: Tx, text: string): Awaitable<unknown>;
}

/** A way past the client to its connections, which a callback hides. */
export interface Tap {
  /** Undefined while the pool is out of reach. */
  follow(): Line | undefined;
  recover(timeoutMs: number): void;
}

/** The connection under one transaction. */
export interface Line {
  /** Sends statements that the tap will know for ours. It joins them into one round trip. */
  send(statements: string[], query: (text: string) => Awaitable<unknown>): Promise<unknown>;
  /** Has these statements sent in place of the library's COMMIT. */
  replaceCommit(statements: string[]): void;
  lend(): Traffic;
  drop(): boolean;
  /** The transaction is over. */
  end(): void;
}

export interface Adapter<Tx> extends SqlClient<Tx> {
  pool: object;
  connections: number;
  tap?: Tap | undefined;
  /** For a library whose `tx` still works after its callback. */
  confine?: Confine<Tx>;
}

export function callbackDriver<Tx>(adapter: Adapter<Tx>): Driver<Tx> {
  return {
    pool: adapter.pool,
    connections: adapter.connections,
    recover: (timeoutMs) => adapter.tap?.recover(timeoutMs),
    begin: (timeoutMs) =>
      new Promise((resolve, reject) => {
        const work = (tx: Tx): Promise<void> =>
          new Promise((commit, rollback) =>
            resolve(toSession(adapter, tx, { commit, rollback, outcome: () => outcome })),
          );
        const outcome: Promise<unknown> = (async () => adapter.transaction(work, { timeoutMs }))();
        outcome.then(
          () => reject(new TypeError('`transaction` never called its callback.')),
          reject,
        );
      }),
  };
}

interface Callback {
  commit(): void;
  rollback(reason: Error): void;
  outcome(): Promise<unknown>;
}

/** One object, because making an error costs a stack trace. */
let rollingBack: Error | undefined;

function toSession<Tx>(adapter: Adapter<Tx>, tx: Tx, callback: Callback): Session<Tx> {
  const line = adapter.tap?.follow();
  let isOver = false;
  let hasSettled = false;
  const settled = (): void => {
    isOver = hasSettled = true;
    line?.end();
  };
  // A library may call back before `transaction` has returned.
  const outcome = Promise.resolve().then(callback.outcome);
  outcome.then(settled, settled);

  async function query(text: string): Promise<unknown> {
    return isOver ? failAsOver() : adapter.query(tx, text);
  }

  async function failAsOver(): Promise<never> {
    if (hasSettled) await outcome;
    throw new Error(
      'The client ended the transaction before its callback had resolved. The store needs one that waits for an async callback.',
    );
  }

  async function run(...statements: string[]): Promise<Row[]> {
    let result: unknown;
    if (line && statements.length > 0) result = await line.send(statements, query);
    else for (const statement of statements) result = await query(statement);
    return Array.isArray(result) ? result : [];
  }

  function commit(): Promise<unknown> {
    if (isOver) return failAsOver();
    isOver = true;
    callback.commit();
    return outcome;
  }

  return {
    tx: adapter.confine?.(tx, () => isOver) ?? tx,
    run,
    commit: async (...statements) => {
      const rows = await run(...statements);
      await commit();
      return rows;
    },
    endWith:
      line &&
      ((...statements) => {
        line.replaceCommit(statements);
        return commit();
      }),
    async rollback(...statements) {
      try {
        return await run(...statements);
      } finally {
        isOver = true;
        // A library that has given the transaction up would roll back its connection's next one.
        if (!hasSettled)
          callback.rollback((rollingBack ??= new Error('hookvouch rolled back this transaction.')));
        await outcome.catch(ignore);
      }
    },
    lend: () => line?.lend(),
    drop: () => line?.drop() ?? false,
  };
}
