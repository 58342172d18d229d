// The guides' whole servers and scripts, as they are written, on a real PostgreSQL.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { createTestSender } from 'hookvouch';
import pg from 'pg';
import { runShell } from '../../support/cli';
import { sampleFolder } from '../../support/compile';
import { noPostgres, noRedis, startPostgres, startRedis } from '../../support/databases';
import { KEY, signed } from '../../support/fixtures';
import {
  eventually,
  freePort,
  start,
  startServer,
  stdoutOf,
  stop,
  succeed,
} from '../../support/process';
import { oldNode, openPgBoss } from '../../support/queues.mjs';
import { recording } from '../../support/receiver';
import { readPage, sample, sampleFiles } from '../../support/samples';

const QUEUE_GUIDE = 'docs/guides/queue.md';

const EVENTS = {
  utilia: [{ event: 'INVOICE_PAID', data: {} }, { id: 'same' }],
  fullclass: [{}, { id: 'same', type: 'payment.succeeded' }],
  stripe: [{ id: 'same', type: 'invoice.paid' }],
  github: [{}, { id: 'same', type: 'push' }],
};

const runLine = (line, options) => runShell(line, options).then(stdoutOf);

/** The sample's first line starts the server, which is running already. */
const runSend = (lines, url) => runLine(lines.replace(/.*\n/, ''), { url });

async function openDatabase(table) {
  const database = await startPostgres();
  const pool = new pg.Pool({ connectionString: database.url });
  await pool.query(table);
  return { pool, url: database.url, close: () => pool.end().then(database.close) };
}

test(
  "the README's receiver writes once, and the command finds it",
  { skip: noPostgres() },
  async (t) => {
    const database = await openDatabase('CREATE TABLE paid (id text)');
    const server = `import express from 'express';
    import { receiver } from './receivers.mjs';
    express().post('/webhooks/utilia', receiver.node).listen(process.env.PORT);`;
    const cwd = sampleFolder('readme-receiver', {
      ...sampleFiles('README.md', 'receivers.mjs'),
      'server.mjs': server,
    });
    const options = {
      cwd,
      env: { DATABASE_URL: database.url, UTILIA_WEBHOOK_SECRET: 'whsec_example' },
    };
    const url = await startServer(t, process.execPath, ['server.mjs'], options);
    t.after(database.close);
    const send = sample('README.md', 'echo ');
    for (const outcome of [/"handled"/, /"duplicate"/])
      assert.match(await runLine(send, { url }), outcome);
    assert.deepEqual((await database.pool.query('TABLE paid')).rows, [{ id: 'inv_1' }]);
    const [list, replay] = readPage('README.md').match(/npx hookvouch history.*/g);
    assert.match(await runLine(list, options), /receiver +handled +1 +INVOICE_PAID/);
    assert.match(await runLine(replay, options), /^0 handled/);
  },
);

test("the receiver guide's server skips a repeat", { skip: noPostgres() }, async (t) => {
  const guide = (text) => sample('docs/guides/receiver.md', text);
  const database = await openDatabase(guide('CREATE TABLE'));
  const url = await startServer(t, process.execPath, ['server.mjs'], {
    cwd: sampleFolder('receiver-guide', { 'server.mjs': guide('receiver.ready()') }),
    env: { DATABASE_URL: database.url, UTILIA_WEBHOOK_SECRET: 'whsec_example' },
  });
  t.after(database.close);
  for (const outcome of [/"handled"/, /"duplicate"/])
    assert.match(await runSend(guide('hookvouch send'), url), outcome);
  assert.equal((await database.pool.query('TABLE paid_invoices')).rowCount, 1);
});

for (const [name, skip] of [
  ['pg-boss.mjs', oldNode() || noPostgres()],
  ['bullmq.mjs', noRedis() || noPostgres()],
]) {
  test(`the queue guide's ${name} answers, and then writes the row`, { skip }, async (t) => {
    const database = await openDatabase(sample(QUEUE_GUIDE, 'CREATE TABLE'));
    const redis = name === 'bullmq.mjs' ? await startRedis() : undefined;
    const url = await startServer(t, process.execPath, [name], {
      cwd: sampleFolder(name, sampleFiles(QUEUE_GUIDE, name)),
      env: {
        DATABASE_URL: database.url,
        REDIS_URL: redis?.url,
        GITHUB_WEBHOOK_SECRET: 'whsec_example',
      },
    });
    t.after(() => Promise.all([database.close(), redis?.close()]));
    assert.match(await runSend(sample(QUEUE_GUIDE, 'hookvouch send'), url), /"queued"/);
    await eventually(
      async () => (await database.pool.query('TABLE builds')).rows[0]?.commit === 'abc123',
    );
  });
}

