// A granted claim, from the handler's start to the end of its transaction.
import { DeadlineError, ignore, within } from '../../deadline';
import { inBackground } from '../patience';
import type { Claim } from '../store';
import type { Database } from './database';
import type { Hold } from './dialect';
import type { Session, Traffic } from './driver';

const STARVED =
  "No query was running on `tx`. If the handler also uses the pool or the ORM's own client, it may have been waiting for a connection that a claim holds: use `tx` for every query or, behind a pooler such as PgBouncer, set the store's `connections` to the pooler's pool size.";

export function toClaim<Tx>(database: Database<Tx>, session: Session<Tx>, hold: Hold): Claim<Tx> {
  const traffic = session.lend();
  const stopListening = traffic && listenForSilence(database, session, hold, traffic);

  function endHandlersTurn(): void {
    traffic?.close();
    stopListening?.();
  }

  /** The server runs a query on after a disconnect, and keeps the locks of a silent connection. */
  async function interrupt(sparesQuery: boolean): Promise<void> {
    const how = { isDropped: session.drop(), sparesQuery };
    void database.abandon(session);
    if (hold.interrupt) await database.use((_, other) => hold.interrupt!(other, how));
  }

  async function release(): Promise<void> {
    endHandlersTurn();
    // ROLLBACK waits behind a running query, which not every driver can see.
    if (traffic?.running) await interrupt(false);
    else
      await Promise.resolve(within(database.timeoutMs / 4, hold.rollback())).catch(() =>
        interrupt(false),
      );
    if (hold.disown) await database.use((_, other) => hold.disown!(other));
  }

  async function complete(): Promise<void> {
    endHandlersTurn();
    if (traffic?.running) {
      // More queries may be meant to follow that one, and half of the work must not commit.
      await release().catch(ignore);
      throw new Error('The handler ended while a query was running. Await every query.');
    }
    try {
      await database.wait(hold.commit);
    } catch (error) {
      // A commit that is only slow must be left to finish, or it never would.
      if (error instanceof DeadlineError) interrupt(true).catch(ignore);
      else await database.wait(() => database.abandon(session)).catch(ignore);
      throw error;
    }
  }

  return {
    tx: session.tx,
    complete,
    release,
    hint: (error) => (error instanceof DeadlineError && !traffic?.running ? STARVED : undefined),
  };
}

/**
 * A handler's query may rightly take long, so only the server can tell it from one that was lost.
 * Without this, a fail-over would leave every turn with a handler until its time-out.
 */
function listenForSilence(
  database: Database<unknown>,
  session: Session,
  hold: Hold,
  traffic: Traffic,
): (() => void) | undefined {
  if (!hold.isUnheard) return undefined;
  const everyMs = Math.ceil(database.timeoutMs / 2);
  let waitingAt: number | undefined;
  let isAsking = false;

  async function look(): Promise<void> {
    const isStuck = (): boolean => traffic.running > 0 && traffic.ended === waitingAt;
    if (isAsking) return;
    if (!isStuck()) {
      waitingAt = traffic.running > 0 ? traffic.ended : undefined;
      return;
    }
    isAsking = true;
    const isUnheard = await database
      .use((_, other) => hold.isUnheard!(other, everyMs))
      .catch(ignore);
    isAsking = false;
    if (isUnheard && isStuck()) session.drop();
  }

  const timer = inBackground(setInterval(look, everyMs));
  return () => clearInterval(timer);
}
