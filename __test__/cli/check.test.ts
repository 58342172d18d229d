import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import express from 'express';
import { asJson, check, hookvouch } from '../support/cli';
import { hmac, KEY } from '../support/fixtures';
import { serve } from '../support/http';
import { recording } from '../support/receiver';

/** A receiver written by hand, as UTILIA describes one, with any step replaced. */
function handWritten(changes = {}) {
  const steps = {
    limit: '5mb',
    keys: [KEY],
    read: (body) => body,
    isFresh: (ageMs) => Math.abs(ageMs) <= 300_000,
    given: (req) => (req.get('x-utilia-webhook-signatures') ?? '').split(','),
    digests: (key, time, body) => [hmac(key, time, body)],
    equal: (given, expected) => given === expected,
    isExempt: () => false,
    answer: () => 200,
    ...changes,
  };
  return express()
    .set('env', 'test')
    .post('/', express.raw({ type: 'application/json', limit: steps.limit }), (req, res) => {
      const time = req.get('x-utilia-timestamp');
      const expected = steps.keys.flatMap((key) => steps.digests(key, time, steps.read(req.body)));
      const isSigned = steps
        .given(req)
        .some((given) => expected.some((digest) => steps.equal(given, `sha256=${digest}`)));
      res.sendStatus(
        steps.isExempt(req) || (isSigned && steps.isFresh(Date.now() - time))
          ? steps.answer(req)
          : 401,
      );
    });
}

test("receivers as UTILIA describes them pass, with warnings for Express's limit and the resend", async (t) => {
  assert.deepEqual(await check(await serve(t, handWritten()), 'utilia'), {
    exit: 0,
    failed: [],
    warned: [],
  });
  const oneHeader = handWritten({
    limit: '100kb',
    given: (req) => [req.get('x-utilia-signature')],
  });
  assert.deepEqual(await check(await serve(t, oneHeader), 'utilia'), {
    exit: 0,
    failed: [],
    warned: ['mid-renewal, you hold the new key', 'genuine, 200 KB'],
  });
});

test('a receiver as FullClass describes it passes', async (t) => {
  const app = express().post(
    '/',
    express.raw({ type: 'application/json', limit: '5mb' }),
    (req, res) => {
      const [, time, digest] = /^t=(\d+),v1=(\w+)$/.exec(req.get('fullclass-signature')) ?? [];
      res.sendStatus(
        Math.abs(Date.now() / 1000 - time) <= 300 && digest === hmac(KEY, time, req.body)
          ? 200
          : 400,
      );
    },
  );
  assert.deepEqual(await check(await serve(t, app), 'fullclass'), {
    exit: 0,
    failed: [],
    warned: [],
  });
});

const seen = new Set();
const isNew = (id) => !seen.has(id) && seen.add(id);
const bodyOnly = (key, body) => createHmac('sha256', key).update(body).digest('hex');

for (const [flaw, changes, caughtBy] of [
  ['checks no signature', { equal: () => true }, 'forged with another key'],
  [
    'answers samples before it checks',
    { isExempt: (req) => JSON.parse(req.body).livemode === false },
    'altered after signing',
  ],
  [
    'skips the check with no header',
    { isExempt: (req) => req.get('x-utilia-signature') === undefined },
    'unsigned',
  ],
  [
    'skips it with an empty header',
    { isExempt: (req) => req.get('x-utilia-signature') === '' },
    'empty signature',
  ],
  [
    'compares only a prefix',
    { equal: (given, expected) => given && expected.startsWith(given) },
    'signature cut short',
  ],
  ['ignores the clock', { isFresh: () => true }, 'stale, ten minutes old'],
  ['allows the future', { isFresh: (ageMs) => ageMs <= 300_000 }, 'ten minutes in the future'],
  [
    'also takes a body-only signature',
    { digests: (key, time, body) => [hmac(key, time, body), bodyOnly(key, body)] },
    'signed over the body only',
  ],
  ['has a blank previous key', { keys: [KEY, ''] }, 'signed with the empty key'],
  ['stringifies an unset key', { keys: [KEY, 'undefined'] }, 'signed with the key "undefined"'],
  ['has the wrong key', { keys: ['other'] }, 'genuine, compact'],
  [
    'serialises the body again',
    { read: (body) => JSON.stringify(JSON.parse(body)) },
    'genuine, oddly spaced',
  ],
  ['reads the body as Latin-1', { read: (body) => body.toString('latin1') }, 'genuine, non-ASCII'],
  [
    'refuses a retry',
    { answer: (req) => (isNew(req.get('x-utilia-delivery-id')) ? 200 : 409) },
    'genuine, a retry',
  ],
  [
    'reads only the first signature',
    { given: (req) => (req.get('x-utilia-webhook-signatures') ?? '').split(',', 1) },
    'mid-renewal, you hold the old key',
  ],
]) {
  test(`a receiver that ${flaw} fails`, async (t) => {
    const { exit, failed } = await check(await serve(t, handWritten(changes)), 'utilia');
    assert.deepEqual([exit, failed.includes(caughtBy)], [1, true]);
  });
}

