import assert from 'node:assert/strict';
import { test } from 'node:test';
import pg from 'pg';
import { requireVendor } from '../ecosystem';
import { noPostgres, startPostgres } from '../support/databases';
import { webAndWorker } from '../support/queue-conformance';

test('graphile-worker fits as a queue of your own', { skip: noPostgres() }, async (t) => {
  const { Logger, makeWorkerUtils, runOnce } = requireVendor('graphile-worker');
  const server = await startPostgres();
  const pgPool = new pg.Pool({ connectionString: server.url });
  pgPool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const options = { pgPool, logger: new Logger(() => () => {}) };
  const utils = await makeWorkerUtils(options);
  t.after(async () => {
    await utils.release();
    await pgPool.end();
    await server.close();
  });
  await utils.migrate();

  const queue = {
    maxBatch: 500,
    add: (jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'webhook', payload }))),
  };

  const texts = ['a', 'b\0', 'c'];
  const seen = [];
  const { worker, send } = webAndWorker(queue, ({ text }) => void seen.push(text));
  const replies = await Promise.all(texts.map((text) => send({ text })));
  assert.deepEqual([replies, seen], [texts.map(() => '200 queued'), []]);
  await runOnce({ ...options, taskList: { webhook: (job) => worker.process(job) } });
  assert.deepEqual(seen.toSorted(), texts);
});
