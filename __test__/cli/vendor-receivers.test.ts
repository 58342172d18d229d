// What check finds in receivers that are made of the senders' own libraries.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import express from 'express';
import { createTestSender } from 'hookvouch';
import { requireVendor } from '../ecosystem';
import { asJson, check } from '../support/cli';
import { KEY } from '../support/fixtures';
import { serve } from '../support/http';

test("Twilio's validators pass, for forms and for JSON", async (t) => {
  const { validateRequest, validateRequestWithBody } = requireVendor(
    'twilio/lib/webhooks/webhooks',
  );
  const app = express()
    .use(express.urlencoded({ limit: '1mb' }), express.text({ type: 'json' }))
    .post('/sms', (req, res) => {
      const validate = req.query.bodySHA256 ? validateRequestWithBody : validateRequest;
      const url = `http://${req.host}${req.url}`;
      if (!validate(KEY, req.get('x-twilio-signature') ?? '', url, req.body)) res.sendStatus(403);
      else res.type('xml').send('<Response/>');
    });
  const found = await check(`${await serve(t, app)}/sms?shop=1`, 'twilio');
  assert.deepEqual(found, { exit: 0, failed: [], warned: [] });
});

test("Discord's middleware answers the ping, and fails only for having no clock", async (t) => {
  const { secret, publicKey } = await asJson(['keygen', '--scheme', 'discord']);
  const verify = requireVendor('discord-interactions').verifyKeyMiddleware(publicKey);
  const url = await serve(
    t,
    express().post('/', verify, (_, res) => res.json({ type: 5 })),
  );
  assert.deepEqual(await check(url, 'discord', { env: { HOOKVOUCH_SECRET: secret } }), {
    exit: 1,
    failed: ['stale, ten minutes old', 'ten minutes in the future'],
    warned: [],
  });
});

test("the test sender accepts standardwebhooks' answer to a challenge, under its own key only", async (t) => {
  const library = new (requireVendor('standardwebhooks').Webhook)(KEY);
  const to = await serve(t, (req, res) => {
    const answer = library.endpointVerificationResponse(req.headers['webhook-challenge']);
    res.writeHead(204, { 'webhook-challenge-response': answer }).end();
  });
  for (const secret of [KEY, 'whsec_b3RoZXI=']) {
    const [{ accepted }] = await createTestSender({
      scheme: 'standard-webhooks',
      secret,
      to,
    }).handshake();
    assert.equal(accepted, secret === KEY);
  }
});
