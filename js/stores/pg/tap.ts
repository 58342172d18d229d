// Reaches the `pg` clients under an ORM. No ORM lets its caller drop a silent connection or see
// whether a query is still running, so each client's `query` is wrapped, as tracers do. Queries
// that are not ours or a handler's pass through as they are.
import { ignore } from '../../deadline';
import { inBackground } from '../patience';
import type { Line, Tap } from '../sql/callback-driver';
import { hangUp, withCallback, type Client, type Query } from './client';
import { HandlerQueries } from './handler-queries';
import type { Upkeep } from './pool';

const LABEL = '/* hookvouch ';
const NOT_ITS_POOL = '`pool` must be the very Pool that this ORM was given.';

interface Followed {
  client?: Client;
  /** The client's own `query`. */
  send?: Query;
  /** Its `release` at the time, which tells this checkout from a later one. */
  checkout?: unknown;
  handler?: HandlerQueries;
  /** What to send in place of the ORM's COMMIT. */
  ending?: string | undefined;
}

// For all pools, so that two copies of this package or two pools never share a label.
const followed = new Map<string, Followed>();
const taps = new WeakMap<Upkeep, Tap>();
let labelPrefix: string | undefined;
let labels = 0;

export function tapOf(upkeep: Upkeep): Tap {
  const known = taps.get(upkeep);
  if (known) return known;

  const wrapped = new WeakSet<Client>();
  /** When each unanswered BEGIN was sent. Until it is answered, we cannot tell whose it is. */
  const beginning = new Map<Client, number>();
  upkeep.onAcquire((client) => {
    if (!wrapped.has(client)) wrap(client, beginning);
    wrapped.add(client);
  });

  function dropUnanswered(forMs: number): void {
    for (const [client, since] of beginning)
      if (performance.now() - since >= forMs && beginning.delete(client)) hangUp(client);
  }

  let nextLook: unknown;
  const tap: Tap = {
    follow: () => follow(upkeep),
    recover(timeoutMs) {
      upkeep.recover(timeoutMs);
      dropUnanswered(timeoutMs * 0.75);
      const lookAgain = (): void => {
        nextLook = undefined;
        dropUnanswered(timeoutMs * 0.75);
      };
      nextLook ??= inBackground(setTimeout(lookAgain, timeoutMs));
    },
  };
  taps.set(upkeep, tap);
  return tap;
}

function wrap(client: Client, beginning: Map<Client, number>): void {
  const send: Query = client.query.bind(client);
  let current: Followed | undefined;

  const sendOurs = withCallback(async (...args) => {
    const results = await send(...args);
    // An ORM expects one result, and `pg` gives one for each statement.
    return Array.isArray(results) ? results.at(-1) : results;
  });
  const sendHandlers = withCallback((...args) => current!.handler!.query(...args));
  const sendEnding = withCallback(async () => {
    const { ending } = current!;
    current!.ending = undefined;
    try {
      return await sendOurs(ending);
    } catch (error) {
      // After a failed COMMIT, an ORM takes the transaction to be over.
      await (send('ROLLBACK') as Promise<unknown>).catch(ignore);
      throw error;
    }
  });
  const sendBegin = withCallback(async (...args) => {
    const checkout = client.release;
    beginning.set(client, performance.now());
    try {
      return await send(...args);
    } catch (error) {
      hangUp(client);
      reclaim(client, checkout);
      throw error;
    } finally {
      beginning.delete(client);
    }
  });

  client.query = (...args) => {
    if (current?.handler?.isClosed === false) return sendHandlers(...args);
    const config = args[0] as string | { text?: unknown } | undefined;
    const text = typeof config === 'string' ? config : config?.text;
    if (typeof text !== 'string') return send(...args);
    if (current?.ending && /^commit\b/i.test(text)) return sendEnding(...args);
    const ours = text.startsWith(LABEL) && followed.get(text.slice(0, text.indexOf('*/') + 2));
    if (!ours) return /^begin;?$/i.test(text) ? sendBegin(...args) : send(...args);
    current = Object.assign(ours, { client, send, checkout: client.release });
    return sendOurs(...args);
  };
}

/** Drizzle never releases a client whose BEGIN failed, so each such failure would shrink the pool. */
function reclaim(client: Client, checkout: Client['release']): void {
  const release = (): void => {
    client.release = ignore;
    try {
      checkout?.(true);
    } catch {
      // Its holder has released it.
    }
  };
  inBackground(setTimeout(release, 100));
}

function follow(upkeep: Upkeep): Line {
  labelPrefix ??= `${LABEL}${crypto.randomUUID().slice(0, 8)} `;
  const label = `${labelPrefix}${labels++} */`;
  const line: Followed = {};
  followed.set(label, line);
  return {
    async send(statements, query) {
      const rows = await query(`${label} ${statements.join(';\n')}`);
      if (line.client === undefined) throw new TypeError(NOT_ITS_POOL);
      return rows;
    },
    replaceCommit: (statements) => void (line.ending = statements.join(';\n')),
    lend: () => (line.handler = new HandlerQueries(line.client!, line.send!)),
    drop() {
      const { client } = line;
      if (client && followed.has(label) && client.release === line.checkout) upkeep.discard(client);
      return client !== undefined;
    },
    end() {
      line.handler?.close();
      line.ending = undefined;
      followed.delete(label);
    },
  };
}
