import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { runInThisContext } from 'node:vm';
import { brotliCompressSync, deflateSync, gunzipSync, gzipSync } from 'node:zlib';
import { event, KEY, OTHER_KEY, signed } from '../support/fixtures';
import { READING_THE_STREAM } from '../support/frameworks';
import { compressed, EXPRESSES, oddlySpaced, post, serve } from '../support/http';
import { brief, recording, withHeaders } from '../support/receiver';

const ENCODINGS = Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync });

async function invoke(receiver, { body, headers }, encoding) {
  const given = { headers, body: body.toString(encoding), isBase64Encoded: encoding === 'base64' };
  const result = await receiver.lambda(given);
  return brief({ status: result.statusCode, body: result.body });
}

test('a compressed body has one result on every adapter', async (t) => {
  const { receiver, reports, send } = recording();
  const urls = await Promise.all(
    Object.values(READING_THE_STREAM).map((mount) => mount(t, receiver)),
  );
  const ways = [
    send,
    (request) => invoke(receiver, request, 'base64'),
    (request) => invoke(receiver, request, 'utf8'),
    ...urls.map((url) => async (request) => brief(await post(`${url}/hook`, request))),
  ];
  for (const way of ways) {
    for (const [encoding, compress] of ENCODINGS) {
      const request = compressed(signed('utilia'), encoding, compress);
      assert.equal(await way(request), '415 refused ENCODING_UNSUPPORTED', encoding);
    }
    // Once inflated, it passes, though its header stays.
    const { body, headers } = compressed(oddlySpaced(event('PAID', { ñ: '🎉'.repeat(20) })));
    assert.equal(await way({ body: gunzipSync(body), headers }), '200 handled');
  }
  assert.equal(new Set(reports.flatMap(({ message }) => message ?? [])).size, 1);
});

for (const [version, express] of EXPRESSES) {
  test(`${version}: the parser that the 415 names inflates the body`, async (t) => {
    const { receiver, reports, send } = recording();
    const request = compressed(signed('utilia', event('PAID', { note: 'x'.repeat(200_000) })));
    await send(request);
    const [advised] = reports[0].message.match(/express\.raw\(.*?\}\)/);
    const parser = runInThisContext(`(express) => ${advised}`)(express);
    const url = await serve(t, express().post('/', parser, receiver.node));
    assert.equal(brief(await post(url, request)), '200 handled');
    const forged = compressed(signed('utilia', event(), {}, OTHER_KEY));
    assert.equal(brief(await post(url, forged)), '401 refused SIGNATURE_INVALID');
  });

  test(`${version}: JSON that was written again is not called a forgery`, async (t) => {
    for (const keep of [String, Buffer.from]) {
      const { receiver, reports } = recording();
      const rewrite = (req, _, next) => {
        req.rawBody = keep(JSON.stringify(req.body));
        next();
      };
      const url = await serve(t, express().post('/', express.json(), rewrite, receiver.node));
      const send = async (request) => brief(await post(url, request));
      // The last two keep their length.
      for (const body of ['{"id": "1"}', '{"id":12345678901234567891}', '{"id":"1","2":0}'])
        assert.equal(await send(signed('utilia', body)), '500 failed BODY_NOT_RAW', body);
      assert.match(reports[0].message, /before app\.use\(express\.json\(\)\)/);
      assert.equal(await send(signed('utilia')), '200 handled');
      assert.equal(
        await send(signed('utilia', event(), {}, OTHER_KEY)),
        '401 refused SIGNATURE_INVALID',
      );
    }
  });

  test(`${version}: text is verified, and wrongly decoded text is not called a forgery`, async (t) => {
    const { receiver } = recording();
    const url = await serve(
      t,
      express().post('/', express.text({ type: () => true }), receiver.node),
    );
    const send = async (request) => brief(await post(url, request));
    const content = event('PAID', { note: 'ñ' });
    const inLatin1 = withHeaders(signed('utilia', content), {
      'content-type': 'text/plain; charset=latin1',
    });
    assert.equal(await send(inLatin1), '500 failed BODY_NOT_RAW');
    assert.equal(
      await send(signed('utilia', `\ufeff${JSON.stringify(content)}`)),
      '500 failed BODY_NOT_RAW',
    );
    assert.equal(await send(signed('utilia', content)), '200 handled');

    const { body, headers } = inLatin1;
    const chunked = { method: 'POST', headers, body: new Blob([body]).stream(), duplex: 'half' };
    assert.equal((await fetch(url, chunked)).status, 500);
  });
}

test('text that lost a byte is not called a forgery, on any adapter', async (t) => {
  const { receiver, send } = recording();
  // Three bytes of a cut character become the three of U+FFFD, so the length stays.
  const request = signed('utilia', Buffer.from('{"id":"\xf0\x9f\x8e"}', 'latin1'));
  const url = await serve(t, (req, res) => receiver.node(req.setEncoding('utf8'), res));
  const results = [
    brief(await post(url, request)),
    await invoke(receiver, request, 'utf8'),
    await send({ ...request, body: request.body.toString() }),
  ];
  assert.deepEqual(new Set(results), new Set(['500 failed BODY_NOT_RAW']));
});

test('a Request that was made again from parsed JSON is not called a forgery', async () => {
  const { body, headers } = oddlySpaced(event());
  const request = new Request('http://localhost/', {
    method: 'POST',
    headers: { ...headers, 'content-length': body.length },
    body: JSON.stringify(JSON.parse(body)),
  });
  assert.equal((await recording().receiver.fetch(request)).status, 500);
});

test('a listener that only watches the stream does not take the body away', async (t) => {
  const { receiver } = recording({ secrets: () => setTimeout(20, KEY) });
  let watched = 0;
  const url = await serve(t, (req, res) => {
    req.on('data', (chunk) => (watched += chunk.length));
    receiver.node(req, res);
  });
  const request = signed('utilia');
  assert.equal(brief(await post(url, request)), '200 handled');
  assert.equal(watched, request.body.length);
});

test('a parsed request whose `on` is wrapped, as tracers do, is not taken for a replay', async (t) => {
  const [[, express]] = EXPRESSES;
  const trace = (req, _, next) => {
    req.on = req.on.bind(req);
    next();
  };
  const url = await serve(t, express().post('/', trace, express.json(), recording().receiver.node));
  assert.equal(brief(await post(url, signed('utilia'))), '500 failed BODY_NOT_RAW');
});
