// A granted claim, from the handler's start to the end of its transaction.
import { DeadlineError, ignore, within } from '../../deadline';
import { inBackground } from '../patience';
import type { Claim } from '../store';
import type { Database } from './database';
import type { Hold } from './dialect';
import type { Session, Traffic } from './driver';

const STARVED =
  "If the handler also uses the pool or the ORM's own client, it may have been waiting for a connection that a claim holds: use `tx` for every query or, behind a pooler such as PgBouncer, set the store's `connections` to the pooler's pool size.";

export function toClaim<Tx>(database: Database<Tx>, session: Session<Tx>, hold: Hold): Claim<Tx> {
  const traffic = session.lend();
  const stopListening = traffic && listenForSilence(database, hold, traffic, session.drop);

  function endHandlersTurn(): void {
    traffic?.close();
    stopListening?.();
  }

  /** The server runs a query on after a disconnect, and keeps the locks of a silent connection. */
  async function interrupt(mayCommit: boolean): Promise<void> {
    const how = { isDropped: session.drop(), mayCommit };
    void database.abandon(session);
    if (!hold.interrupt) return;
    const send = (): Promise<unknown> => database.use((_, other) => hold.interrupt!(other, how));
    // The first try may meet another silent connection, which it then gets rid of.
    await send().catch((error: unknown) => {
      if (error instanceof DeadlineError) send().catch(send).catch(ignore);
    });
  }

  async function release(): Promise<void> {
    endHandlersTurn();
    // ROLLBACK waits behind a running query, which not every driver can see.
    if (!traffic?.running)
      await Promise.resolve(within(database.timeoutMs / 4, hold.rollback())).catch(ignore);
    // Some libraries do not tell that their ROLLBACK failed, so this is done in any case.
    await interrupt(false);
  }

  async function complete(): Promise<void> {
    endHandlersTurn();
    if (traffic?.running) {
      // More queries may be meant to follow that one, and half of the work must not commit.
      await release();
      throw new Error('The handler ended while a query was running. Await every query.');
    }
    try {
      await database.wait(hold.commit);
    } catch (error) {
      if (!(error instanceof DeadlineError))
        await database.wait(() => database.abandon(session)).catch(ignore);
      void interrupt(true);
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
  hold: Hold,
  traffic: Traffic,
  onSilence: () => unknown,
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
    if (isUnheard && isStuck()) onSilence();
  }

  const timer = inBackground(setInterval(look, everyMs));
  return () => clearInterval(timer);
}
