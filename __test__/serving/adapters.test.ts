import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Controller, Module, Post, Req, Res } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import fastify from 'fastify';
import { defineScheme } from 'hookvouch';
import { deferred, event, KEY, OTHER_KEY, signed } from '../support/fixtures';
import { READING_THE_STREAM } from '../support/frameworks';
import { EXPRESSES, oddlySpaced, post, serve } from '../support/http';
import { brief, recording, withHeaders } from '../support/receiver';

async function nest(t, receiver) {
  class Hooks {
    receive(req, res) {
      return receiver.node(req, res);
    }
  }
  // Applied by hand, because the tests are compiled without decorators.
  Req()(Hooks.prototype, 'receive', 0);
  Res()(Hooks.prototype, 'receive', 1);
  Post('hook')(
    Hooks.prototype,
    'receive',
    Object.getOwnPropertyDescriptor(Hooks.prototype, 'receive'),
  );
  Controller()(Hooks);
  function App() {}
  Module({ controllers: [Hooks] })(App);
  const app = await NestFactory.create(App, {
    rawBody: true,
    logger: false,
    forceCloseConnections: true,
  });
  t.after(() => app.close());
  await app.listen(0, '127.0.0.1');
  return app.getUrl();
}

const MOUNTS = [
  ...Object.entries(READING_THE_STREAM),
  ['NestJS with rawBody', nest],
  ...EXPRESSES.map(([version, express]) => [
    `${version} after express.raw`,
    (t, receiver) =>
      serve(t, express().post('/hook', express.raw({ type: 'application/json' }), receiver.node)),
  ]),
];

for (const [name, mount] of MOUNTS) {
  test(`${name} receives, whatever the content type`, async (t) => {
    const { receiver, events } = recording();
    const url = `${await mount(t, receiver)}/hook`;
    const send = async (request) => brief(await post(url, request));
    const content = event('PAID', { note: 'ñ€🎉'.repeat(9000) });
    assert.equal(await send(oddlySpaced(content)), '200 handled');
    for (const type of [
      'text/plain',
      'application/octet-stream',
      'application/json; charset=utf-8',
    ]) {
      assert.equal(
        await send(withHeaders(oddlySpaced(content), { 'content-type': type })),
        '200 duplicate',
      );
    }
    const {
      body,
      headers: { 'content-type': _, ...headers },
    } = oddlySpaced(content);
    assert.equal((await fetch(url, { method: 'POST', body, headers })).status, 200);
    assert.equal(
      await send(signed('utilia', event(), {}, OTHER_KEY)),
      '401 refused SIGNATURE_INVALID',
    );
    assert.equal(await send({}), '401 refused SIGNATURE_MISSING');
    assert.deepEqual(events, [content]);
  });
}

for (const [version, express] of EXPRESSES) {
  test(`${version}: middleware that took the body first is our own fault`, async (t) => {
    const drain = (req, _, next) => req.resume().on('end', next);
    for (const [middleware, code] of [
      [express.json(), 'BODY_NOT_RAW'],
      [drain, 'BODY_MISSING'],
    ]) {
      const url = await serve(t, express().post('/', middleware, recording().receiver.node));
      assert.equal(brief(await post(url, signed('utilia'))), `500 failed ${code}`);
    }
  });
}

test("the Fastify plugin leaves other routes' JSON parsing alone", async (t) => {
  const url = await READING_THE_STREAM.Fastify(t, recording().receiver);
  assert.equal((await post(`${url}/other`, { body: '{ "a": 1 }' })).body, '{"parsed":{"a":1}}');
});

test('a Request that was read already is our own fault', async () => {
  const request = new Request('http://localhost/', { method: 'POST', ...signed('utilia') });
  await request.text();
  const response = await recording().receiver.fetch(request);
  assert.equal(
    brief({ status: response.status, body: await response.text() }),
    '500 failed BODY_MISSING',
  );
});

