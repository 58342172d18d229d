// Cloudflare Workers: npm test -- bundlers
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KEY, OTHER_KEY } from '../../support/fixtures';
import { post } from '../../support/http';
import { eventually } from '../../support/process';
import { CASES } from '../../support/verdicts.cjs';
import { invoice, recipe } from './project';
import { deploy, gzippedSize, startWorker, workerProject } from './workerd';

const outcomeOf = async (url, request) => JSON.parse((await post(url, request)).body).outcome;

test("the manual's Worker, with a Cloudflare queue", async (t) => {
  const files = { 'worker.ts': recipe('// worker.ts'), 'wrangler.toml': recipe('# wrangler.toml') };
  const modules = await deploy(t, workerProject(t, files));
  const { url, printed } = await startWorker(t, modules, {
    bindings: { UTILIA_WEBHOOK_SECRET: KEY },
    queueProducers: { WEBHOOKS: 'webhooks' },
    queueConsumers: { webhooks: { maxBatchTimeout: 0 } },
  });

  await t.test('is under 300 KB gzipped', (subtest) => {
    const size = gzippedSize(modules);
    subtest.diagnostic(`${size} bytes`);
    assert.ok(size < 300_000, `${size} bytes`);
  });

  await t.test('queues concurrent deliveries, and handles each event once', async () => {
    const ids = Array.from({ length: 50 }, (_, n) => `inv_${n}`);
    const requests = ids.map((id) => invoice(id));
    const outcomes = await Promise.all(
      [...requests, ...requests].map((one) => outcomeOf(url, one)),
    );
    assert.deepEqual(new Set(outcomes), new Set(['queued']));
    await eventually(() => printed.length >= ids.length);
    // The queue is first in, first out, so every repeat has been seen once this one has run.
    await post(url, invoice('last'));
    await eventually(() => printed.includes('paid last'));
    assert.deepEqual(printed.toSorted(), [...ids, 'last'].map((id) => `paid ${id}`).toSorted());
  });

  await t.test('refuses a forgery', async () => {
    assert.equal((await post(url, invoice('forged', OTHER_KEY))).status, 401);
  });

  await t.test('answers 503 to an event that the queue cannot hold', async () => {
    assert.equal((await post(url, invoice('x'.repeat(200_000)))).status, 503);
  });
});

test('a Worker that sets everything up as it loads', async (t) => {
  const worker = `
    import { createReceiver, engine, WebhookError, webhooks } from 'hookvouch';
    const runs = {};
    const receiver = createReceiver({
      scheme: 'utilia',
      secrets: '${KEY}',
      async otherwise({ data }) {
        await scheduler.wait(20);
        runs[data.id] = (runs[data.id] ?? 0) + 1;
      },
    });
    function verdict(call, { bodyBase64, headers, secrets, options }) {
      try {
        call(Uint8Array.from(atob(bodyBase64), (c) => c.charCodeAt(0)), headers, secrets, options);
        return 'ok';
      } catch (error) {
        return error instanceof WebhookError ? error.code : String(error);
      }
    }
    export default {
      async fetch(request) {
        const { pathname } = new URL(request.url);
        if (pathname === '/host') return Response.json([engine, typeof Buffer, typeof process]);
        if (pathname === '/runs') return Response.json(runs);
        if (pathname !== '/verdicts') return receiver.fetch(request);
        const cases = await request.json();
        return Response.json(cases.map((one) => [one.name, verdict(webhooks.verify, one), verdict(webhooks.parse, one)]));
      },
    };`;
  const modules = await deploy(t, workerProject(t, { 'worker.ts': worker }));
  const { url, printed } = await startWorker(t, modules);
  const ask = async (path, body) => JSON.parse((await post(url + path, { body })).body);

  await t.test('runs on WebAssembly, with nothing of Node.js', async () => {
    assert.deepEqual(await ask('host'), ['wasm', 'undefined', 'undefined']);
  });

  await t.test('gives every verdict', async () => {
    const expected = CASES.map(({ name, verify, parse }) => [name, verify, parse]);
    assert.deepEqual(await ask('verdicts', JSON.stringify(CASES)), expected);
  });

  await t.test('runs each event once, however its copies overlap', async () => {
    const ids = Array.from({ length: 40 }, (_, n) => `inv_${n}`);
    const requests = ids.map((id) => invoice(id));
    const copies = requests.flatMap((request) => [request, request, request]);
    const outcomes = await Promise.all(copies.map((request) => outcomeOf(url, request)));
    assert.equal(outcomes.filter((outcome) => outcome === 'handled').length, ids.length);
    assert.deepEqual(
      outcomes.filter((one) => !['handled', 'busy', 'duplicate'].includes(one)),
      [],
    );
    assert.equal(await outcomeOf(url, requests[0]), 'duplicate');
    assert.deepEqual(await ask('runs'), Object.fromEntries(ids.map((id) => [id, 1])));
    // workerd warns of a promise that one request made and another settled.
    assert.deepEqual(printed, []);
  });

  await t.test('takes a body that makes the WebAssembly grow', async () => {
    assert.equal(await outcomeOf(url, invoice('é'.repeat(2e6))), 'handled');
    assert.equal(await outcomeOf(url, invoice('small')), 'handled');
  });
});
