// SQLite has one writer at a time, and a second would block the thread that the first needs.
import { ignore } from '../../deadline';
import type { Store } from '../store';
import { hashesOf } from './dialect';
import type { Adapter } from './callback-driver';

const lastTurns = new WeakMap<object, Promise<unknown>>();

/** Starts each transaction on this client when the one before it has ended. */
export function inTurn<Tx>(adapter: Adapter<Tx>): Adapter<Tx> {
  return {
    ...adapter,
    // One for the claim; reading needs no other, and writing cannot have one.
    connections: 2,
    transaction(work, limits) {
      const before = lastTurns.get(adapter.pool) ?? Promise.resolve();
      const turn = before.then(() => adapter.transaction(work, limits));
      lastTurns.set(adapter.pool, turn.catch(ignore));
      return turn;
    },
  };
}

/** Answers for a key that is claimed without the database, which that very claim has locked. */
export function knowingClaims<Tx>(store: Store<Tx>): Store<Tx> {
  /** For each key that is claimed or being claimed, whether the claim was granted. */
  const claims = new Map<string, Promise<boolean>>();
  const rivalOf = (hashes: string[]): Promise<boolean> | undefined =>
    hashes.map((hash) => claims.get(hash)).find(Boolean);

  return {
    ...store,
    async claim(entry) {
      const hashes = hashesOf(entry);
      for (let rival; (rival = rivalOf(hashes));) if (await rival) return 'busy';
      const free = (): void => hashes.forEach((hash) => claims.delete(hash));
      const answer = Promise.resolve(store.claim(entry));
      const isGranted = answer.catch(ignore).then((claim) => {
        if (typeof claim !== 'object') free();
        return typeof claim === 'object';
      });
      for (const hash of hashes) claims.set(hash, isGranted);
      const claim = await answer;
      if (typeof claim === 'string') return claim;
      return {
        ...claim,
        complete: () => Promise.resolve(claim.complete()).finally(free),
        release: () => Promise.resolve(claim.release()).finally(free),
      };
    },
    async remember(entry) {
      if (!(await claims.get(entry.key))) await store.remember(entry);
    },
    async forget(key) {
      if (!(await claims.get(key.key))) await store.forget(key);
    },
    has: async (key) => !(await claims.get(key.key)) && store.has!(key),
  };
}