test('API Gateway events of both formats are received, as text or base64', async () => {
  const { receiver, events } = recording();
  const formats = {
    v1: (headers) => ({
      headers,
      multiValueHeaders: Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [name, [value]]),
      ),
    }),
    v2: (headers) => ({ version: '2.0', headers }),
  };
  for (const [version, format] of Object.entries(formats)) {
    for (const encoding of ['utf8', 'base64']) {
      const content = event('PAID', { note: 'ñ€🎉' });
      const { body, headers } = oddlySpaced(content);
      const cased = Object.entries(headers).map(([name, value]) => [
        version === 'v1' ? name.toUpperCase() : name,
        value,
      ]);
      const result = await receiver.lambda({
        ...format(Object.fromEntries(cased)),
        body: body.toString(encoding),
        isBase64Encoded: encoding === 'base64',
      });
      assert.deepEqual(
        [result.statusCode, result.body, events.at(-1)],
        [200, '{"outcome":"handled"}', content],
      );
    }
  }
  for (const given of ['{}', { body: '{}' }])
    assert.equal((await receiver.lambda(given)).statusCode, 500);
  assert.equal(
    (await receiver.lambda({ headers: null, multiValueHeaders: null, body: null })).statusCode,
    401,
  );
});

test('the handler sees the verified bytes, even if middleware changes req.body afterwards', async (t) => {
  const [[, express]] = EXPRESSES;
  const { receiver, events } = recording();
  const app = express().post('/', express.raw({ type: () => true }), (req, res) => {
    receiver.node(req, res);
    req.body.fill(' ');
  });
  const content = event();
  await post(await serve(t, app), signed('utilia', content));
  assert.deepEqual(events, [content]);
});

/** A receiver that records what each request gave its `tenant` function. */
function watching() {
  const seen = [];
  const tenant = (request) => (seen.push(request), 'studio');
  return { seen, ...recording({ scheme: 'fullclass', secrets: () => KEY, tenant }) };
}

const QUERY = '?b=%7E+1&a=2&a=';

test("each host gives the path as it arrived, and the host's own object", async (t) => {
  const mounts = [
    ...Object.entries(READING_THE_STREAM),
    ...EXPRESSES.map(([version, express]) => [
      `${version} with a mounted router`,
      (_, { node }) => serve(t, express().use('/hook', express.Router().post('/', node))),
    ]),
  ];
  for (const [name, mount] of mounts) {
    const { receiver, seen } = watching();
    await post(`${await mount(t, receiver)}/hook${QUERY}`, signed('fullclass'));
    const [{ path, context }] = seen;
    assert.equal(path, `/hook${QUERY}`, name);
    const own = { Fastify: 'routeOptions', Hono: 'arrayBuffer' }[name] ?? 'socket';
    assert.ok(context[own], name);
  }
  const { receiver, seen } = watching();
  const context = {};
  await receiver.handle({ ...signed('fullclass'), path: '/a?b', context });
  assert.equal(seen[0].path, '/a?b');
  assert.equal(seen[0].context, context);
});

test('each format of Lambda event gives its path and query', async () => {
  const formats = [
    [{ rawPath: '/hook', rawQueryString: 'b=%7E+1&a=2' }, '/hook?b=%7E+1&a=2'],
    [{ rawPath: '/hook', rawQueryString: '' }, '/hook'],
    // API Gateway decodes the query of format 1.0, and a load balancer does not.
    [
      {
        path: '/hook',
        requestContext: { path: '/live/hook' },
        queryStringParameters: { a: '2' },
        multiValueQueryStringParameters: { a: ['x&y', '2'] },
      },
      '/live/hook?a=x%26y&a=2',
    ],
    [
      { path: '/hook', requestContext: { elb: {} }, queryStringParameters: { a: 'x%26y' } },
      '/hook?a=x%26y',
    ],
    [{ path: '/hook', queryStringParameters: null }, '/hook'],
  ];
  for (const [fields, path] of formats) {
    const { receiver, seen } = watching();
    const { body, headers } = signed('fullclass');
    const given = { ...fields, headers, body: body.toString() };
    assert.equal((await receiver.lambda(given)).statusCode, 200);
    assert.equal(seen[0].path, path);
    assert.equal(seen[0].context, given);
  }
});

