// A claim is an open transaction that already holds the mark, so the two commit or vanish together.
import type { Claim } from '../api';
import type { Connection } from './postgres-connection';
import { toTx, type Tx } from './postgres-tx';

/** `terminate` stops the transaction from outside, for when a query is still running in it. */
export function toClaim(
  connection: Connection,
  commit: string,
  terminate: () => Promise<unknown>,
): Claim<Tx> {
  const activity = { isOpen: true, running: 0 };

  async function release(): Promise<void> {
    activity.isOpen = false;
    if (activity.running === 0) {
      await connection.finish('ROLLBACK');
      return;
    }
    // ROLLBACK would wait behind that query, and the server runs it on after a disconnect.
    connection.close();
    await terminate();
  }

  async function complete(): Promise<void> {
    if (activity.running > 0) {
      // More queries may be meant to follow that one, and half of the work must not commit.
      await release();
      throw new Error('The handler ended while a query was running. Await every query.');
    }
    activity.isOpen = false;
    await connection.finish(commit);
  }

  return { tx: toTx(connection, activity), complete, release };
}
