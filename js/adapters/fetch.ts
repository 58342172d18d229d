import { toBytes } from '../body';
import { ignore } from '../deadline';
import { fromValue, type Source } from './arrived';
import { collect, LINGER_MS, type Collector } from './collector';
import type { Adapters } from './types';
import type { Limits, Reading, Receive, Upload } from './upload';

type Reader = ReadableStreamDefaultReader<unknown>;

const FIX =
  "Call receiver.fetch before any middleware that reads the body, or have that one read request.clone(). In Hono, pass `await cloneRawRequest(c.req)`, from 'hono/request'.";

export function fetchHandler(receive: Receive): Adapters['fetch'] {
  return async (request) => {
    const upload = new FetchUpload(request);
    const { status, headers, body } = await receive(() => upload.describe());
    // Not at once: a Worker may not read after it has replied, and it drops the timer instead.
    if (upload.hasRest) setTimeout(() => upload.dropRest().catch(ignore), 0);
    // A 204 with any body throws, and an empty string would gain a content type.
    const isEmpty = body === '' || status === 204 || request?.method === 'HEAD';
    return new Response(isEmpty ? null : body, { status, headers });
  };
}

// A stream that is made in this process could otherwise be read for ever, with no timer firing.
const MOST_DROPPED_CHUNKS = 1024;

class FetchUpload {
  hasRest = false;
  private readonly request: Request;
  private reader: Reader | undefined;

  constructor(request: Request) {
    this.request = request;
  }

  describe(): Upload {
    const { request } = this;
    if (typeof request?.headers?.get !== 'function' || typeof request.url !== 'string') {
      throw new TypeError(
        'receiver.fetch needs a Fetch Request. That is c.req.raw in Hono, event.request in SvelteKit, and event.req in h3 2.',
      );
    }
    const { headers, method } = request;
    const source = { headers, method, fix: FIX };
    this.hasRest = !request.bodyUsed;
    const body = this.hasRest
      ? (limits: Limits) => this.read(source, limits)
      : fromValue(undefined, source);
    return { headers, method, path: pathOf(request.url), context: request, body };
  }

  /** Some hosts close the connection on `cancel`, reply and all, so the rest gets a while to arrive. */
  async dropRest(): Promise<void> {
    const reader = this.reader ?? this.request.body?.getReader();
    if (reader === undefined) return;
    const timer = setTimeout(() => reader.cancel().catch(ignore), LINGER_MS);
    for (let count = 0; count < MOST_DROPPED_CHUNKS; count++) {
      const chunk = await reader.read().catch(ignore);
      if (!chunk || chunk.done) return clearTimeout(timer);
    }
  }

  private async read(source: Source, limits: Limits): Promise<Reading> {
    const { body } = this.request;
    if (body?.locked) return fromValue(undefined, source);
    return collect(source, limits, (collector) => {
      this.reader = body?.getReader();
      this.feed(collector).catch((error: unknown) => collector.fail(error));
    });
  }

  private async feed(collector: Collector): Promise<void> {
    let wasText = false;
    while (this.reader !== undefined) {
      const { done, value } = await this.reader.read();
      if (done) break;
      const chunk = toBytes(value);
      if (chunk === undefined)
        throw new TypeError("The body's stream gave something other than bytes.");
      wasText ||= typeof value === 'string';
      collector.add(chunk);
      if (!collector.isOpen) return;
    }
    this.hasRest = false;
    collector.end(wasText);
  }
}

/** By text, because `URL` drops a lone `?` and is slower. */
function pathOf(url: string): string {
  return url.replace(/^[a-z]+:\/\/[^/?#]*|#.*/gi, '');
}
