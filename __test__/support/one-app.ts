// One Express app that receives from seven senders, each as it really behaves.
import assert from 'node:assert/strict';
import express from 'express';
import { createReceiver } from 'hookvouch';
import { requireVendor } from '../ecosystem';
import { deliveryFrom, eventFrom, signedAs } from '../ecosystem/senders/deliveries';
import { accepts, LIBRARIES, zoomReceiver } from '../ecosystem/senders/libraries';
import { post, serve } from './http';
import { senderNamed } from './senders';

const TWILIO_URL = 'https://shop.example.com/webhooks/twilio';

function shop(seen) {
  const note = (text) => void seen.push(text);
  const app = express();
  const receive = (scheme, options) =>
    app.all(
      `/webhooks/${scheme}`,
      createReceiver({ scheme, secrets: senderNamed(scheme).secret, onOutcome() {}, ...options })
        .node,
    );
  receive('utilia', { on: { INVOICE_PAID: ({ data }) => note(`utilia ${data.id}`) } });
  receive('stripe', { on: { 'invoice.paid': ({ id }) => note(`stripe ${id}`) } });
  receive('twilio', {
    url: TWILIO_URL,
    otherwise({ Body }, { reply }) {
      note(`twilio ${Body}`);
      reply('<Response/>');
    },
  });
  receive('sendgrid', { on: { bounce: (event) => note(`sendgrid ${event.sg_event_id}`) } });
  receive('discord', {
    on: {
      deploy({ id }, { reply }) {
        note(`discord ${id}`);
        reply({ type: 4, data: { content: 'Deploying.' } });
      },
    },
  });
  receive('zoom', {
    on: { 'meeting.started': ({ payload }) => note(`zoom ${payload.object.uuid}`) },
  });
  receive('meta', {
    verifyToken: 'chosen',
    on: { page: ({ entry }) => note(`meta ${entry[0].id}`) },
  });
  return app;
}

/** Signed by the sender's library if that can sign, and in any case accepted by it. */
async function vouchedFor(name, { body, headers }, url) {
  const library = await LIBRARIES[name]();
  const { secret, signingKey } = senderNamed(name);
  const request = { body, headers: (await library.sign?.(body, signingKey, url)) ?? headers };
  assert.ok(await accepts(library, secret, request, url), name);
  return request;
}

async function prepareRequests(signUtilia) {
  const { InteractionType } = requireVendor('discord-interactions');
  const ping = signedAs('discord', JSON.stringify({ id: '0', type: InteractionType.PING }));
  const challenge = '{"event":"endpoint.url_validation","payload":{"plainToken":"abc"}}';
  const bounces = ['first', 'second'].map((id) => eventFrom('sendgrid', id).event);
  const batch = signedAs('sendgrid', eventFrom('sendgrid').wrap(bounces));
  const twilio = await vouchedFor('twilio', deliveryFrom('twilio'), `${TWILIO_URL}?line=2`);
  twilio.headers['content-type'] = 'application/x-www-form-urlencoded';
  return {
    ping: await vouchedFor('discord', ping),
    challenge: await vouchedFor('zoom', signedAs('zoom', challenge)),
    utilia: signUtilia(deliveryFrom('utilia').body, senderNamed('utilia').secret),
    stripe: await vouchedFor('stripe', deliveryFrom('stripe')),
    twilio,
    sendgrid: await vouchedFor('sendgrid', batch),
    discord: await vouchedFor('discord', deliveryFrom('discord')),
    zoom: await vouchedFor('zoom', deliveryFrom('zoom')),
    // No package of Meta's is at hand, so node:crypto alone signs this one.
    meta: deliveryFrom('meta'),
  };
}

/** `signUtilia` takes a body and a key, and gives the request. */
export async function receiveFromSevenSenders(t, signUtilia) {
  // First, because loading the libraries can block for longer than a connection is kept alive.
  const requests = await prepareRequests(signUtilia);
  const seen = [];
  const origin = `${await serve(t, shop(seen))}/webhooks`;
  const deliver = async (name, request = requests[name], query = '') => {
    const url = `${origin}/${name}${query}`;
    assert.equal((await post(url, { ...request, body: `${request.body} ` })).status, 401, name);
    const { status, body } = await post(url, request);
    assert.equal(status, 200, `${name}: ${body}`);
    return body;
  };

  const { ping, challenge } = requests;
  const { PONG } = requireVendor('discord-interactions').InteractionResponseType;
  assert.deepEqual(JSON.parse(await deliver('discord', ping)), { type: PONG });

  const zooms = await zoomReceiver(senderNamed('zoom').secret)(challenge.body, challenge.headers);
  assert.deepEqual(JSON.parse(await deliver('zoom', challenge)), JSON.parse(zooms.body));

  const subscribed = await fetch(
    `${origin}/meta?hub.mode=subscribe&hub.verify_token=chosen&hub.challenge=12345`,
  );
  assert.deepEqual([subscribed.status, await subscribed.text(), seen], [200, '12345', []]);

  await deliver('utilia');
  await deliver('stripe');
  assert.equal(await deliver('twilio', requests.twilio, '?line=2'), '<Response/>');
  await deliver('sendgrid');
  assert.equal(JSON.parse(await deliver('discord')).data.content, 'Deploying.');
  await deliver('zoom');
  await deliver('meta');

  assert.deepEqual(seen, [
    'utilia first',
    'stripe first',
    'twilio Sí, 2 + 2 = 4 & más',
    'sendgrid first',
    'sendgrid second',
    'discord first',
    'zoom first',
    'meta first',
  ]);
}
