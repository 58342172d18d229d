// Whether the receiver's cost stays in step with its work, and its memory flat in an outage.
import { createReceiver, memoryStore, webhooks, type Job } from 'hookvouch';
import { batchScheme } from '../__test__/support/receiver';
import { generatedBody, KEY, RECORDS, requestHeaders } from './bodies';
import { collectGarbage, formatTime, judged, median, printTable } from './harness';

// Linear work would give 1. The garbage collector and the caches add to that.
const MOST_GROWTH = 2.5;
const OUTAGE_REQUESTS = 60_000;
const MOST_GROWTH_MB = 2;

const ignore = (): void => {};
const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

function expect(outcome: string, { body }: { body: string }): void {
  if (!body.includes(outcome)) throw new Error(`Expected ${outcome}, but got ${body}.`);
}

const batches = batchScheme();

/** Each makes its input, and gives the work to time, which starts from an empty store. */
const WORKS: Record<string, [sizes: number[], prepare: (size: number) => () => Promise<void>]> = {
  'Items in one batch': [
    [100, 1000, 10_000],
    (size) => {
      const items = times(size, (id) => ({ id, type: 'paid', email: `${id}@example.com` }));
      const request = webhooks.sign(items, KEY, { scheme: batches });
      return async () => {
        const { handle } = createReceiver({ scheme: batches, secrets: KEY, otherwise: ignore });
        expect('handled', await handle(request));
      };
    },
  ],
  'Tenants, each with its own key': [
    [100, 1000, 10_000],
    (size) => {
      const requests = times(size, (tenant) => ({
        ...webhooks.sign({ id: 'evt_1' }, `${KEY}${tenant}`, { scheme: 'stripe' }),
        path: `${tenant}`,
      }));
      return async () => {
        const { handle } = createReceiver({
          scheme: 'stripe',
          tenant: ({ path }) => path,
          secrets: ({ tenant }) => `${KEY}${tenant}`,
          otherwise: ignore,
        });
        for (const request of requests) expect('handled', await handle(request));
      };
    },
  ],
  'KB in one job, queued and then run': [
    [50, 500, 5000],
    (size) => {
      const body = generatedBody(1000 * size, RECORDS.accented);
      const request = { body, headers: requestHeaders(body, 'utilia') };
      return async () => {
        let stored = '';
        const queue = { add: async ([job]: Job[]) => (stored = JSON.stringify(job)) };
        const { handle, process: run } = createReceiver({
          scheme: 'utilia',
          secrets: KEY,
          queue,
          otherwise: ignore,
        });
        expect('queued', await handle(request));
        await run(JSON.parse(stored));
      };
    },
  ],
};

async function timeOf(work: () => Promise<void>): Promise<number> {
  const samples: number[] = [];
  for (let round = 0; round < 11; round++) {
    const start = performance.now();
    await work();
    samples.push(1e6 * (performance.now() - start));
  }
  return median(samples);
}

async function printGrowth(): Promise<void> {
  const rows: string[][] = [];
  for (const [name, [sizes, prepare]] of Object.entries(WORKS)) {
    const each: number[] = [];
    // The largest goes first, to warm the code up.
    for (const size of sizes.toReversed()) each.unshift((await timeOf(prepare(size))) / size);
    const isLinear = each[2]! < MOST_GROWTH * each[1]!;
    rows.push([name, sizes.join(', '), judged(each.map(formatTime).join(', '), isLinear)]);
  }
  printTable('As the work grows', ['Work', 'How many', 'Time for each'], rows);
}

async function printOutages(): Promise<void> {
  // As a client does, this keeps every call that has no answer.
  const unanswered: unknown[] = [];
  const silent = (): Promise<never> => new Promise((resolve) => unanswered.push(resolve));
  const request = webhooks.sign(generatedBody(1000, RECORDS.accented), KEY, { scheme: 'utilia' });
  const heapMb = (): number => (collectGarbage(), process.memoryUsage().heapUsed / 1e6);
  const rows: string[][] = [];
  for (const [name, options] of Object.entries({
    Store: { store: { ...memoryStore(), claim: silent } },
    Queue: { queue: { add: silent, maxBatch: 500 } },
    '`secrets` function': { secrets: silent },
  })) {
    const common = { secrets: KEY, namespace: 'bench', otherwise: ignore, onOutcome: ignore };
    const { handle } = createReceiver({ scheme: 'utilia', ...common, ...options });
    unanswered.length = 0;
    const before = heapMb();
    const keptAfterMore = async (): Promise<number> => {
      await offer(() => handle(request).then((reply) => expect('failed', reply)));
      return heapMb() - before;
    };
    const [first, second] = [await keptAfterMore(), await keptAfterMore()];
    const kept = `${first.toFixed(1)}, ${second.toFixed(1)} MB`;
    rows.push([name, `${unanswered.length}`, judged(kept, second - first < MOST_GROWTH_MB)]);
  }
  printTable(
    `After ${OUTAGE_REQUESTS} deliveries to a service that never answers, and as many again`,
    ['Service', 'Calls made', 'Heap kept'],
    rows,
  );
}

/** Sends an outage's deliveries over about 6 s, and waits for their answers. */
async function offer(send: () => Promise<void>): Promise<void> {
  const steps = times(60, async (step) => {
    await new Promise((resolve) => setTimeout(resolve, 100 * step));
    await Promise.all(times(OUTAGE_REQUESTS / 60, send));
  });
  await Promise.all(steps);
}

export async function receiver(): Promise<void> {
  await printGrowth();
  await printOutages();
}
