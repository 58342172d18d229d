// Takes connections from the user's pool, always leaving one: were every connection held by a
// claim, handlers that also use the pool would wait for ever.
import { ignore, SERVICE_TIMEOUT_MS, within } from '../deadline';

export interface QueryResult {
  rows: Record<string, unknown>[];
  rowCount: number | null;
}

interface Client {
  query(...args: unknown[]): Promise<unknown>;
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
  release(destroy?: boolean): void;
}

export interface Pool {
  options: { max: number };
  connect(): Promise<Client>;
  query(text: string, values?: unknown[]): Promise<QueryResult>;
}

export interface Connection {
  query: Client['query'];
  /** Sends the last statements and returns the connection. If they fail, it is closed instead. */
  finish(text: string): Promise<unknown>;
  close(): void;
}

interface Permits {
  free: number;
  waiting: Set<() => void>;
}

// By pool, because several stores may share one.
const permitsByPool = new WeakMap<Pool, Permits>();

export async function connect(pool: Pool): Promise<Connection> {
  const permits = permitsByPool.get(pool) ?? { free: pool.options.max - 1, waiting: new Set() };
  permitsByPool.set(pool, permits);
  await takePermit(permits);
  let client: Client;
  try {
    client = await pool.connect();
  } catch (error) {
    returnPermit(permits);
    throw error;
  }
  // The pool stops listening to a client that is checked out, and a dropped one would end the process.
  client.on('error', ignore);

  const release = (destroy: boolean): void => {
    if (!destroy) client.off('error', ignore);
    client.release(destroy);
    returnPermit(permits);
  };
  return {
    query: (...args) => client.query(...args),
    close: () => release(true),
    async finish(text) {
      let result: unknown;
      try {
        result = await client.query(text);
      } catch (error) {
        release(true);
        throw error;
      }
      release(false);
      return result;
    },
  };
}

async function takePermit(permits: Permits): Promise<void> {
  if (permits.free > 0) {
    permits.free--;
    return;
  }
  let wake: () => void = ignore;
  try {
    await within(
      SERVICE_TIMEOUT_MS,
      new Promise<void>((resolve) => permits.waiting.add((wake = resolve))),
    );
  } catch (error) {
    // If the permit came with the deadline, it goes to the next in line.
    if (!permits.waiting.delete(wake)) returnPermit(permits);
    throw error;
  }
}

function returnPermit(permits: Permits): void {
  const [next] = permits.waiting;
  if (next === undefined) {
    permits.free++;
    return;
  }
  permits.waiting.delete(next);
  next();
}
