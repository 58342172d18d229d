// One contender of the queue benchmark, in a process of its own.
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { createReceiver } from 'hookvouch';
import { requireVendor } from '../__test__/ecosystem';
import { openQueue } from '../__test__/support/queues.mjs';
import { KEY } from './bodies';

const [name, url] = process.argv.slice(2) as ['usual' | 'hookvouch', string];

async function listener(): Promise<RequestListener> {
  const { client, queue } = await openQueue(url, { name });
  if (name === 'hookvouch') {
    return createReceiver({ scheme: 'stripe', secrets: KEY, namespace: 'bench', queue }).node;
  }
  const { webhooks } = requireVendor('stripe');
  const store = url.startsWith('redis')
    ? (event: object) => client.add('webhook', event)
    : (event: object) => client.send(name, event);
  return express().post('/', express.raw({ type: 'application/json' }), (req, res, next) => {
    const event = webhooks.constructEvent(req.body, req.header('stripe-signature'), KEY);
    store(event).then(() => res.json({ outcome: 'queued' }), next);
  });
}

void listener().then((listen) => {
  const server = createServer(listen).listen(0, '127.0.0.1', () =>
    process.send!((server.address() as AddressInfo).port),
  );
  process.on('disconnect', () => process.exit());
});
