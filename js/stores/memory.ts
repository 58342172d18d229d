import { openLedger } from '../engine';
import { checkOptionNames, readNumber } from '../options';
import type { Claim, Store } from './store';

const MOST_ENTRIES = 10_000_000;
const DONE = -2;

export interface MemoryStoreOptions {
  /** How many finished deliveries to keep; the oldest go first. Default: 100,000. */
  maxEntries?: number | undefined;
}

/** A store for one process. It needs no set-up, and forgets everything at a restart. */
export function memoryStore(options: MemoryStoreOptions = {}): Store {
  checkOptionNames(options, ['maxEntries']);
  const ledger = openLedger(readNumber('maxEntries', options.maxEntries, 100_000, 1, MOST_ENTRIES));

  function claim(
    key: string,
    fingerprint: string,
    retentionMs: number,
  ): Claim | 'busy' | 'duplicate' {
    // The clock is slow to read, and matters only if a key is done.
    let ticket = ledger.claim(0, key, fingerprint);
    if (ticket === DONE) ticket = ledger.claim(Date.now(), key, fingerprint);
    if (ticket === undefined) throw new TypeError('A store key must be 32 hex digits.');
    if (ticket < 0) return ticket === DONE ? 'duplicate' : 'busy';
    return {
      tx: undefined,
      complete() {
        if (ticket !== undefined) ledger.complete(ticket, Date.now() + retentionMs);
        ticket = undefined;
      },
      release() {
        if (ticket !== undefined) ledger.release(ticket);
        ticket = undefined;
      },
    };
  }

  return {
    claim: ({ key, fingerprint = '', retentionMs }) => claim(key, fingerprint, retentionMs),
    remember({ key, retentionMs }) {
      const claimed = claim(key, '', retentionMs);
      if (typeof claimed === 'object') claimed.complete();
    },
    forget: ({ key }) => ledger.forget(key),
  };
}
