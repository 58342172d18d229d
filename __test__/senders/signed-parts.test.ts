// URLs, forms and dates: the parts that some senders sign beside the body.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import fc from 'fast-check';
import { webhooks } from 'hookvouch';
import { requireVendor } from '../ecosystem';
import { deliveryFrom, signedAs } from '../ecosystem/senders/deliveries';
import { accepts, LIBRARIES } from '../ecosystem/senders/libraries';
import { assertFails, SEEDED } from '../support/fixtures';
import { receiverFor } from '../support/sender-receiver';
import { ADDRESS, senderNamed } from '../support/senders';

const twilio = requireVendor('twilio/lib/webhooks/webhooks');
const { secret } = senderNamed('twilio');

const verify = (scheme, { body, headers }, url, method) =>
  webhooks.verify(body, headers, secret, { scheme, url, method });
const isRefused = (...args) => assert.throws(() => verify(...args), { status: 401 });

const ODD_URLS = [
  'https://example.com',
  'https://example.com/',
  'https://example.com:8443/a/../b/',
  'http://Example.com:80/Hooks?',
  'https://[2001:db8::1]:8443/hooks',
  "https://example.com/caf%C3%A9?b=2&a=1&a=it's+%20&empty",
];

for (const name of ['twilio', 'twilio-sha256', 'square', 'hubspot']) {
  test(`${name}: an odd URL is signed as it is written, by us and by its library`, async () => {
    const library = await LIBRARIES[name]();
    for (const url of ODD_URLS) {
      const theirs = deliveryFrom(name, { url });
      assert.ok(await accepts(library, secret, theirs, url), url);
      assert.ok(verify(name, theirs, url), url);
      isRefused(name, theirs, ADDRESS);
      const ours = webhooks.sign(theirs.body, secret, { scheme: name, url });
      assert.ok(await accepts(library, secret, ours, url), url);
    }
  });

  test(`${name}: a receiver adds the request's query to its url, and ignores Host`, async () => {
    const status = async (url, path, options, headers) => {
      const request = deliveryFrom(name, { url, headers });
      return (await receiverFor(name, options).answer({ ...request, path })).status;
    };
    const url = `${ADDRESS}?shop=1`;
    assert.ok((await status(url, '/behind/a/proxy?shop=1')) < 300);
    assert.ok((await status(url, '/webhooks?shop=1', { url })) < 300);
    assert.equal(await status(url, '/webhooks?shop=2'), 401);
    const host = { host: 'other.example.com', 'x-forwarded-host': 'other.example.com' };
    assert.equal(await status('https://other.example.com/webhooks', '/webhooks', {}, host), 401);
  });

  test(`${name}: with no url, the error names that option`, () => {
    assert.throws(() => verify(name, deliveryFrom(name)), /`url`/);
    assert.throws(() => receiverFor(name, { url: undefined }), /`url`/);
  });
}

test('Twilio may sign with or without the port, and we agree with its library on each', async () => {
  const library = await LIBRARIES.twilio();
  const urls = ['https', 'http'].flatMap((scheme) =>
    ['', ':443', ':80', ':8443'].map((port) => `${scheme}://example.com${port}/a?b=:443`),
  );
  for (const signedUrl of urls) {
    const request = deliveryFrom('twilio', { url: signedUrl });
    for (const url of urls) {
      if (await accepts(library, secret, request, url)) assert.ok(verify('twilio', request, url));
      else isRefused('twilio', request, url);
    }
  }
});

test("Twilio's query verifies though a URL parser on either side has respelt it", async () => {
  const library = await LIBRARIES.twilio();
  for (const [signed, received] of [
    ["O'Brien", 'O%27Brien'],
    ['O%27Brien', "O'Brien"],
    ['Ana%20Paz', 'Ana+Paz'],
  ]) {
    const request = deliveryFrom('twilio', { url: `${ADDRESS}?name=${signed}` });
    const url = `${ADDRESS}?name=${received}`;
    assert.ok(await accepts(library, secret, request, url), url);
    assert.ok(verify('twilio', request, url), url);
  }
  isRefused('twilio', deliveryFrom('twilio', { url: `${ADDRESS}?a=1%2B1` }), `${ADDRESS}?a=1+1`);
});

test("Twilio's password and retry settings, which it does not sign, may stay in the url", async () => {
  const url = `${ADDRESS.replace('//', '//user:password@')}#rc=3&rp=5xx`;
  assert.equal(await receiverFor('twilio', { url }).send(deliveryFrom('twilio')), '204 handled');
});