test('a signed query that a Lambda event has respelt is not called a forgery', async () => {
  const url = 'https://example.com/hook';
  const { receiver, reports } = recording({ scheme: 'twilio', url });
  const { body, headers } = signed('twilio', 'MessageSid=SM1', { url: `${url}?to=a+b` });
  const given = { headers, body: body.toString() };
  const first = { ...given, path: '/hook', queryStringParameters: { to: 'a b' } };
  assert.equal((await receiver.lambda(first)).statusCode, 500);
  assert.match(reports[0].message, /payload format 2\.0/);
  await receiver.lambda({ ...given, rawPath: '/hook', rawQueryString: 'to=a+b' });
  await receiver.lambda({ ...given, rawPath: '/hook', rawQueryString: 'to=c' });
  assert.deepEqual([reports[1].outcome, reports[2].outcome], ['handled', 'refused']);
});

test('a load balancer with multi-value headers gets its reply in that form', async () => {
  const { body, headers } = signed('utilia');
  const result = await recording().receiver.lambda({
    requestContext: { elb: { targetGroupArn: 'arn' } },
    httpMethod: 'POST',
    multiValueHeaders: Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, [value]]),
    ),
    body: body.toString(),
  });
  assert.equal(result.statusCode, 200);
  assert.deepEqual(result.multiValueHeaders, { 'content-type': ['application/json'] });
  assert.equal(result.isBase64Encoded, false);
});

const ANSWERED_204 = defineScheme({
  name: 'quiet',
  signature: { headers: ['quiet-signature'], encoding: 'hex' },
  signed: '{body}',
  id: { field: 'id' },
  reply: { status: 204, empty: true },
});
const META = { scheme: 'meta', verifyToken: 'token' };
const HANDSHAKE = { 'hub.mode': 'subscribe', 'hub.verify_token': 'token', 'hub.challenge': '1158' };

for (const [name, mount] of Object.entries(READING_THE_STREAM)) {
  test(`${name} answers a handshake by GET, and a HEAD with no body`, async (t) => {
    const { receiver, reports } = recording(META);
    const url = `${await mount(t, receiver)}/hook?${new URLSearchParams(HANDSHAKE)}`;
    const response = await fetch(url);
    assert.deepEqual([response.status, await response.text()], [200, '1158']);
    const head = await fetch(url, { method: 'HEAD' });
    assert.deepEqual([head.status, await head.text()], [reports[1].status, '']);
  });

  test(`${name} sends an empty 200 and a 204 as HTTP defines them`, async (t) => {
    const slack = `${await mount(t, recording({ scheme: 'slack' }).receiver)}/hook`;
    const empty = await fetch(slack, { method: 'POST', ...signed('slack') });
    assert.deepEqual([empty.status, await empty.text()], [200, '']);

    const url = `${await mount(t, recording({ scheme: ANSWERED_204 }).receiver)}/hook`;
    const { status, headers } = await fetch(url, { method: 'POST', ...signed(ANSWERED_204) });
    assert.deepEqual([status, headers.get('content-length')], [204, null]);
  });
}

test('Lambda and handle answer a handshake by GET', async () => {
  const { receiver } = recording(META);
  const rawQueryString = String(new URLSearchParams(HANDSHAKE));
  const replies = await Promise.all([
    receiver.lambda({
      headers: {},
      body: null,
      httpMethod: 'GET',
      queryStringParameters: HANDSHAKE,
    }),
    receiver.lambda({ headers: {}, requestContext: { http: { method: 'GET' } }, rawQueryString }),
    receiver.handle({ headers: {}, method: 'get', path: `/?${rawQueryString}` }),
  ]);
  assert.deepEqual(
    replies.map(({ body }) => body),
    ['1158', '1158', '1158'],
  );
});

