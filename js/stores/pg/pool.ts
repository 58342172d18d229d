// Keeps a pool from `pg` alive through restarts and fail-overs.
/* oxlint-disable no-underscore-dangle -- these names are pg's */
import { ignore } from '../../deadline';
import { inBackground } from '../patience';
import { surviveErrors } from '../survive-errors';
import { discard, type Client, type Pool } from './client';

export interface Upkeep {
  /** Calls `listener` for each client that the pool hands out. */
  onAcquire(listener: (client: Client) => void): void;
  /** Closes a client that is checked out, so that the pool never hands it out again. */
  discard(client: Client): void;
  /** Drops connections that nobody holds and that may have gone silent. */
  recover(timeoutMs: number): void;
}

const upkeeps = new WeakMap<Pool, Upkeep>();

export function upkeepOf(pool: Pool): Upkeep {
  const known = upkeeps.get(pool);
  if (known) return known;

  surviveErrors(pool);
  // The pool stops listening to a client that is checked out, and a lost one would end the process.
  const listened = new WeakSet<Client>();
  pool.on('acquire', (client) => {
    if (!listened.has(client)) client.on('error', ignore);
    listened.add(client);
  });

  let isRecovering = false;
  const upkeep: Upkeep = {
    onAcquire: (listener) => void pool.on('acquire', listener),
    discard,
    recover(timeoutMs) {
      dropIdle(pool);
      if (isRecovering) return;
      isRecovering = true;
      // By default `pg` waits for ever for a server's greeting, and shows such clients nowhere else.
      const connecting = pool._clients?.filter((client) => client._connecting) ?? [];
      const dropStuck = (): void => {
        isRecovering = false;
        for (const client of connecting)
          if (client._connecting) client.connection?.stream.destroy();
      };
      inBackground(setTimeout(dropStuck, timeoutMs / 2));
    },
  };
  upkeeps.set(pool, upkeep);
  return upkeep;
}

/** When one connection is silent the rest are likely to be, and finding each out costs a deadline. */
function dropIdle(pool: Pool): void {
  for (let left = pool.idleCount - pool.waitingCount; left > 0; left--)
    pool.connect().then(discard, ignore);
}