test("Twilio's forms, with repeated, empty and non-ASCII fields, sign as in its library", async () => {
  const library = await LIBRARIES.twilio();
  const text = fc.string({ unit: fc.constantFrom(...'aAbZ0 _+&=%é漢🙏\n'), maxLength: 3 });
  const forms = fc.array(fc.tuple(text.filter(Boolean), text), { maxLength: 12 });
  const property = fc.asyncProperty(forms, async (fields) => {
    const body = new URLSearchParams(fields).toString();
    const headers = await library.sign(body, secret, ADDRESS);
    assert.ok(verify('twilio', { body, headers }, ADDRESS));
    isRefused('twilio', { body: `${body}&More=1`, headers }, ADDRESS);
    const ours = webhooks.sign(body, secret, { scheme: 'twilio', url: ADDRESS });
    assert.equal(ours.headers['x-twilio-signature'], headers['x-twilio-signature']);
  });
  await fc.assert(property, SEEDED);
});

test("Twilio's JSON is tied to the signature by the hash in its URL", async () => {
  const body = '{"text":"é = 1 & 2"}';
  const url = `${ADDRESS}?bodySHA256=${twilio.getExpectedBodyHash(body)}`;
  const headersFor = (signedUrl) => ({
    'x-twilio-signature': twilio.getExpectedTwilioSignature(secret, signedUrl, {}),
  });
  const headers = headersFor(url);
  assert.ok(twilio.validateRequestWithBody(secret, headers['x-twilio-signature'], url, body));
  assert.deepEqual(verify('twilio', { body, headers }, url).json(), JSON.parse(body));
  const { send } = receiverFor('twilio');
  assert.equal(await send({ body, headers, path: url.slice(url.indexOf('/web')) }), '204 handled');

  for (const changed of ['{"text":"other"}', '', '&', 'a=']) {
    assert.throws(() => verify('twilio', { body: changed, headers }, url), {
      name: 'WebhookError',
    });
  }
  isRefused('twilio', { body, headers: headersFor(ADDRESS) }, ADDRESS);

  const ours = webhooks.sign(body, secret, { scheme: 'twilio', url: ADDRESS });
  assert.deepEqual(
    [ours.url, ours.headers['x-twilio-signature']],
    [url, headers['x-twilio-signature']],
  );
});

test("Twilio's header cannot choose the algorithm", () => {
  const headers = { 'x-twilio-webhooks-signature-settings': 'algorithm=HMAC_SHA1' };
  isRefused('twilio-sha256', deliveryFrom('twilio', { headers }), ADDRESS);
});

test('HubSpot signs the method, and the URL with only some escapes decoded', () => {
  const request = deliveryFrom('hubspot', { url: `${ADDRESS}?a=:/?@!$'()*,;%20%26%25` });
  const url = `${ADDRESS}?a=%3A%2F%3F%40%21%24%27%28%29%2A%2C%3B%20%26%25`;
  assert.ok(verify('hubspot', request, url));
  isRefused('hubspot', request, url, 'PUT');
});

test("no digit can move between HubSpot's body and its time", () => {
  const { headers } = signedAs('hubspot', '10');
  const name = 'x-hubspot-request-timestamp';
  isRefused(
    'hubspot',
    { body: '1', headers: { ...headers, [name]: `0${headers[name]}` } },
    ADDRESS,
  );
});

test("Twitch's nanoseconds and Box's offset are signed as sent, and read as the right time", () => {
  const now = Date.parse('2027-01-02T03:04:05.123Z');
  const hmac = (text, encoding) => createHmac('sha256', secret).update(text).digest(encoding);
  const nanos = '2027-01-02T03:04:05.123456789Z';
  const offset = '2027-01-01T20:04:05.123-07:00';
  for (const [scheme, headers] of Object.entries({
    twitch: {
      'twitch-eventsub-message-id': 'Ab-c_1=',
      'twitch-eventsub-message-timestamp': nanos,
      'twitch-eventsub-message-signature': `sha256=${hmac(`Ab-c_1=${nanos}{}`, 'hex')}`,
    },
    box: {
      'box-delivery-timestamp': offset,
      'box-signature-primary': hmac(`{}${offset}`, 'base64'),
    },
  })) {
    const check = (at) => webhooks.verify('{}', headers, secret, { scheme, now: at });
    assert.equal(check(now).signedAt, now);
    assertFails(() => check(now - 7 * 3_600_000), 'TIMESTAMP_EXPIRED', 401);
  }
});

test("Linear's time comes from its signed body, never from its header", () => {
  const headers = { 'linear-timestamp': `${Date.now()}` };
  const old = deliveryFrom('linear', { time: Date.now() - 3_600_000, headers });
  assertFails(() => verify('linear', old), 'TIMESTAMP_EXPIRED', 401);
  isRefused('linear', signedAs('linear', '{"type":"Issue"}', { headers }));
});