test(
  "the queue guide's worker runs apart, with no key",
  { skip: oldNode() || noPostgres() },
  async (t) => {
    const database = await startPostgres();
    const [setUp] = sample(QUEUE_GUIDE, '// pg-boss.mjs').split('const receiver');
    const [web, worker] = sample(QUEUE_GUIDE, '// In the web').split('// In the worker');
    const cwd = sampleFolder('workers-apart', {
      'web.mjs': `${setUp} const app = express();\n${web} app.listen(process.env.PORT);`,
      'worker.mjs': setUp + worker,
    });
    const env = { DATABASE_URL: database.url };
    const url = await startServer(t, process.execPath, ['web.mjs'], {
      cwd,
      env: { ...env, GITHUB_WEBHOOK_SECRET: 'whsec_example' },
    });
    const working = start(process.execPath, ['worker.mjs'], { cwd, env });
    t.after(() => stop(working).then(database.close));
    let printed = '';
    working.stdout.on('data', (chunk) => (printed += chunk));
    assert.match(await runSend(sample(QUEUE_GUIDE, 'hookvouch send'), url), /"queued"/);
    await eventually(() => printed.includes('abc123'));
  },
);

test('four senders share a store, and stop together', { skip: noPostgres() }, async (t) => {
  const database = await startPostgres();
  const env = { DATABASE_URL: database.url, PORT: await freePort() };
  for (const name of Object.keys(EVENTS)) env[`${name.toUpperCase()}_WEBHOOK_SECRET`] = KEY;
  const files = sampleFiles('docs/guides/receiver.md', 'many-receivers.mjs', 'many-senders.mjs');
  const cwd = sampleFolder('many-senders', files);
  const server = start(process.execPath, ['many-senders.mjs'], { cwd, env, stdio: 'ignore' });
  t.after(() => stop(server).then(database.close));
  const url = `http://127.0.0.1:${env.PORT}/webhooks`;
  await eventually(() => fetch(url));

  for (const [scheme, event] of Object.entries(EVENTS)) {
    const sender = createTestSender({ scheme, secret: KEY, to: `${url}/${scheme}` });
    const { attempts } = await sender.resend(await sender.send(...event));
    assert.deepEqual(
      attempts.map(({ reply }) => JSON.parse(reply).outcome),
      ['handled', 'duplicate'],
    );
  }
  server.kill('SIGTERM');
  assert.deepEqual(await once(server, 'exit'), [0, null]);
  const listed = await runLine('npx hookvouch history many-receivers.mjs list', { cwd, env });
  assert.deepEqual(listed.match(/\w+(?= +handled)/g), Object.keys(EVENTS));
});

test(
  "the queue guide's query finds a job that is still being retried",
  { skip: oldNode() || noPostgres() },
  async (t) => {
    const database = await startPostgres();
    const engine = await openPgBoss(database.url);
    const pool = new pg.Pool({ connectionString: database.url });
    t.after(() => Promise.all([engine.close(), pool.end()]).then(database.close));
    const otherwise = () => assert.fail('The ledger is closed.');
    const { receiver, send } = recording({ scheme: 'github', queue: engine.queue, otherwise });
    await send(signed('github', {}, { id: 'dlv_1', type: 'push' }));
    await engine.work(receiver);
    await eventually(
      async () => (await pool.query("SELECT FROM pgboss.job WHERE state = 'retry'")).rowCount,
    );
    await engine.client.offWork(engine.name);

    const printed = await succeed(process.execPath, ['retry-jobs.mjs'], {
      cwd: sampleFolder('failed-jobs', sampleFiles(QUEUE_GUIDE, 'retry-jobs.mjs')),
      env: { DATABASE_URL: database.url },
    });
    assert.match(printed, /^retry dlv_1 push .*The ledger is closed/s);
  },
);
