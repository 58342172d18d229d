import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import express5 from 'express';
import express4 from 'express4';
import { signed } from './fixtures';

export const EXPRESSES = Object.entries({ 'Express 4': express4, 'Express 5': express5 });

/** Serves on loopback until the test ends, and gives the URL. */
export async function serve(t, listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function post(url, { body, headers }) {
  const response = await fetch(url, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
  });
  return { status: response.status, body: await response.text() };
}

/** A delivery that no longer verifies once it has been parsed and written again. */
export const oddlySpaced = (content, scheme = 'utilia') =>
  signed(scheme, ` ${JSON.stringify(content, null, 3)}\r\n`);

/** The same delivery, as a proxy that compresses it passes it on. */
export const compressed = ({ body, headers }, encoding = 'gzip', compress = gzipSync) => ({
  body: compress(body),
  headers: { 'content-type': 'application/json', ...headers, 'content-encoding': encoding },
});
