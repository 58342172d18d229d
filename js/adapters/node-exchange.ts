// What the hosts that are built on Node's request have in common.
import type { Readable } from 'node:stream';
import type { Source } from './arrived';
import { findBody, type Holder } from './node-body';
import { dropRest } from './node-stream';
import type { Reply } from './types';
import type { Receive } from './upload';

/** One request, and the way to answer it. */
export interface Exchange extends Source {
  stream: Readable;
  holder: Holder;
  path: string | undefined;
  context: unknown;
  send(reply: Reply): unknown;
}

/** If `open` throws, there is no way to answer, so the receiver only reports it. */
export async function answer(receive: Receive, open: () => Exchange): Promise<void> {
  let exchange: Exchange | undefined;
  const reply = await receive(() => {
    const { stream, holder, headers, method, path, context } = (exchange = open());
    return { headers, method, path, context, body: findBody(stream, holder, exchange) };
  });
  if (exchange === undefined) return;
  try {
    dropRest(exchange.stream);
    await exchange.send(reply);
  } catch {
    // The outcome has been reported, and a sender that gets no reply sends again.
  }
}
