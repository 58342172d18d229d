// Memory and time over two million calls, each run in a process of its own.
import { createReceiver, createVerifier, webhooks } from 'hookvouch';
import {
  collectGarbage,
  formatTime,
  judged,
  measureApart,
  printTable,
  sink,
  type Work,
} from './harness';

const MILLION = 1e6;
const CALLS_A_READING = 200_000;
const KEY = 'key';

const WORKS: Record<string, () => Work> = {
  'Every verifying call in turn'() {
    const { body, headers } = webhooks.sign('{"event":"PAID","id":820982911946154508}', KEY, {
      scheme: 'utilia',
    });
    const [verifier, clock] = [
      createVerifier({ scheme: 'utilia', secrets: KEY }),
      { now: Date.now() },
    ];
    const calls = [
      () => verifier.verify(body, headers, clock).type,
      () => webhooks.parse(body, headers, ['other'.repeat(40), KEY], clock),
      () => webhooks.sign(body, KEY, { scheme: 'utilia' }),
      () => webhooks.verify(body, headers, 'other', clock),
    ];
    let count = 0;
    return () => {
      try {
        return calls[count++ % calls.length]!();
      } catch (error) {
        return error;
      }
    };
  },
  'A receiver with `memoryStore`'() {
    const receiver = createReceiver({ scheme: 'utilia', secrets: KEY, otherwise() {} });
    let count = 0;
    return () =>
      receiver.handle(
        webhooks.sign(`{"number":${count++}}`, KEY, { scheme: 'utilia', id: `${count}` }),
      );
  },
};

interface Reading {
  ns: number;
  heap: number;
  rss: number;
}

async function run(work: Work): Promise<void> {
  const readings: Reading[] = [];
  const rssAtStart = process.memoryUsage.rss();
  while (readings.length < 10) {
    const start = performance.now();
    for (let call = 0; call < CALLS_A_READING; call++) {
      sink.last = await work();
      // Node frees native objects between turns of the event loop, as it would in a server.
      if (call % 1000 === 0) await new Promise(setImmediate);
    }
    const ns = (MILLION * (performance.now() - start)) / CALLS_A_READING;
    collectGarbage();
    const { heapUsed, external, rss } = process.memoryUsage();
    readings.push({ ns, heap: (heapUsed + external) / MILLION, rss: (rss - rssAtStart) / MILLION });
  }
  console.log(JSON.stringify(readings));
}

export function memory(): void {
  const rows = Object.keys(WORKS).map((name) => {
    const readings = measureApart<Reading[]>(__filename, name);
    const [early, late] = [readings[1]!, readings[9]!];
    const megabytes = (key: 'heap' | 'rss') =>
      `${early[key].toFixed(0)}, ${late[key].toFixed(0)} MB`;
    return [
      name,
      judged(`${formatTime(early.ns)}, ${formatTime(late.ns)}`, late.ns < 1.5 * early.ns),
      judged(megabytes('heap'), late.heap < early.heap + 8),
      judged(megabytes('rss'), late.rss < Math.min(100, early.rss + 24)),
    ];
  });
  printTable(
    'After 400,000 calls, and after two million',
    ['Work', 'Time a call', 'Heap', 'Added to the process'],
    rows,
  );
}

if (require.main === module) void run(WORKS[process.argv[2]!]!());
