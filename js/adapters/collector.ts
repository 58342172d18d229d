// Gathers a stream's chunks within the limits. Node's streams and Fetch's both feed it.
import { copyOf } from '../bytes';
import { declaredLength, fromBytes, isCompressed, type Source } from './arrived';
import { ABORTED, BUFFER_FULL, COMPRESSED, STREAM_FAILED, tooLarge, tooSlow } from './failures';
import type { Limits, Reading } from './upload';

/** How long the rest of a refused body may take. Closing at once could lose the reply. */
export const LINGER_MS = 2000;

const NOTHING: Uint8Array = new Uint8Array(0);

/** Calls `start` to feed a collector, unless the declared length is past the limit. */
export function collect(
  source: Source,
  limits: Limits,
  start: (collector: Collector) => void,
): Promise<Reading> {
  return new Promise((resolve) => {
    const declared = declaredLength(source) ?? 0;
    if (declared > limits.maxBodyBytes) return resolve({ failure: tooLarge(limits.maxBodyBytes) });
    const collector = new Collector(source, limits, declared, resolve);
    try {
      start(collector);
    } catch (error) {
      collector.fail(error);
    }
  });
}

/** Copies chunks into one buffer that doubles, because a list of tiny chunks costs far more than they hold. */
export class Collector {
  private buffer = NOTHING;
  private length = 0;
  private readonly source: Source;
  private readonly limits: Limits;
  private readonly declared: number;
  private readonly timer: ReturnType<typeof setTimeout>;
  private resolve: ((reading: Reading) => void) | undefined;

  constructor(
    source: Source,
    limits: Limits,
    declared: number,
    resolve: (reading: Reading) => void,
  ) {
    this.source = source;
    this.limits = limits;
    this.declared = declared;
    this.resolve = resolve;
    const { bodyTimeoutMs, hold } = limits;
    this.timer = setTimeout(() => this.settle({ failure: tooSlow(bodyTimeoutMs) }), bodyTimeoutMs);
    hold.onEvicted = () => this.settle({ failure: BUFFER_FULL });
  }

  get isOpen(): boolean {
    return this.resolve !== undefined;
  }

  add(chunk: Uint8Array): void {
    if (!this.isOpen) return;
    const length = this.length + chunk.length;
    if (length <= this.buffer.length) this.buffer.set(chunk, this.length);
    else this.growWith(chunk, length);
    this.length = length;
  }

  /** `wasText`: the host had decoded the chunks. */
  end(wasText: boolean): void {
    if (!this.isOpen) return;
    const { buffer, length } = this;
    // A view would keep the spare room, which the budget stops counting.
    const bytes = length === buffer.length ? buffer : copyOf(buffer.subarray(0, length));
    this.settle(fromBytes(bytes, this.source, wasText ? 'text' : 'own'));
  }

  abort(): void {
    this.settle({ failure: ABORTED });
  }

  fail(error: unknown): void {
    if (isDisconnection(error)) this.abort();
    else this.settle({ failure: STREAM_FAILED, error });
  }

  settle(reading: Reading): void {
    const { resolve } = this;
    if (resolve === undefined) return;
    const { hold } = this.limits;
    clearTimeout(this.timer);
    // The stream's listeners may keep this object for as long as the connection lasts.
    this.resolve = undefined;
    this.buffer = NOTHING;
    hold.onEvicted = undefined;
    if ('failure' in reading) hold.reserve(0);
    resolve(reading);
  }

  private growWith(chunk: Uint8Array, length: number): void {
    const { maxBodyBytes, hold } = this.limits;
    if (length > maxBodyBytes) return this.settle({ failure: tooLarge(maxBodyBytes) });
    const isFirst = this.length === 0;
    if (isFirst && isCompressed(chunk, this.source)) return this.settle({ failure: COMPRESSED });

    // Content-Length is a stranger's claim: it can stop the growth, but never causes any.
    const most = length <= this.declared ? this.declared : maxBodyBytes;
    const capacity = Math.min(Math.max(length, this.buffer.length * 2), most);
    if (!hold.reserve(capacity)) return this.settle({ failure: BUFFER_FULL });
    if (isFirst) {
      this.buffer = copyOf(chunk);
    } else {
      const grown = new Uint8Array(capacity);
      grown.set(this.buffer);
      grown.set(chunk, this.length);
      this.buffer = grown;
    }
  }
}

function isDisconnection(error: unknown): boolean {
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  return code === 'ECONNRESET' || code === 'ERR_STREAM_PREMATURE_CLOSE' || name === 'AbortError';
}
