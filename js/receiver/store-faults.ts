// Reports the faults in a store's own work, which no delivery shows.
import type { Store } from '../stores/store';
import { STORE_UNAVAILABLE } from './failures';
import { tell, toReport, type Observer } from './report';
import type { Settings } from './settings';

/** Only a store's newest receiver is told. A listener for each would keep every receiver alive. */
const newest = new WeakMap<Store<unknown>, { scheme: Settings['scheme']; observe: Observer }>();

export function reportStoreFaults({ store, scheme }: Settings, observe: Observer): void {
  if (store.watch === undefined) return;
  const isWatched = newest.has(store);
  newest.set(store, { scheme, observe });
  if (!isWatched) watch(store);
}

function watch(store: Store<unknown>): void {
  store.watch!(({ message, error }) => {
    const { scheme, observe } = newest.get(store)!;
    const report = toReport(scheme, { failure: { ...STORE_UNAVAILABLE, message }, error }, 0);
    void tell(observe, [{ ...report, background: true }]);
  });
}
