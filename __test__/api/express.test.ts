// Each Express example of UTILIA's and FullClass's documents, with hookvouch in place of its check.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { webhooks } from 'hookvouch';
import { githubPayloads, requireVendor } from '../ecosystem';
import { KEY, OTHER_KEY, utiliaHeaders } from '../support/fixtures';
import { EXPRESSES, post, serve } from '../support/http';

const body = '{ "event": "TICKET_CREATED", "data": { "título": "Año nuevo" } }';
const TEN_MINUTES = 600_000;

const utilia = (options) => ({ body, headers: utiliaHeaders(body, options) });

function fullclass({ payload = body, secret = KEY, time = Date.now() } = {}) {
  const header = requireVendor('stripe').webhooks.generateTestHeaderString({
    payload,
    secret,
    timestamp: Math.floor(time / 1000),
  });
  return { body: payload, headers: { 'FullClass-Signature': header } };
}

for (const [version, express] of EXPRESSES) {
  for (const kind of ['sync', 'async']) {
    async function route(t, parse, app = express()) {
      const events = [];
      const handle = (req, res) => {
        try {
          events.push(parse(req));
        } catch (error) {
          return res.status(error.status ?? 500).send(error.code);
        }
        res.send('ok');
      };
      const handleLater = async (req, res) => handle(await req, res);
      app.post(
        '/',
        express.raw({ type: 'application/json' }),
        kind === 'sync' ? handle : handleLater,
      );
      const url = await serve(t, app);
      return { events, send: async (request) => Object.values(await post(url, request)).join(' ') };
    }
    const withKeys = (secrets) => (req) => webhooks.parse(req.body, req.headers, secrets);

    describe(`${version}, ${kind} route`, () => {
      test('UTILIA with one key', async (t) => {
        const { events, send } = await route(t, withKeys(KEY));
        assert.equal(await send(utilia()), '200 ok');
        assert.equal(await send(utilia({ keys: [OTHER_KEY] })), '401 WEBHOOK_SIGNATURE_INVALID');
        assert.equal(
          await send({ ...utilia(), body: JSON.stringify(JSON.parse(body)) }),
          '401 WEBHOOK_SIGNATURE_INVALID',
        );
        assert.equal(
          await send(utilia({ time: Date.now() - TEN_MINUTES })),
          '401 WEBHOOK_TIMESTAMP_EXPIRED',
        );
        assert.equal(
          await send(utilia({ time: Date.now() + TEN_MINUTES })),
          '401 WEBHOOK_TIMESTAMP_EXPIRED',
        );
        assert.equal(await send({ body }), '401 WEBHOOK_SIGNATURE_MISSING');
        assert.deepEqual(events, [JSON.parse(body)]);
      });

      test('UTILIA through the four states of a renewal, whichever keys the server holds', async (t) => {
        const [next, previous] = [OTHER_KEY, KEY];
        const states = [
          { keys: [previous] },
          { keys: [next, previous], single: previous },
          { keys: [next, previous] },
          { keys: [next] },
        ];
        for (const [secrets, statuses] of [
          [[previous, undefined], '200,200,200,401'],
          [[next, previous], '200,200,200,200'],
          [[next], '401,200,200,200'],
        ]) {
          const { send } = await route(t, withKeys(secrets));
          const answers = await Promise.all(states.map((state) => send(utilia(state))));
          assert.equal(answers.map((answer) => answer.slice(0, 3)).join(), statuses);
        }
      });

      test("UTILIA in its SDK's style: a string body and a key with validUntil", async (t) => {
        let validUntil = '2999-10-19T09:00:00Z';
        const { send } = await route(t, (req) =>
          webhooks.parse(req.body.toString('utf8'), req.headers, [
            OTHER_KEY,
            { secret: KEY, validUntil },
          ]),
        );
        assert.equal(await send(utilia()), '200 ok');
        validUntil = '2020-10-19T09:00:00Z';
        assert.equal(await send(utilia()), '401 WEBHOOK_SIGNATURE_INVALID');
      });

      test('FullClass', async (t) => {
        const { events, send } = await route(t, withKeys(KEY));
        assert.equal(await send(fullclass()), '200 ok');
        assert.equal(await send(fullclass({ secret: OTHER_KEY })), '400 WEBHOOK_SIGNATURE_INVALID');
        assert.equal(
          await send(fullclass({ time: Date.now() - TEN_MINUTES })),
          '400 WEBHOOK_TIMESTAMP_EXPIRED',
        );
        assert.deepEqual(events, [JSON.parse(body)]);
      });

      test('a mistake in the set-up gets a 500, so the sender retries', async (t) => {
        const parsedFirst = await route(t, withKeys(KEY), express().use(express.json()));
        assert.equal(await parsedFirst.send(fullclass()), '500 WEBHOOK_BODY_NOT_RAW');
        const { send } = await route(t, withKeys(undefined));
        assert.equal(await send(utilia()), '500 WEBHOOK_SECRET_MISSING');
        assert.match(
          await send({ body, headers: { ...utiliaHeaders(body), 'content-type': 'text/plain' } }),
          /^500 WEBHOOK_BODY_/,
        );
      });

      test('329 real payloads signed by stripe come out equal to JSON.parse', async (t) => {
        const { events, send } = await route(t, withKeys(KEY));
        for (const payload of githubPayloads())
          await send(fullclass({ payload: JSON.stringify(payload) }));
        assert.equal(events.length, 329);
        assert.deepEqual(events, githubPayloads());
      });
    });
  }
}
