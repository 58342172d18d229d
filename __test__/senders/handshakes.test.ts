import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { requireVendor } from '../ecosystem';
import { deliveryFrom, signedAs } from '../ecosystem/senders/deliveries';
import { zoomReceiver } from '../ecosystem/senders/libraries';
import { receiverFor, VERIFY_TOKEN } from '../support/sender-receiver';
import { senderNamed, SENDERS } from '../support/senders';

const CHALLENGE = '<b>1 & é</b>';
const query = (fields) => ({ method: 'GET', path: `/webhooks?${new URLSearchParams(fields)}` });
const subscribe = (token) =>
  query({ 'hub.mode': 'subscribe', 'hub.verify_token': token, 'hub.challenge': CHALLENGE });

/** The answer, which must come without any handler having run. */
async function answerTo(name, request, options) {
  const { answer, runs } = receiverFor(name, options);
  const answered = await answer(request);
  assert.deepEqual(runs, []);
  return answered;
}

function assertEchoes({ status, body, headers }) {
  assert.deepEqual([status, body], [200, CHALLENGE]);
  // A caller chose this text, so a browser must not take it for a page.
  assert.match(headers['content-type'], /^text\/plain/);
  assert.equal(headers['x-content-type-options'], 'nosniff');
}

const isEmpty =
  (wanted) =>
  ({ status, body }) =>
    assert.deepEqual([status, body], [wanted, '']);
const isJson =
  (wanted) =>
  ({ status, body, headers }) => {
    assert.deepEqual([status, JSON.parse(body)], [200, wanted]);
    assert.match(headers['content-type'], /^application\/json/);
  };

const SIGNED = {
  discord: [{ id: '1', type: 1 }, isJson({ type: 1 })],
  'discord-events': [
    { version: 1, type: 0 },
    (answer) => {
      isEmpty(204)(answer);
      assert.ok(answer.headers['content-type']);
    },
  ],
  line: [{ destination: 'U1', events: [] }, ({ status }) => assert.equal(status, 200)],
  slack: [{ type: 'url_verification', challenge: CHALLENGE }, isJson({ challenge: CHALLENGE })],
  twitch: [
    { challenge: CHALLENGE, subscription: { status: 'webhook_callback_verification_pending' } },
    assertEchoes,
    { 'twitch-eventsub-message-type': 'webhook_callback_verification' },
  ],
  xero: [{ events: [], firstEventSequence: 0, lastEventSequence: 0, entropy: 'A' }, isEmpty(200)],
  zoom: [
    { event: 'endpoint.url_validation', payload: { plainToken: CHALLENGE } },
    async (answer, { body, headers }) => {
      const theirs = await zoomReceiver(senderNamed('zoom').secret)(body, headers);
      isJson(JSON.parse(theirs.body))(answer);
    },
  ],
};

const UNSIGNED = {
  dropbox: [query({ challenge: CHALLENGE }), assertEchoes],
  intercom: [{ method: 'HEAD' }, isEmpty(200)],
  meta: [subscribe(VERIFY_TOKEN), assertEchoes],
  notion: [{ body: '{"verification_token":"secret_1"}' }, isEmpty(200)],
  slack: [{ body: 'ssl_check=1&token=abc' }, isEmpty(200)],
  'standard-webhooks': [
    { headers: { 'webhook-challenge': 'abc' } },
    ({ status, headers }) => {
      const { Webhook } = requireVendor('standardwebhooks');
      const theirs = new Webhook(senderNamed('standard-webhooks').secret);
      theirs.verifyEndpointVerificationResponse('abc', headers['webhook-challenge-response']);
      assert.equal(status, 204);
    },
  ],
  whatsapp: [subscribe(VERIFY_TOKEN), assertEchoes],
  woocommerce: [{ body: 'webhook_id=12' }, isEmpty(200)],
};

for (const [name, [content, check, headers]] of Object.entries(SIGNED)) {
  test(`${name}: its signed test is answered, and a forged or unsigned one gets a 401`, async () => {
    const body = JSON.stringify(content);
    const request = signedAs(name, body, { headers });
    await check(await answerTo(name, request), request);
    const forged = signedAs(name, body, { headers, key: senderNamed(name).other.signingKey });
    for (const refused of [forged, { body, headers }]) {
      const answer = await answerTo(name, refused);
      assert.equal(answer.status, 401);
      assert.doesNotMatch(answer.body, /<b>|encryptedToken/);
    }
  });
}

for (const [name, [request, check]] of Object.entries(UNSIGNED)) {
  test(`${name}: its unsigned test is answered, and nothing is run or queued`, async () => {
    check(await answerTo(name, request));
    const queue = { add: async () => assert.fail('A handshake was queued.') };
    check(await answerTo(name, request, { queue }));
  });
}

test('every handshake in senders/ is tested here', () => {
  for (const { name, definition } of SENDERS) {
    for (const { unsigned } of definition.handshakes ?? [])
      assert.ok((unsigned ? UNSIGNED : SIGNED)[name], name);
  }
});

test("Meta's challenge is not echoed for a wrong token, or none", async () => {
  const noToken = query({ 'hub.mode': 'subscribe', 'hub.challenge': CHALLENGE });
  for (const request of [subscribe('wrong'), subscribe(''), noToken]) {
    const { status, body } = await answerTo('meta', request);
    assert.equal(status, 401);
    assert.doesNotMatch(body, /<b>/);
  }
});

test("Notion's first request is answered though it is signed with a key that we lack", async () => {
  const request = signedAs('notion', '{"verification_token":"secret_1"}', { key: 'secret_1' });
  isEmpty(200)(await answerTo('notion', request));
});

test("the answer to Standard Webhooks' challenge is no signature for a delivery", async () => {
  const name = 'standard-webhooks';
  const { body, headers } = signedAs(name, '{"type":"forged"}');
  const text = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  const { secret } = senderNamed(name);
  const real = createHmac('sha256', Buffer.from(secret.slice(6), 'base64')).update(text);
  assert.equal(headers['webhook-signature'], `v1,${real.digest('base64')}`);

  const answer = await answerTo(name, { headers: { 'webhook-challenge': text } });
  const signature = answer.headers['webhook-challenge-response'];
  assert.match(signature, /^v1,/);
  const forged = { body, headers: { ...headers, 'webhook-signature': signature } };
  assert.equal((await answerTo(name, forged)).status, 401);
});

test('a real event that only looks like a test of the endpoint still runs', async () => {
  for (const [name, options, changes] of [
    ['slack', { more: { text: 'https://example.com/?a&ssl_check=1&b' } }],
    ['woocommerce', { more: { note: 'https://example.com/?a&webhook_id=1&b', webhook_id: 1 } }],
    ['standard-webhooks', { headers: { 'webhook-challenge': 'abc' } }],
    ['twitch', { headers: { 'twitch-eventsub-message-type': 'webhook_callback_verification' } }],
    ['dropbox', {}, { path: '/webhooks?challenge=abc' }],
  ]) {
    const { send } = receiverFor(name);
    assert.equal(await send({ ...deliveryFrom(name, options), ...changes }), '200 handled', name);
  }
});
