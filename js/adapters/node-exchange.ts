// What the hosts that are built on Node's request have in common.
import { findBody, type NodeSource } from './node-body';
import { dropRest } from './node-stream';
import type { Reply } from './types';
import type { Receive } from './upload';

/** One request, and the way to answer it. */
export interface Exchange extends NodeSource {
  path: string | undefined;
  context: unknown;
  send(reply: Reply): unknown;
}

/** If `open` throws, there is no way to answer, so the receiver only reports it. */
export async function answer(receive: Receive, open: () => Exchange): Promise<void> {
  let exchange: Exchange | undefined;
  const reply = await receive(() => {
    const { headers, method, path, context } = (exchange = open());
    return { headers, method, path, context, body: findBody(exchange) };
  });
  if (exchange === undefined) return;
  try {
    const sent = exchange.send(reply);
    dropRest(exchange.request, exchange.payload);
    await sent;
  } catch {
    // The outcome has been reported, and a sender that gets no reply sends again.
  }
}
