import type * as Api from '../api';
import { native } from '../engine/load';
import { LEDGER_STATES } from '../engine/types';
import { checkOptionNames, readNumber } from '../options';

const MOST_ENTRIES = 10_000_000;

export function memoryStore(options: Api.MemoryStoreOptions = {}): Api.Store {
  checkOptionNames(options, ['maxEntries']);
  const ledger = native.ledger(
    readNumber('maxEntries', options.maxEntries, 100_000, 1, MOST_ENTRIES),
  );

  function claim(
    key: string,
    fingerprint: string,
    retentionMs: number,
  ): Api.Claim | 'busy' | 'duplicate' {
    const state = LEDGER_STATES[ledger.claim(key, fingerprint, Date.now())];
    if (state !== 'free') return state;
    return {
      tx: undefined,
      complete: () => ledger.complete(key, fingerprint, Date.now() + retentionMs),
      release: () => ledger.release(key, fingerprint),
    };
  }

  return {
    claim: ({ key, fingerprint = '', retentionMs }) => claim(key, fingerprint, retentionMs),
    remember({ key, retentionMs }) {
      const claimed = claim(key, '', retentionMs);
      if (typeof claimed === 'object') claimed.complete();
    },
    forget: ({ key }) => ledger.forget(key, ''),
  };
}
