// Upstash's REST protocol on loopback, in front of a real Redis.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import Redis from 'ioredis';

export async function startUpstashBridge(redisUrl) {
  const redis = new Redis(redisUrl).on('error', () => {});
  const server = createServer(async (request, response) => {
    const inBase64 = request.headers['upstash-encoding'] === 'base64';
    const encode = (value) =>
      inBase64 && typeof value === 'string' && value !== 'OK' ? btoa(value) : value;
    const run = (command) =>
      redis.call(...command).then(
        (result) => ({ result: encode(result) }),
        ({ message }) => ({ error: message }),
      );
    const body = await json(request);
    const answer = await (request.url === '/pipeline' ? Promise.all(body.map(run)) : run(body));
    response.writeHead(answer.error ? 400 : 200).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      redis.disconnect();
      server.close().closeAllConnections();
    },
  };
}
