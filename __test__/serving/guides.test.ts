// Runs the guides' own code, and tries their promises, on a real database.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { transformSync } from 'esbuild';
import * as hookvouch from 'hookvouch';
import pg from 'pg';
import { noPostgres, startPostgres } from '../support/databases';
import { deferred, event, KEY, OTHER_KEY, signed } from '../support/fixtures';
import { brief, listQueue, recording, sleep, tally, withHeaders } from '../support/receiver';
import { sample } from '../support/samples';

describe("the receiver's guides", { skip: noPostgres() }, () => {
  let server, pool;
  before(async () => {
    server = await startPostgres();
    pool = new pg.Pool({ connectionString: server.url });
    await pool.query(`
      CREATE TABLE subscriptions (id text PRIMARY KEY, status text, changed_at timestamptz);
      CREATE TABLE invoices (id text, paid boolean);
      CREATE TABLE studios (slug text, key text);
      CREATE TABLE payments (studio text, event jsonb)`);
  });
  after(() => pool.end().then(server.close));
  const rowsOf = async (text, ...values) => (await pool.query(text, values)).rows;

  /** Runs the sample that holds this text, and gives a way to send to the receiver that it makes. */
  function run(guide, text, modules = {}) {
    let receiver;
    const createReceiver = (options) =>
      (receiver = hookvouch.createReceiver({ ...options, onOutcome() {} }));
    const given = { hookvouch: { ...hookvouch, createReceiver }, ...modules };
    const { code } = transformSync(sample(`docs/guides/${guide}.md`, text), {
      loader: 'ts',
      format: 'cjs',
    });
    const env = new Proxy({}, { get: () => KEY });
    const names = { require: (name) => given[name], process: { env }, pool, app: { post() {} } };
    // oxlint-disable-next-line no-implied-eval
    new Function(...Object.keys(names), code)(...Object.values(names));
    return async (request) => brief(await receiver.handle(request));
  }

  test('the newest state wins, in any order and at any moment', async () => {
    const send = run('ordering', 'occurred_at');
    const minutes = [3, 9, 1, 7, 5, 2, 8, 4, 6];
    const update = (minute) => ({
      ...event('subscription.updated'),
      occurred_at: `2027-01-01T09:0${minute}:00Z`,
      data: { id: 'sub_1', status: `state ${minute}` },
    });
    const answers = await Promise.all(
      minutes.map((minute) => send(signed('paddle', update(minute)))),
    );
    assert.deepEqual(tally(answers), { '200 handled': 9 });
    assert.deepEqual(await rowsOf("SELECT status FROM subscriptions WHERE id = 'sub_1'"), [
      { status: 'state 9' },
    ]);
  });

  test('a slow fetch of the old state cannot overwrite the new one', async () => {
    const fetching = deferred();
    const states = [
      () => (fetching.resolve(), sleep(200).then(() => ({ status: 'active' }))),
      () => ({ status: 'canceled' }),
    ];
    function Stripe() {
      this.subscriptions = { retrieve: () => states.shift()() };
    }
    const send = run('ordering', 'pg_advisory_xact_lock', { stripe: Stripe });
    const update = () =>
      send(
        signed(
          'stripe',
          event('customer.subscription.updated', { data: { object: { id: 'sub_2' } } }),
        ),
      );
    await Promise.all([update(), fetching.promise.then(update)]);
    assert.deepEqual(await rowsOf("SELECT status FROM subscriptions WHERE id = 'sub_2'"), [
      { status: 'canceled' },
    ]);
  });

  test('a payment that comes before its invoice runs on a retry', async () => {
    const send = run('ordering', 'has not arrived yet');
    const request = signed('utilia', event('INVOICE_PAID', { data: { id: 'inv_1' } }));
    assert.equal(await send(request), '500 failed HANDLER_FAILED');
    await pool.query("INSERT INTO invoices VALUES ('inv_1', false)");
    assert.equal(await send(request), '200 handled');
    assert.deepEqual(await rowsOf('SELECT paid FROM invoices'), [{ paid: true }]);
  });

  test("two studios' events with one id are each written once", async () => {
    const send = run('tenants', 'FROM studios');
    const keys = { a: KEY, b: OTHER_KEY };
    for (const studio of 'ab')
      await rowsOf('INSERT INTO studios VALUES ($1, $2)', studio, keys[studio]);
    for (const studio of 'abab') {
      const request = signed(
        'fullclass',
        {},
        { id: '1001', type: 'payment.succeeded' },
        keys[studio],
      );
      assert.match(await send({ ...request, context: { params: { studio } } }), /^200/);
    }
    assert.deepEqual(await rowsOf('SELECT studio FROM payments ORDER BY 1'), [
      { studio: 'a' },
      { studio: 'b' },
    ]);
  });

  test('on a default pool, 40 GitHub deliveries at once all run, though the last waits over 5 s', async () => {
    const store = hookvouch.postgresStore(pool);
    const otherwise = () => sleep(1300);
    const { send } = recording({ scheme: 'github', store, namespace: 'ci', otherwise });
    const answers = await Promise.all(Array.from({ length: 40 }, () => send(signed('github'))));
    assert.deepEqual(tally(answers), { '200 handled': 40 });
  });

  test('a job comes back from jsonb whatever its text and bytes', async () => {
    const [queue, odd, seen] = [listQueue(), 'a\0\uD800\\u0000b', []];
    const otherwise = (_, { delivery, headers, tenant }) =>
      seen.push([delivery.body, headers[odd], tenant]);
    const { receiver } = recording({ scheme: 'slack', queue, tenant: () => 'a\0b', otherwise });
    const bodies = [JSON.stringify({ event_id: odd, type: odd }), 'command=a&text=\0'].map((text) =>
      Buffer.from(text, 'latin1'),
    );
    for (const body of bodies)
      await receiver.handle(withHeaders(signed('slack', body), { [odd]: odd }));
    for (const job of queue.jobs)
      await receiver.process((await rowsOf('SELECT $1::jsonb AS job', job))[0].job);
    assert.deepEqual(
      seen,
      bodies.map((body) => [body, odd, 'a\0b']),
    );
  });
});
