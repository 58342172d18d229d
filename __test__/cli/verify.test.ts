import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asJson, hookvouch, rawRequest } from '../support/cli';
import { signed } from '../support/fixtures';
import { folderWith } from '../support/process';

const body = '{"event":"PAID","note":"añ€"}';
const { headers } = signed('utilia', body, { now: 1.8e12 });
const entries = Object.entries(headers);
const length = Buffer.byteLength(body);
const lines = (format) => entries.map(([name, value]) => format(name, value)).join('\n');

const verify = (t, files, ...args) =>
  asJson(['verify', '--now', '1800000000', ...args], { cwd: folderWith(t, files) });

for (const [name, saved] of Object.entries({
  'a raw request': rawRequest({ body, headers }),
  'one that an editor saved': `\uFEFF\n${rawRequest({ body, headers: { ...headers, 'Content-Length': length } }, '\n')}\n`,
  'a chunked one': rawRequest({
    body: `${length.toString(16)}\r\n${body}\r\n0\r\n\r\n`,
    headers: { ...headers, 'Transfer-Encoding': 'chunked' },
  }),
  'JSON with headers and body': JSON.stringify({ headers, body }, null, 2),
  'an API Gateway event': JSON.stringify({
    headers,
    body: Buffer.from(body).toString('base64'),
    isBase64Encoded: true,
  }),
  "a HAR entry's request": JSON.stringify({
    headers: entries.map(([key, value]) => ({ name: key, value })),
    postData: { text: body },
  }),
})) {
  test(`verify reads ${name}`, async (t) =>
    assert.equal((await verify(t, { saved }, 'saved')).exit, 0));
}

for (const [name, saved] of Object.entries({
  'lines in any case and spacing': lines((key, value) => `  ${key.toUpperCase()} :\t${value} \r`),
  'lines with blank ones between': lines((key, value) => `${key}: ${value}\n`),
  "curl's -v output": lines((key, value) => `> ${key}: ${value}`),
  "curl's options": lines((key, value) => `  -H '${key}: ${value}' \\`),
  "a browser's panel": lines((key, value) => `${key}:\n${value}`),
  'a JSON object': JSON.stringify(headers),
  'JSON pairs': JSON.stringify(entries),
})) {
  test(`verify reads headers saved as ${name}`, async (t) => {
    assert.equal(
      (await verify(t, { saved, body }, '--headers', 'saved', '--body', 'body')).exit,
      0,
    );
  });
}

test('verify exits with 1 and names the cause', async (t) => {
  const files = {
    newline: rawRequest({ body: `${body}\n`, headers }),
    genuine: rawRequest({ body, headers }),
  };
  const brief = async (...args) => {
    const { exit, cause } = await verify(t, files, ...args);
    return [exit, cause];
  };
  assert.deepEqual(await brief('newline'), [1, 'body-whitespace']);
  assert.deepEqual(await brief('genuine', '--now', '2020-01-01'), [1, 'clock-skew']);
  assert.deepEqual(await brief('genuine', '--now', '2020-01-01', '--ignore-clock'), [0, undefined]);
});

test('a file that cannot be a request exits with 2 and says why', async (t) => {
  for (const [saved, message] of [
    [Buffer.from(`\uFEFF${rawRequest({ body, headers })}`, 'utf16le'), /UTF-16/],
    [body, /no headers/],
    ['{"headers":', /not valid JSON/],
    [JSON.stringify(headers), /no body/],
  ]) {
    const result = await verify(t, { saved }, 'saved');
    assert.equal(result.exit, 2);
    assert.match(result.message, message);
  }
});

test("verify joins --url with the saved request's query, and takes its method", async (t) => {
  const url = 'https://example.com/hook';
  const request = signed('hubspot', '[]', { now: 1.8e12, url: `${url}?a=1`, method: 'PUT' });
  const files = {
    raw: rawRequest({ ...request, path: '/inner?a=1' }).replace('POST', 'PUT'),
    har: JSON.stringify({ ...request, body: '[]', method: 'PUT' }),
  };
  for (const [name, address, exit] of [
    ['raw', url, 0],
    ['har', url, 0],
    ['raw', `${url}/`, 1],
  ])
    assert.equal(
      (await verify(t, files, name, '--scheme', 'hubspot', '--url', address)).exit,
      exit,
    );
});

test('verify reads a body that was really empty, and a header name with no hyphen', async (t) => {
  const empty = signed('zendesk', '', { now: 1.8e12 }).headers;
  const { hmacsignature } = signed('adyen-platform', body, {}, 'abcd12').headers;
  const cwd = folderWith(t, { saved: JSON.stringify({ HmacSignature: hmacsignature }), body });
  const saved = rawRequest({ body: '', headers: { ...empty, 'Content-Length': 0 } });
  assert.equal((await verify(t, { saved }, 'saved', '--scheme', 'zendesk')).exit, 0);
  const args = ['verify', '--scheme', 'adyen-platform', '--headers', 'saved', '--body', 'body'];
  assert.equal((await asJson(args, { cwd, env: { HOOKVOUCH_SECRET: 'abcd12' } })).exit, 0);
});

const nested = (depth, inner) => '['.repeat(depth) + inner + ']'.repeat(depth);
const withParsedBody = (json) => `{"headers":${JSON.stringify(headers)},"body":${json}}`;

test('verify stays within 400 MB on a 20 MB array nested 31 deep, however it was saved', async (t) => {
  const large = nested(31, `${'0,'.repeat(10_000_000)}0`);
  const cwd = folderWith(t, {
    raw: rawRequest({ body: large, headers }),
    text: JSON.stringify({ headers, body: large.replace('0', '"\\""') }),
    parsed: withParsedBody(large.replaceAll('0,0,', '{},')),
    'peak.cjs': "process.on('exit', () => console.error(process.resourceUsage().maxRSS))",
  });
  for (const [name, said] of [
    ['raw', /SIGNATURE_INVALID/],
    ['text', /SIGNATURE_INVALID/],
    ['parsed', /million values.*--body/],
  ]) {
    const options = { cwd, env: { NODE_OPTIONS: '--require ./peak.cjs' } };
    const { stdout, stderr } = await hookvouch(
      ['verify', '--ignore-clock', '--json', name],
      options,
    );
    t.diagnostic(`${name}: ${stderr >> 10} MB`);
    assert.match(stdout, said);
    assert.ok(Number.parseInt(stderr) < 400 << 10, stderr);
  }
});

test('a very deep body is verified as bytes, and refused clearly if it was saved parsed', async (t) => {
  const deep = nested(200_000, '');
  const files = {
    genuine: rawRequest(signed('utilia', deep, { now: 1.8e12 })),
    forged: rawRequest({ body: deep, headers }),
    parsed: withParsedBody(deep),
  };
  assert.equal((await verify(t, files, 'genuine')).exit, 0);
  assert.equal((await verify(t, files, 'forged')).code, 'WEBHOOK_SIGNATURE_INVALID');
  assert.match((await verify(t, files, 'parsed')).message, /nested over 1000 deep.*--body/);
});
