// A handler's second argument. What is costly to make is made when it is first read.
import type { Delivery } from '../types';
import type { OwnReply, Source } from './result';
import type { HandlerContext } from './types';

const UNREAD = Symbol('made when it is first read');

type Members = Record<keyof HandlerContext, unknown>;

/**
 * The receiver's side of one call of a handler. The context is a proxy because `{ ...context }`
 * would miss getters on a prototype, and getters of its own would cost ten times as much.
 */
export class Call implements ProxyHandler<Members> {
  readonly #source: Source;
  #controller: AbortController | undefined;
  reply: OwnReply | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }

  toContext(delivery: Delivery<unknown>, tx: unknown): HandlerContext<unknown, unknown> {
    const { genuine, context } = this.#source;
    const { tenant } = genuine;
    const members = {
      delivery,
      tx,
      tenant,
      context,
      reply: UNREAD,
      signal: UNREAD,
      headers: UNREAD,
    };
    return new Proxy<Members>(members, this) as HandlerContext<unknown, unknown>;
  }

  get(members: Members, name: keyof Members): unknown {
    if (members[name] === UNREAD) members[name] = this.make(name);
    return members[name];
  }

  getOwnPropertyDescriptor(members: Members, name: keyof Members): PropertyDescriptor | undefined {
    this.get(members, name);
    return Reflect.getOwnPropertyDescriptor(members, name);
  }

  private make(name: keyof Members): unknown {
    if (name === 'signal') return this.controller.signal;
    if (name === 'headers') return this.#source.visibleHeaders();
    return (body: unknown, contentType?: unknown): void => {
      this.reply = toOwnReply(body, contentType);
    };
  }
}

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
