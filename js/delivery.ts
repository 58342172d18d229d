import { inspect } from 'node:util';
import type * as Api from './api';
import { asBuffer } from './body';
import { headerValue } from './headers';
import { parseEvent, toLabel } from './json';
import { SECRET_SLOTS } from './engine/types';
import type { Request } from './request';

const UNREAD = null;
type Label = string | undefined | typeof UNREAD;

export class Delivery implements Api.Delivery {
  declare readonly scheme: string;
  declare readonly signedAt: number | undefined;
  declare readonly secretIndex: number;
  // Private, so that no logger or serialiser can reach the body or a signature.
  readonly #request: Request;
  readonly #bytes: Uint8Array;
  #id: Label = UNREAD;
  #type: Label = UNREAD;

  constructor(request: Request, bytes: Uint8Array, verdict: number) {
    const signedAt = Math.floor(verdict / SECRET_SLOTS);
    this.#request = request;
    this.#bytes = bytes;
    this.scheme = request.scheme.name;
    this.signedAt = request.scheme.timestamp === null ? undefined : signedAt;
    this.secretIndex = (verdict - signedAt * SECRET_SLOTS) | 0;
  }

  /** For a caller that has the JSON text of these fields already. */
  static label(delivery: Delivery, id: string, type: string): void {
    const { scheme } = delivery.#request;
    if (scheme.id?.field) delivery.#id = toLabel(id);
    if (scheme.type?.field) delivery.#type = toLabel(type);
  }

  get id(): string | undefined {
    const { scheme, id } = this.#request;
    if (this.#id === UNREAD)
      this.#id = scheme.id?.field ? toLabel(scheme.native.idField(this.#bytes)) : headerValue(id);
    return this.#id;
  }

  get type(): string | undefined {
    const { scheme, type } = this.#request;
    if (this.#type === UNREAD)
      this.#type = scheme.type?.field
        ? toLabel(scheme.native.typeField(this.#bytes))
        : headerValue(type);
    return this.#type;
  }

  get body(): Buffer {
    return asBuffer(this.#bytes);
  }

  json<T>(): T {
    return parseEvent(this.#request.scheme, this.#bytes) as T;
  }

  toJSON(): object {
    const { scheme, id, type, signedAt, secretIndex } = this;
    return { scheme, id, type, signedAt, secretIndex };
  }

  [inspect.custom](_depth: number, options: object): string {
    return `Delivery ${inspect(this.toJSON(), options)}`;
  }

  // UTILIA's SDK gives the envelope from `verify`. Code moved from it must not read `undefined`.
  get event(): never {
    throw notTheEvent('event');
  }

  get data(): never {
    throw notTheEvent('data');
  }
}

function notTheEvent(name: string): TypeError {
  return new TypeError(
    `verify() gives a Delivery, which has no \`${name}\`. For the event, call parse() or delivery.json().`,
  );
}
