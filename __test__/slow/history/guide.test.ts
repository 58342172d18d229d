// The on-call guide as it is written, in a new folder with only SQLite.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createTestSender } from 'hookvouch';
import { requireVendor } from '../../ecosystem';
import { CLI, runShell } from '../../support/cli';
import { sampleFolder } from '../../support/compile';
import { noPostgres, noRedis, startPostgres, startRedis } from '../../support/databases';
import { event, signed } from '../../support/fixtures';
import { all, keeping } from '../../support/history';
import { ON_SQLITE } from '../../support/orms';
import { execute, folderWith, start, startServer, stop, succeed } from '../../support/process';
import { oldNode, openQueue } from '../../support/queues.mjs';
import { sample, sampleFiles } from '../../support/samples';

const GUIDE = 'docs/guides/on-call.md';
const KEY = 'whsec_example';

async function deploy(t, name, more = {}, changedFiles = {}) {
  const files = sampleFiles(GUIDE, 'receivers.mjs', 'server.mjs');
  const cwd = sampleFolder(name, { ...files, ...changedFiles });
  const env = { UTILIA_WEBHOOK_SECRET: KEY, HOOKVOUCH_SECRET: KEY };
  const url = await startServer(t, process.execPath, ['server.mjs'], {
    cwd,
    env: { ...env, ...more },
    stdio: 'ignore',
  });
  const shell = (line) => runShell(line, { url, cwd, env });
  return {
    cwd,
    shell,
    history: (args) => shell(`npx hookvouch history receivers.mjs ${args}`),
    /** Runs the guide's line that holds this text. */
    run: (text, ending = '') =>
      shell(
        sample(GUIDE, text)
          .split('\n')
          .find((line) => line.includes(text)) + ending,
      ),
    send: (body, id, secret = KEY) =>
      createTestSender({ scheme: 'utilia', secret, to: `${url}/webhooks/utilia` }).send(body, {
        id,
      }),
  };
}

test('each answer of the guide works', async (t) => {
  const { cwd, shell, run, send } = await deploy(t, 'on-call', {
    BROKEN: '1',
    UTILIA_WEBHOOK_SECRET_PREVIOUS: 'old',
  });
  assert.match((await shell(sample(GUIDE, '--id dlv_1\n'))).stdout, /not accepted 500/);
  await send({ event: 'INVOICE_CREATED', data: {} }, 'dlv_2', 'old');

  const row = /Z +utilia +failed +1 +INVOICE_PAID +dlv_1 +[\da-f]{32} +The ledger is closed\.\n$/;
  assert.match((await run('list --contains inv_1')).stdout, row);
  assert.match((await run('list --state failed')).stdout, row);
  assert.match((await run('list --state pending')).stderr, /No event matches/);
  assert.match((await run('secretIndex')).stdout, /^ *1 "secretIndex":0\n *1 "secretIndex":1\n$/);

  const unasked = await run('replay --state failed');
  assert.deepEqual([unasked.code, unasked.stdout], [2, '']);
  assert.match(unasked.stderr, /1 event matches.*--yes/s);
  for (const text of ['replay --state failed', 'replay --again']) {
    const { code, stdout, stderr } = await run(text, ' --yes');
    assert.deepEqual([code, stdout], [0, '1 handled, 0 failed, 0 ignored, 0 duplicate, 0 busy\n']);
    assert.match(stderr, /Paid: inv_1/);
  }

  const module = join(cwd, 'receivers.mjs');
  writeFileSync(
    module,
    readFileSync(module, 'utf8').replace(' on: {', ' on: { INVOICE_CREATED() {},'),
  );
  assert.match((await run('replay --type', ' --yes')).stdout, /^1 handled/);

  await run('> event.json');
  const laptop = await deploy(t, 'on-call-laptop');
  writeFileSync(join(laptop.cwd, 'event.json'), readFileSync(join(cwd, 'event.json')));
  assert.match((await laptop.run('utilia event.json')).stdout, /accepted 200.*handled/);
  const [here, there] = [run, laptop.run].map(async (on) =>
    JSON.parse((await on('show --id dlv_1')).stdout),
  );
  assert.deepEqual([(await there).body, (await there).ref], [(await here).body, (await here).ref]);

  await run('> found.jsonl');
  assert.equal(JSON.parse(readFileSync(join(cwd, 'found.jsonl'))).id, 'dlv_1');
  assert.equal((await run('delete --contains', ' --yes')).stdout, '1 deleted\n');
  assert.equal((await run('> event.json')).code, 1);
  assert.match((await run('utilia event.json')).stderr, /The body is empty/);

  const database = requireVendor('@libsql/client').createClient({ url: `file:${cwd}/app.db` });
  await database.executeMultiple('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  const files = ['app.db', 'app.db-wal'].map((name) => readFileSync(join(cwd, name))).join();
  assert.deepEqual([files.includes('dlv_2'), files.includes('ana@example.com')], [true, false]);
});

test('a parked event gets its 200, and runs again once it is off the list', async (t) => {
  const receivers = sample(GUIDE, '// receivers.mjs').replace(
    /INVOICE_PAID.*?\},\n/s,
    sample(GUIDE, 'PARKED_IDS'),
  );
  const { history, send } = await deploy(
    t,
    'on-call-parked',
    { PARKED_IDS: 'dlv_0, dlv_1' },
    { 'receivers.mjs': receivers },
  );
  // With no `data`, the handler throws unless it skips the event.
  await send({ event: 'INVOICE_PAID' }, 'dlv_1');
  await send({ event: 'INVOICE_PAID', n: 2 }, 'dlv_2');
  assert.deepEqual((await history('list')).stdout.match(/handled|failed/g), ['failed', 'handled']);
  assert.match((await history('replay --again --id dlv_1 --yes')).stdout, /^0 handled, 1 failed/);
});

