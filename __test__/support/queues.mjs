// The real queue engines behind one shape. It is plain JavaScript, so that child processes start fast.
import { createRequire } from 'node:module';
import { bullmqQueue, pgBossQueue, pgBossWorker } from 'hookvouch';

export const requireVendor = createRequire(new URL('../ecosystem/', import.meta.url));

/** The reason to skip, on a Node.js that pg-boss does not run on. */
export const oldNode = () =>
  parseInt(process.versions.node) < 22 && 'SKIPPED: pg-boss needs Node.js 22, so it was not tested';

// The tests crash the servers on purpose.
const ignore = () => {};

/** With `isHasty`, retries and the search for dead workers take seconds, not minutes. */
export async function openPgBoss(url, { name = 'webhooks', isHasty, settings, jobOptions } = {}) {
  const { PgBoss } = requireVendor('pg-boss');
  const boss = new PgBoss({
    connectionString: url,
    ...(isHasty && { superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 }),
    ...settings,
  }).on('error', ignore);
  await boss.start({ attempts: 6 });
  await boss.createQueue(name);
  const count = async (states) => {
    const text = 'SELECT count(*)::int FROM pgboss.job WHERE name = $1 AND state = ANY($2)';
    return (await boss.getDb().executeSql(text, [name, states])).rows[0].count;
  };
  return {
    name,
    client: boss,
    queue: pgBossQueue(boss, name, {
      ...(isHasty && { retryDelay: 1, retryDelayMax: 1, heartbeatSeconds: 3 }),
      ...jobOptions,
    }),
    work: (receiver) => pgBossWorker(boss, name, receiver),
    unfinished: () => count(['created', 'retry', 'active']),
    failed: () => count(['failed']),
    close: () => boss.stop({ graceful: false }),
  };
}

export async function openBullmq(url, { name = 'webhooks', isHasty, settings, jobOptions } = {}) {
  const { Queue, Worker } = requireVendor('bullmq');
  const connection = { url, ...settings };
  const defaultJobOptions = { ...(isHasty && { attempts: 80, backoff: 500 }), ...jobOptions };
  const queue = new Queue(name, { connection, defaultJobOptions }).on('error', ignore);
  await queue.waitUntilReady();
  const workers = [];
  return {
    name,
    client: queue,
    queue: bullmqQueue(queue),
    async work(receiver) {
      const worker = new Worker(name, (job) => receiver.process(job.data), {
        connection,
        concurrency: 25,
        maxStalledCount: 20,
        ...(isHasty && { lockDuration: 3000, stalledInterval: 1000, runRetryDelay: 500 }),
      });
      workers.push(worker.on('error', ignore));
    },
    unfinished: () => queue.getJobCountByTypes('waiting', 'delayed', 'active'),
    failed: () => queue.getFailedCount(),
    close: () => Promise.all([...workers.map((worker) => worker.close(true)), queue.close()]),
  };
}

export const openQueue = (url, options) =>
  (url.startsWith('redis') ? openBullmq : openPgBoss)(url, options);
