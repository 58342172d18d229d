// Runs work on the table of marks: each piece in its own transaction, and within the deadline.
import { DeadlineError, ignore } from '../../deadline';
import { patience, type Wait } from '../patience';
import { lifetimeOf, type Dialect, type Marks, type TableName } from './dialect';
import type { Driver, Session } from './driver';

export type Work<Tx, Result> = (marks: Marks, session: Session<Tx>) => Promise<Result>;

export interface Database<Tx> {
  readonly timeoutMs: number;
  readonly wait: Wait;
  /** `work` must end its session, or hand it on in its result. */
  use<Result>(work: Work<Tx, Result>, lifetimeMs?: number): Promise<Result>;
  /** Ends a session in any state, and never fails. */
  abandon(session: Session): Promise<void>;
}

export function openDatabase<Tx>(
  driver: Driver<Tx>,
  dialect: Dialect,
  name: TableName,
  timeoutMs: number,
): Database<Tx> {
  const wait = patience(
    timeoutMs,
    `The database gave no connection or no answer for ${timeoutMs} ms. Check its server, and that the pool is not used up. Behind a pooler such as PgBouncer, set the store's \`connections\` to the pooler's pool size.`,
    () => driver.recover(timeoutMs),
  );
  let marks: Marks | undefined;
  let opening: Promise<Marks> | undefined;

  async function abandon(session: Session): Promise<void> {
    session.drop();
    await (marks?.abandon?.(session) ?? session.rollback()).catch(ignore);
  }

  function attempt<Result>(
    work: (session: Session<Tx>) => Promise<Result>,
    lifetimeMs: number,
    repairs: string[] = [],
  ): Promise<Result> {
    let session: Session<Tx> | undefined;
    let isLate = false;
    return wait(
      async () => {
        const begun = await driver.begin(lifetimeMs);
        // Nobody waits for this result any more.
        if (isLate) return begun.rollback() as never;
        session = begun;
        try {
          if (repairs.length > 0) await session.run(...repairs);
          return await work(session);
        } catch (error) {
          await abandon(session);
          throw error;
        }
      },
      () => {
        isLate = true;
        if (session !== undefined) void abandon(session);
      },
    );
  }

  function open(): Promise<Marks> {
    return (opening ??= attempt(
      async (session) => (marks = await dialect.open(session, marks?.table ?? name)),
      lifetimeOf(timeoutMs),
      marks?.repairs,
    ).finally(() => (opening = undefined)));
  }

  async function use<Result>(
    work: Work<Tx, Result>,
    lifetimeMs: number = lifetimeOf(timeoutMs),
  ): Promise<Result> {
    const known = marks ?? (await open());
    try {
      return await attempt((session) => work(known, session), lifetimeMs);
    } catch (error) {
      if (error instanceof DeadlineError) throw error;
      // The connection may be stale or left in a bad state, or the table gone, as after a restore.
      const reopened = await open();
      return attempt((session) => work(reopened, session), lifetimeMs, reopened.repairs);
    }
  }

  return { timeoutMs, wait, use, abandon };
}
