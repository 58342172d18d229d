// Each mounts a receiver at /hook in a real framework, and gives the base URL.
import { getRequestListener } from '@hono/node-server';
import fastify from 'fastify';
import { Hono } from 'hono';
import { EXPRESSES, serve } from './http';

export const READING_THE_STREAM = {
  'node:http': (t, receiver) => serve(t, receiver.node),
  ...Object.fromEntries(
    EXPRESSES.map(([version, express]) => [
      version,
      (t, receiver) => serve(t, express().all('/hook', receiver.node)),
    ]),
  ),
  Fastify(t, receiver) {
    const app = fastify({ forceCloseConnections: true });
    app.register(receiver.fastify, { prefix: '/hook' });
    app.post('/other', async ({ body }) => ({ parsed: body }));
    t.after(() => app.close());
    return app.listen({ host: '127.0.0.1', port: 0 });
  },
  Hono(t, receiver) {
    const app = new Hono().all('/hook', (c) => receiver.fetch(c.req.raw));
    return serve(t, getRequestListener(app.fetch));
  },
};