test('the command finds escaped text, refuses slips, and prints nothing that drives a terminal', async (t) => {
  const { history, send } = await deploy(t, 'on-call-text');
  for (const [id, text] of Object.entries({
    json: String.raw`Jos\u00e9 O'Neil\/\u0040x`,
    nested: String.raw`{\"a\":\"JOS\\u00c9 O'NEIL\\/@X\"}`,
    form: 'Jos%C3%A9+O%27Neil%2F%40x',
    html: 'Jose\u0301 O&#39;Neil/&#x40;x',
    other: 'Jose ONeil',
  }))
    await send(`{"event":"A","text":"${text}"}`, id);
  const found = await history(`list --contains " josé o'neil/@x " --json`);
  assert.deepEqual(found.stdout.match(/(?<="id":")\w+/g), ['html', 'form', 'nested', 'json']);

  const attack = '\x1b[2J\x9b\r\u202e';
  await send({ event: attack, text: attack }, 'attack');
  for (const args of ['list', 'list --json', 'show --id attack']) {
    const { stdout } = await history(args);
    assert.match(stdout, /\\u001b\[2J/);
    assert.doesNotMatch(stdout.replaceAll('\n', ''), /\p{C}/u);
  }

  for (const [args, message] of [
    ['delete --yes', /needs a filter/],
    ['replay --again --yes', /needs a filter/],
    ['delete --contains "" --yes', /is empty/],
    ['delete --until 7 --yes', /needs a unit/],
    ['delete --id a --id b --yes', /given twice/],
    ['delete --type A --limit 1 --yes', /takes no --limit/],
    ['show', /Several events/],
    ['show --json', /Several events/],
    ['list --receiver stripe', /one of: utilia/],
  ]) {
    const { code, stdout, stderr } = await history(args);
    assert.deepEqual([code, stdout, message.test(stderr)], [2, '', true], args);
  }
  assert.equal((await history('list --json')).stdout.trim().split('\n').length, 6);
});

test('a module that never finishes loading is named', async (t) => {
  const cwd = folderWith(t, { 'server.mjs': 'await new Promise(() => setInterval(Date, 1000));' });
  const command = start(process.execPath, [CLI, 'history', 'server.mjs', 'list'], { cwd });
  t.after(() => stop(command));
  assert.match(`${await once(command.stderr, 'data')}`, /server.mjs is still loading.*no server/);
});

test('the command replays beside a server that is taking deliveries', async (t) => {
  const { history, send } = await deploy(t, 'on-call-busy');
  const paid = (id) => send({ event: 'INVOICE_PAID', data: { id } }, id);
  for (let count = 0; count < 100; count++) await paid(`old_${count}`);
  const ended = new AbortController();
  const replaying = history('replay --again --contains old_ --yes --json').finally(() =>
    ended.abort(),
  );
  const statuses = new Set();
  while (!ended.signal.aborted) statuses.add((await paid(crypto.randomUUID())).status);
  const replayed = await replaying;
  assert.deepEqual([JSON.parse(replayed.stdout).handled, [...statuses]], [100, [200]]);
});

for (const [script, skip, startBroker, variable] of [
  ['erase-jobs.mjs', oldNode() || noPostgres(), startPostgres, 'DATABASE_URL'],
  ['erase-bullmq-jobs.mjs', noRedis(), startRedis, 'REDIS_URL'],
]) {
  test(
    `${script} deletes the jobs of the events that were found, and no other`,
    { skip },
    async (t) => {
      const broker = await startBroker();
      const engine = await openQueue(broker.url);
      t.after(() => engine.close().then(broker.close));
      const orm = ON_SQLITE.Drizzle(join(folderWith(t), 'app.db'));
      t.after(orm.close);
      const found = [];
      for (const scheme of ['utilia', 'fullclass', 'github', 'paystack']) {
        const { send, history } = keeping(orm)({ scheme, queue: engine.queue });
        for (const name of ['ana', 'bo'])
          await send(signed(scheme, event('PAID', { name }), { type: 'PAID' }));
        found.push(...(await all(history.find({ where: (kept) => kept.json().name === 'ana' }))));
      }
      await succeed(process.execPath, [script, engine.name], {
        cwd: sampleFolder(script, sampleFiles(GUIDE, script)),
        env: { [variable]: broker.url },
        // A line with no ref must not match every job.
        input: [...found.map(({ ref }) => ({ ref })), {}]
          .map((line) => JSON.stringify(line))
          .join('\n'),
      });
      const left = await (engine.client.findJobs?.(engine.name) ?? engine.client.getJobs());
      assert.deepEqual(
        left.map(({ data }) => JSON.parse(data.body).name),
        Array(4).fill('bo'),
      );
    },
  );
}

test('the metrics, the span and the log line tell of a failure, and the gauge of the last hour', async () => {
  const main = `
    import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
    import { webhooks } from 'hookvouch';
    import { register } from 'prom-client';
    import { utilia } from './receivers.mjs';
    import { watchHistory } from './watch-history.mjs';

    const spans = new InMemorySpanExporter();
    const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] });
    provider.register();
    watchHistory({ utilia });
    const quiet = await register.metrics();
    await utilia.handle(webhooks.sign({ event: 'INVOICE_PAID' }, '${KEY}', { scheme: 'utilia' }));
    await provider.forceFlush();
    const [{ name, status, events }] = spans.getFinishedSpans();
    console.error(JSON.stringify({ quiet, metrics: await register.metrics(), name, status, events }));`;
  const files = {
    ...sampleFiles(GUIDE, 'receivers.mjs', 'observe.mjs', 'watch-history.mjs'),
    'main.mjs': main,
  };
  files['receivers.mjs'] =
    `import { onOutcome } from './observe.mjs';\n${files['receivers.mjs'].replace(' on: {', ' onOutcome, on: {')}`;
  const { stdout, stderr } = await execute(process.execPath, ['main.mjs'], {
    cwd: sampleFolder('on-call-metrics', files),
    env: { UTILIA_WEBHOOK_SECRET: KEY, BROKEN: '1' },
  });
  const [{ err, code }, { quiet, metrics, name, status, events }] = [stdout, stderr].map((text) =>
    JSON.parse(text),
  );
  assert.deepEqual([err.message, code], ['The ledger is closed.', 'WEBHOOK_HANDLER_FAILED']);
  assert.match(err.stack, /receivers\.mjs/);
  assert.match(quiet, /webhook_events_last_hour{receiver="utilia"} 0/);
  assert.match(metrics, /webhook_events_last_hour{receiver="utilia"} 1/);
  assert.match(
    metrics,
    /webhook_seconds_count{.*source="request",handler="INVOICE_PAID",outcome="failed".*} 1/,
  );
  const { SpanStatusCode } = requireVendor('@opentelemetry/api');
  assert.deepEqual(
    [name, status.code, events[0].name],
    ['webhook utilia', SpanStatusCode.ERROR, 'exception'],
  );
});
