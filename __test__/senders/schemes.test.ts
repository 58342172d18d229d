import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createVerifier, defineScheme, webhooks } from 'hookvouch';
import mux from '../../examples/schemes/mux.json';
import {
  assertFails,
  event,
  KEY,
  OTHER_KEY,
  SCHEMES,
  signed,
  utiliaHeaders,
} from '../support/fixtures';
import { recording } from '../support/receiver';

const parse = (scheme, { body, headers }) => webhooks.parse(body, headers, KEY, { scheme });

for (const scheme of [...SCHEMES, defineScheme(mux)]) {
  test(`${scheme.name ?? scheme} has its id and type in a verifier and a receiver`, async () => {
    const content = event('paid');
    const request = signed(scheme, content, { id: content.id });
    const { id, type } = createVerifier({ scheme, secrets: [OTHER_KEY, KEY] }).verify(
      request.body,
      request.headers,
    );
    assert.deepEqual([id, type], [content.id, 'paid']);

    const seen = [];
    const { receiver, reports } = recording({
      scheme,
      on: { paid: (given) => void seen.push(given) },
    });
    const send = async (sent) =>
      `${(await receiver.handle(sent)).status} ${reports.at(-1).outcome}`;
    assert.equal(await send(request), '200 handled');
    assert.equal(
      await send(signed(scheme, content, { id, now: Date.now() + 5000 })),
      '200 duplicate',
    );
    assert.deepEqual(seen, [content]);
  });
}

test('a request can choose utilia or fullclass and nothing else', () => {
  for (const scheme of SCHEMES.slice(2))
    assertFails(() => parse(undefined, signed(scheme)), 'SIGNATURE_MISSING', 401, /set `scheme`/);
  for (const scheme of SCHEMES) {
    for (const other of SCHEMES.filter((name) => name !== scheme)) {
      assert.throws(() => parse(scheme, signed(other)), { code: 'WEBHOOK_SIGNATURE_MISSING' });
    }
  }
});

test("an old UTILIA delivery cannot skip the clock by posing as GitHub's", () => {
  const headers = { 'x-hub-signature-256': utiliaHeaders('{}', { time: 1 })['x-utilia-signature'] };
  assert.ok(webhooks.verify('1.{}', headers, KEY, { scheme: 'github' }));
  assertFails(() => webhooks.verify('1.{}', headers, KEY), 'SIGNATURE_MISSING', 401);
});

test('the svix-* and shopify-* names work too', () => {
  for (const [scheme, from, to] of [
    ['standard-webhooks', 'webhook-', 'svix-'],
    ['shopify', 'x-shopify-', 'shopify-'],
  ]) {
    const { body, headers } = signed(scheme, event(), { id: 'msg_1' });
    const renamed = JSON.parse(JSON.stringify(headers).replaceAll(`"${from}`, `"${to}`));
    const { id, type } = webhooks.verify(body, renamed, KEY, { scheme });
    assert.deepEqual([id, type], ['msg_1', 'PAID']);
  }
});

test('forms from GitHub and Slack are decoded, with large integers exact', () => {
  const form = (fields) => new URLSearchParams(fields).toString();
  const payload = form({
    payload: '{"type":"block_actions","text":"a+b & é","id":820982911946154508}',
  });
  for (const scheme of ['github', 'slack']) {
    assert.deepEqual(parse(scheme, signed(scheme, payload)), {
      type: 'block_actions',
      text: 'a+b & é',
      id: '820982911946154508',
    });
  }
  const command = { command: '/pay', text: '12 € "now"', user_id: 'U1' };
  assert.deepEqual(parse('slack', signed('slack', form(command))), command);
  assertFails(() => parse('stripe', signed('stripe', payload)), 'BODY_INVALID', 500);
});

test("Slack's url_verification is answered only when it is genuine", async () => {
  const { receiver, events } = recording({ scheme: 'slack' });
  const content = { type: 'url_verification', challenge: 'abc' };
  const answer = async (key) =>
    JSON.parse((await receiver.handle(signed('slack', content, {}, key))).body).challenge;
  assert.deepEqual(
    [await answer(KEY), await answer(KEY), await answer(OTHER_KEY), events],
    ['abc', 'abc', undefined, []],
  );
});

test('an unsafe or misspelt definition throws a TypeError that names the field', () => {
  for (const [changes, message] of [
    [{ signed: '{timestamp}' }, /signed: must hold \{body\}/],
    [{ signed: '{body}' }, /signed: must hold \{timestamp\}/],
    [{ timestmap: {} }, /unknown field `timestmap`/],
    [{ signature: { ...mux.signature, encoding: 'utf8' } }, /signature\.encoding/],
    [{ name: undefined }, /missing field `name`/],
  ]) {
    assert.throws(() => defineScheme({ ...mux, ...changes }), { name: 'TypeError', message });
  }
  assert.throws(() => parse(mux, signed('stripe')), /result of defineScheme/);
});
