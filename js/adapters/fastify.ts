import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { Receiver } from '../api';
import { readStream } from './node-stream';
import type { Receive } from './upload';

interface Request {
  body: Readable | undefined;
  headers: IncomingHttpHeaders;
}

interface Reply {
  code(status: number): Reply;
  headers(headers: object): Reply;
  send(body: string): Reply;
}

type Parser = (
  request: Request,
  payload: Readable,
  done: (error: null, body: Readable) => void,
) => void;

interface Instance {
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: string, parser: Parser): void;
  post(path: string, handler: (request: Request, reply: Reply) => Promise<Reply>): void;
}

export function fastifyPlugin(receive: Receive): Receiver['fastify'] {
  return async function hookvouch(instance, { path = '/' }) {
    // Fastify gives a plugin its own copy of the parsers, so the app's other routes keep theirs.
    const app = instance as Instance;
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', (_request, payload, done) => done(null, payload));
    app.post(path, async ({ body, headers }, reply) => {
      const answer = await receive((limits) =>
        body === undefined ? { body, headers } : readStream(body, headers, limits),
      );
      return reply.code(answer.status).headers(answer.headers).send(answer.body);
    });
  };
}