test('check follows no redirect, and prints the fix in its table', async (t) => {
  const { receiver, reports } = recording();
  const location = await serve(t, receiver.node);
  const url = await serve(t, (_, res) => res.writeHead(307, { location }).end());
  const { code, stdout } = await hookvouch(['check', url, '--scheme', 'utilia']);
  assert.deepEqual([code, reports], [1, []]);
  assert.match(stdout, /^fail +genuine, compact +accept +307\n +Senders follow no redirect/m);
});

/** Our own receiver, with its answers changed. */
function changed(t, options, change) {
  const { receiver } = recording(options);
  return serve(t, async (req, res) => {
    const request = {
      body: await buffer(req),
      headers: req.headers,
      method: req.method,
      path: req.url,
    };
    const reply = await receiver.handle(request);
    const { status, headers, body } = { ...reply, ...(await change(reply, request)) };
    res.writeHead(status, headers).end(body);
  });
}

const TOKEN = { HOOKVOUCH_VERIFY_TOKEN: 'chosen' };
const META = { scheme: 'meta', verifyToken: 'chosen' };
const TWILIO = { scheme: 'twilio', url: 'https://example.com/sms' };
const isValidation = ({ body }) => body.includes('url_validation');

for (const [flaw, options, change, caughtBy] of [
  [
    "answers Zoom's challenge before it verifies",
    { scheme: 'zoom' },
    (_, request) => isValidation(request) && { status: 200 },
    'handshake, forged',
  ],
  [
    "gives Zoom's challenge the wrong HMAC",
    { scheme: 'zoom' },
    ({ body }) => ({ body: body.replace(/[\da-f]{64}/, '0'.repeat(64)) }),
    'handshake, endpoint.url_validation',
  ],
  ["quotes Meta's challenge", META, ({ body }) => ({ body: `"${body}"` }), 'handshake, subscribe'],
  [
    "ignores Meta's token",
    META,
    (_, { method, path }) =>
      method === 'GET' && { status: 200, body: /challenge=(\d+)/.exec(path)[1] },
    'handshake, wrong token',
  ],
  [
    "ignores the hash of Twilio's JSON",
    TWILIO,
    (_, { path }) => path.includes('bodySHA256') && { status: 204 },
    'JSON, altered after signing',
  ],
  [
    'takes only one event of a batch',
    { scheme: 'line' },
    (_, { body }) => JSON.parse(body).events.length > 1 && { status: 400 },
    'genuine, several events',
  ],
]) {
  test(`a receiver that ${flaw} fails that alone`, async (t) => {
    const args = options.url ? ['--url', options.url] : [];
    const found = await check(await changed(t, options, change), options.scheme, {
      args,
      env: TOKEN,
    });
    assert.deepEqual(found, { exit: 1, failed: [caughtBy], warned: [] });
  });
}

test('check wants the status that the sender does, and warns of a body that it does not', async (t) => {
  const accepted = await changed(
    t,
    { scheme: 'linear' },
    ({ status }) => status === 200 && { status: 202 },
  );
  const { findings } = await asJson(['check', accepted, '--scheme', 'linear']);
  assert.deepEqual(
    [findings[0].result, findings[0].fix],
    ['fail', 'Answer 200: linear expects that.'],
  );
  const chatty = await changed(t, { scheme: 'slack' }, ({ body }) => ({ body: body || 'OK' }));
  const { exit, warned } = await check(chatty, 'slack');
  assert.deepEqual([exit, warned[0]], [0, 'genuine, compact']);
});

test('check waits only as long as the sender, and says when it lacks the token', async (t) => {
  const silent = await asJson(['check', await serve(t, () => {}), '--scheme', 'sentry']);
  assert.deepEqual([silent.exit, silent.findings.length], [1, 1]);
  assert.match(silent.findings[0].fix, /after 1 s.*queue/);
  assert.deepEqual(await check(await serve(t, recording(META).receiver.node), 'meta'), {
    exit: 0,
    failed: [],
    warned: ['handshake, subscribe'],
  });
});

test('check sends as one installation of a catalogue app', async (t) => {
  const { receiver } = recording({
    secrets: ({ tenant }) => (tenant === 'ins_1' ? KEY : undefined),
  });
  const url = await serve(t, receiver.node);
  for (const option of ['--tenant', '--installation'])
    assert.deepEqual(await check(url, 'utilia', { args: [option, 'ins_1'] }), {
      exit: 0,
      failed: [],
      warned: [],
    });
});
