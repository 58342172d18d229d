import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { defineScheme, webhooks } from 'hookvouch';
import { SENDER_NAMES } from '../../js/senders';
import { asJson, hookvouch, listen } from '../support/cli';
import { event, KEY, OTHER_KEY, ROOT, signed } from '../support/fixtures';
import { post, serve } from '../support/http';
import { execute, folderWith, freePort } from '../support/process';
import { recording } from '../support/receiver';

const UTILIA = ['--scheme', 'utilia'];
const ESCAPES = '\u001B[2J\u009B\u202E\r';
const PLAIN_TEXT = /^[ -~\n]*$/;

test('every command has help', async () => {
  const { stdout } = await hookvouch(['--help']);
  for (const command of ['sign', 'send', 'verify', 'listen', 'check', 'keygen']) {
    assert.match(stdout, new RegExp(`^  ${command} `, 'm'));
    const help = await hookvouch([command, '--help']);
    assert.deepEqual([help.code, help.stdout.startsWith(`Usage: hookvouch ${command}`)], [0, true]);
  }
});

test('misuse and no connection exit with 2, name the fix and repeat no key', async () => {
  const closed = `http://127.0.0.1:${await freePort()}`;
  for (const [args, message, env] of [
    [[], /Usage/],
    [[KEY], /one of: sign/],
    [['sign'], /--scheme/],
    [['sign', ...UTILIA, `--secret=${KEY}`], /never an argument/],
    [['sign', ...UTILIA, '--secret-env', KEY], /name, not its value/],
    [['sign', ...UTILIA, KEY], /cannot be read/],
    [['sign', ...UTILIA], /Set HOOKVOUCH_SECRET/, { HOOKVOUCH_SECRET: ' ' }],
    [['sign', ...UTILIA, '--now', '1/2/27'], /ISO 8601/],
    [['send', closed, '--scheme', 'meta', `--verify-token=${KEY}`], /HOOKVOUCH_VERIFY_TOKEN/],
    [['send', closed, '--scheme', 'meta', '--handshake'], /Set HOOKVOUCH_VERIFY_TOKEN/],
    [['send', closed, ...UTILIA, '--handshake'], /no handshake/],
    [['sign', '--scheme', 'square'], /--url/],
    [['check', closed, ...UTILIA, '--timeout', '3s'], /number of seconds/],
    [['send', 'localhost:3000', ...UTILIA], /http:\/\//],
    [['send', closed, ...UTILIA], /no answer/],
    [['check', closed, ...UTILIA], /no answer/],
  ]) {
    const { code, stderr } = await hookvouch(args, { env });
    assert.deepEqual([code, stderr.includes(KEY)], [2, false]);
    assert.match(stderr, message);
  }
});

test('sign takes keys from variables and files, and a scheme from a file', async (t) => {
  const cwd = folderWith(t, { keys: `\uFEFF${OTHER_KEY}\r\n${KEY}\r\n` });
  const options = { cwd, input: '{}', env: { HOOKVOUCH_SECRET: 'unused', MINE: KEY } };
  for (const source of [
    ['--secret-file', 'keys'],
    ['--secret-env', 'MINE'],
  ]) {
    const { headers } = await asJson(
      ['sign', ...UTILIA, '--now', '2027-01-15 08:00', ...source],
      options,
    );
    assert.equal(webhooks.verify('{}', headers, KEY, { now: 1.8e12 }).signedAt, 1.8e12);
  }
  const { stdout } = await hookvouch(
    ['sign', '--scheme', join(ROOT, 'examples/schemes/mux.json')],
    options,
  );
  assert.match(stdout, /^mux-signature: t=\d+,v1=[\da-f]{64}$/m);
});

test("sign's curl line sends the exact bytes, and the shell runs nothing in them", async (t) => {
  const { receiver, events, reports } = recording();
  const tricky = `'"$(echo x)\`echo x\` %s \\n !`;
  const content = event('PAID', { note: `${tricky} é🎉${ESCAPES}` });
  const url = `${await serve(t, receiver.node)}/a'$(b)[1]`;
  const { stdout } = await hookvouch(['sign', ...UTILIA, '--id', tricky, '--curl', url], {
    input: `${JSON.stringify(content)}\n`,
  });
  assert.match(stdout, PLAIN_TEXT);
  await execute('sh', ['-c', stdout], { env: { no_proxy: '*' } });
  assert.deepEqual([events, reports[0].id], [[content], tricky]);
});

test('send delivers a file or a sample, and exits with 1 on a refusal', async (t) => {
  const { receiver, events, reports } = recording();
  const args = ['send', await serve(t, receiver.node), ...UTILIA];
  const cwd = folderWith(t, { 'event.json': '{"event":"PAID"}' });
  assert.equal((await hookvouch([...args, 'event.json'], { cwd })).code, 0);
  assert.equal((await hookvouch(args)).code, 0);
  assert.equal((await hookvouch(args, { env: { HOOKVOUCH_SECRET: OTHER_KEY } })).code, 1);
  assert.deepEqual(
    [events, reports.map(({ outcome }) => outcome)],
    [[{ event: 'PAID' }], ['handled', 'sample', 'refused']],
  );
});

test('a reply cannot drive the terminal', async (t) => {
  const url = await serve(t, (_, res) => res.end(ESCAPES));
  for (const format of [[], ['--json']]) {
    const { stdout } = await hookvouch(['send', url, ...UTILIA, ...format]);
    assert.match(stdout, PLAIN_TEXT);
    assert.match(stdout, /\\u001b\[2J/);
  }
});

test('a terminal gets colour unless NO_COLOR is set', async (t) => {
  const url = await serve(t, recording().receiver.node);
  const NODE_OPTIONS = '--import=data:text/javascript,process.stdout.isTTY=true';
  const output = async (NO_COLOR) =>
    (await hookvouch(['send', url, ...UTILIA], { env: { NODE_OPTIONS, NO_COLOR, TERM: 'xterm' } }))
      .stdout;
  assert.ok((await output('')).startsWith('\u001B[32maccepted'));
  assert.match(await output('1'), PLAIN_TEXT);
});

test("listen prints each delivery's verdict, with the cause of a failure", async (t) => {
  const { child, url, next } = await listen(t, UTILIA);
  const request = signed('utilia', event(`PAID${ESCAPES}`), { id: 'dlv_1' });
  await post(url, request);
  assert.equal(
    await next(),
    String.raw`handled   200  type "PAID\u001b[2J\u009b\u202e\r"  id "dlv_1"`,
  );
  await post(url, { ...request, body: `${request.body}\n` });
  assert.match(await next(), /^refused +401 +WEBHOOK_SIGNATURE_INVALID +cause: body-whitespace/);
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});

test('help names every sender', async () => {
  const { stdout } = await hookvouch(['send', '--help']);
  assert.deepEqual(stdout.split('Senders:')[1].match(/[\w-]+/g), SENDER_NAMES);
});

test('a key pair may be PEM, in a file or a variable, as openssl and .env files write it', async (t) => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const sign = ['sign', '--scheme', 'sendgrid'];
  const cwd = folderWith(t, {
    windows: `\uFEFFBag Attributes\r\n${privateKey.replaceAll('\n', '\r\n')}`,
    cut: privateKey.slice(0, 90),
  });
  for (const [args, HOOKVOUCH_SECRET] of [
    [['--secret-file', 'windows'], ''],
    [[], privateKey],
    [[], privateKey.replaceAll('\n', '\\n')],
  ]) {
    const { headers } = await asJson([...sign, ...args], {
      cwd,
      input: '[]',
      env: { HOOKVOUCH_SECRET },
    });
    assert.equal(webhooks.verify('[]', headers, publicKey, { scheme: 'sendgrid' }).secretIndex, 0);
  }
  assert.match((await asJson([...sign, '--secret-file', 'cut'], { cwd })).message, /no whole key/);
  const swapped = await asJson(sign, { input: '[]', env: { HOOKVOUCH_SECRET: publicKey } });
  assert.deepEqual([swapped.exit, /private/.test(swapped.message)], [2, true]);
});

test('send signs the registered URL, and adds the hash of a JSON body to the real one', async (t) => {
  const url = 'https://example.com/sms?shop=1';
  const { receiver, events } = recording({ scheme: 'twilio', url });
  const args = ['send', await serve(t, receiver.node), '--scheme', 'twilio', '-'];
  assert.equal((await hookvouch(args, { input: 'a=1' })).code, 1);
  for (const input of ['Body=a+b%C3%A9', '{"a":1}'])
    assert.equal((await hookvouch([...args, '--url', url], { input })).code, 0);
  assert.deepEqual(events, [{ Body: 'a bé' }, { a: 1 }]);
});

test('send brings the time in a saved body up to date', async (t) => {
  const { receiver, events } = recording({ scheme: 'linear' });
  const args = ['send', await serve(t, receiver.node), '--scheme', 'linear', '-'];
  const { code } = await hookvouch(args, { input: '{"type":"Issue","webhookTimestamp":1}' });
  assert.deepEqual([code, events[0].type], [0, 'Issue']);
});

test('listen takes a definition with no id, and counts nothing as a repeat', async (t) => {
  const definition = {
    name: 'mine',
    signed: '{body}',
    signature: { headers: ['sig'], encoding: 'hex' },
  };
  const cwd = folderWith(t, { 'mine.json': JSON.stringify(definition) });
  const { url, next } = await listen(t, ['--scheme', 'mine.json'], { cwd });
  const request = signed(defineScheme(definition), '{}');
  for (const _ of [1, 2]) {
    await post(url, request);
    assert.match(await next(), /^handled +200/);
  }
});

test("listen shows Notion's first request, with no key, only when asked for bodies", async (t) => {
  const body = '{"verification_token":"secret_abc"}';
  const notion = ['--scheme', 'notion', '--json'];
  for (const [args, env, shown] of [
    [['--show-body'], { HOOKVOUCH_SECRET: '' }, body],
    [[], {}, undefined],
  ]) {
    const { url, next } = await listen(t, [...notion, ...args], { env });
    assert.equal((await post(url, { body })).status, 200);
    const verdict = JSON.parse(await next());
    assert.deepEqual([verdict.handshake, verdict.body], [true, shown]);
    await post(url, signed('notion', event(), {}, OTHER_KEY));
    const refusal = JSON.parse(await next());
    assert.deepEqual([refusal.outcome, refusal.body], ['refused', undefined]);
  }
});

test('listen names the cause of a request that its headers alone refuse', async (t) => {
  const { url, next } = await listen(t, [...UTILIA, '--json']);
  await post(url, signed('utilia', event(), { now: Date.now() - 3_600_000 }));
  assert.equal(JSON.parse(await next()).cause, 'clock-skew');
  await post(url, signed('stripe'));
  assert.equal(JSON.parse(await next()).cause, 'wrong-scheme');
});

test('send asks for --type when a receiver turns down a request that has none', async (t) => {
  const { receiver } = recording({ scheme: 'github', on: { push() {} } });
  const args = ['send', await serve(t, receiver.node), '--scheme', 'github', '--body', '-'];
  assert.match((await asJson(args, { input: '{}' })).problem, /x-github-event.*--type/);
  assert.equal((await asJson([...args, '--type', 'push'], { input: '{}' })).ok, true);
});