test("the Fastify plugin leaves the app's own page at its path alone", async () => {
  const page = async (app) => void app.get('/hook', async () => 'mine');
  for (const [scheme, isPageFirst] of [
    ['utilia', false],
    ['intercom', false],
    ['meta', true],
  ]) {
    const app = fastify();
    if (isPageFirst) app.register(page);
    app.register(recording({ scheme }).receiver.fastify, { prefix: '/hook' });
    if (!isPageFirst) app.register(page);
    assert.equal((await app.inject('/hook')).body, 'mine');
    const { statusCode } = await app.inject({ method: 'POST', url: '/hook', ...signed(scheme) });
    assert.equal(statusCode, 200);
  }
});

test('the Fastify plugin takes GET and HEAD only for a sender that uses them', async () => {
  for (const [options, methods] of [
    [{ scheme: 'slack' }, []],
    [{ scheme: 'intercom' }, ['HEAD']],
    [{ scheme: 'dropbox' }, ['GET', 'HEAD']],
    [{ scheme: 'hubspot', url: 'https://example.com/hook' }, ['GET', 'HEAD']],
  ]) {
    const app = fastify();
    await app.register(recording(options).receiver.fastify, { prefix: '/hook' });
    const taken = ['GET', 'HEAD'].filter((method) => app.hasRoute({ method, url: '/hook' }));
    assert.deepEqual(taken, methods);
  }
});

test('receiver.node on a Fastify route names the plugin, if the bytes are gone', async () => {
  const { receiver, reports } = recording();
  const app = fastify().post('/', receiver.node);
  const { statusCode } = await app.inject({ method: 'POST', url: '/', ...signed('utilia') });
  assert.equal(statusCode, 500);
  assert.match(reports[0].message, /app\.register\(receiver\.fastify/);
});

test('receiver.node throws where it cannot reply, and runs nothing', async (t) => {
  const { receiver, events } = recording();
  const request = new Request('http://localhost/', { method: 'POST', ...signed('utilia') });
  for (const given of [undefined, null, 1, 'text', {}, { request }, request])
    assert.throws(() => receiver.node(given, given), /cannot reply.*use receiver\.fetch/);
  // A route that does not wait for the receiver still fails.
  const [[, express]] = EXPRESSES;
  const app = express()
    .set('env', 'test')
    .post('/', (req, res) => {
      receiver.node(req);
      res.end();
    });
  assert.equal((await post(await serve(t, app), signed('utilia'))).status, 500);
  assert.deepEqual(events, []);
});

test('receiver.fetch has the host wait for the handler, wherever its waitUntil is', async () => {
  for (const argumentsOf of [
    (request, host) => [request, {}, host],
    (request, host) => [request, host],
    (request, host) => [Object.assign(request, host)],
  ]) {
    const { receiver, events } = recording();
    const waited = [];
    const request = new Request('http://localhost/', { method: 'POST', ...signed('utilia') });
    const response = receiver.fetch(
      ...argumentsOf(request, { waitUntil: (work) => waited.push(work) }),
    );
    assert.deepEqual([waited.length, events.length], [1, 0]);
    await waited[0];
    assert.equal(events.length, 1);
    assert.equal((await response).status, 200);
  }
});

test('no adapter rejects', async (t) => {
  const { receiver, reports, events } = recording();
  const request = new Request('http://localhost/', { method: 'POST', ...signed('utilia') });
  const broken = { waitUntil: () => assert.fail('The request has ended.') };
  for (const given of [undefined, null, 1, 'text', {}, { request }]) {
    assert.equal((await receiver.handle(given)).status, 500);
    assert.equal((await receiver.fetch(given, given, broken)).status, 500);
    assert.equal((await receiver.lambda(given)).statusCode, 500);
  }
  assert.deepEqual(new Set(reports.map(({ code }) => code)), new Set(['WEBHOOK_SETUP_INVALID']));
  assert.deepEqual(events, []);

  const answeredFirst = deferred();
  const url = await serve(t, (req, res) => {
    answeredFirst.resolve(receiver.node(req, res));
    res.writeHead(504).end();
  });
  assert.equal((await post(url, signed('utilia'))).status, 504);
  await answeredFirst.promise;
});
