// A handler's second argument. What is costly to make is made when it is first read.
import type { Delivery } from '../types';
import type { OwnReply, Source } from './result';
import type { HandlerContext } from './types';

/** The receiver's side of one call of a handler. Its fields are private, so no logger shows them. */
export class Call {
  readonly #source: Source;
  #controller: AbortController | undefined;
  #headers: Record<string, string> | undefined;
  reply: OwnReply | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }

  get headers(): Record<string, string> {
    return (this.#headers ??= this.#source.visibleHeaders());
  }

  toContext(delivery: Delivery<unknown>, tx: unknown): HandlerContext<unknown, unknown> {
    const { genuine, context: host } = this.#source;
    const reply = (body: unknown, contentType?: unknown): void => {
      this.reply = toOwnReply(body, contentType);
    };
    const context = { delivery, tx, tenant: genuine.tenant, context: host, reply, [CALL]: this };
    Object.defineProperty(context, 'signal', SIGNAL);
    Object.defineProperty(context, 'headers', HEADERS);
    return context as typeof context & Pick<HandlerContext, 'signal' | 'headers'>;
  }
}

// These are a context's own, so that `{ ...context }` copies them. Getters that all contexts share
// cost a third of what those in an object literal do.
const CALL = Symbol('call');
const SIGNAL = {
  enumerable: true,
  get(this: { [CALL]: Call }): AbortSignal {
    return this[CALL].controller.signal;
  },
};
const HEADERS = {
  enumerable: true,
  get(this: { [CALL]: Call }): Record<string, string> {
    return this[CALL].headers;
  },
};

/** It throws inside the handler, while the work can still be undone. */
function toOwnReply(body: unknown, contentType: unknown): OwnReply {
  if (contentType !== undefined && !isHeaderValue(contentType))
    throw new TypeError("reply()'s second argument must be a content type, such as 'text/xml'.");
  if (typeof body === 'string') return { body, contentType };
  const isData = Array.isArray(body) || Object.prototype.toString.call(body) === '[object Object]';
  const json = isData ? JSON.stringify(body) : undefined;
  if (json !== undefined) return { body: json, contentType: contentType ?? 'application/json' };
  throw new TypeError('reply() takes text, or an object or array to send as JSON.');
}

function isHeaderValue(value: unknown): value is string {
  return typeof value === 'string' && /^[!-~][ -~]*$/.test(value);
}
