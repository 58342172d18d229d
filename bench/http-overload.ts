// What a receiver still handles when it is offered many times its store's capacity.
import { overloadable } from '../__test__/support/fault/overload';
import { DATABASES } from '../__test__/support/fault/rig';
import { formatTime, judged, printTable } from './harness';

const STORES = {
  postgres: 'PostgreSQL, 10 ms away, with a pool of 10',
  redis: 'Redis, slowed to 125 commands a second',
};

export async function overload(): Promise<void> {
  const rows: string[][] = [];
  for (const [name, title] of Object.entries(STORES)) {
    const endings: (() => unknown)[] = [];
    const scope = { after: (end: () => unknown) => endings.unshift(end) };
    try {
      const offer = await overloadable(scope, await DATABASES[name](scope), 4);
      for (const times of [5, 25]) {
        const { capacity, handled, medianRefusalMs, slowRefusalMs } = await offer(times, 14);
        rows.push([
          title,
          capacity.toFixed(1),
          `${times}x`,
          judged(`${Math.round((100 * handled) / capacity)}%`, handled >= 0.9 * capacity),
          judged(formatTime(1e6 * medianRefusalMs), medianRefusalMs < 1000),
          formatTime(1e6 * slowRefusalMs),
        ]);
      }
    } finally {
      for (const end of endings) await end();
    }
  }
  printTable(
    'Seconds 7 to 14 of an overload, with a handler that takes 200 ms',
    ['Store', 'Capacity a second', 'Offered', 'Handled', 'Refusal, median', 'Refusal, 99%'],
    rows,
  );
}
