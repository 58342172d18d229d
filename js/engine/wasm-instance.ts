// Moves one call's values in and out of WebAssembly. crates/wasm describes the layout.
import { MOST_BYTES_A_UNIT } from '../bytes';
import { isBytes, isDate } from '../values';

const [ABSENT, NUMBER, DATE, TEXT, BYTES, METHODS] = [0, 1, 2, 3, 4, 5];
const HEAD_BYTES = 9;

interface Exports {
  memory: { buffer: ArrayBuffer };
  room(size: number): number;
  call(method: number, size: number): number;
  release(method: number): void;
}

/** The part of the global that is used, which Node.js's types do not describe. */
declare const WebAssembly: { Instance: new (module: object) => { exports: unknown } };

/** The number of each method of an object, by its name. */
export type MethodNumbers = Map<string, number>;

export type Returned = undefined | number | string | MethodNumbers;

export class WasmInstance {
  readonly #exports: Exports;
  readonly #encoder = new TextEncoder();
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  #bytes: Uint8Array = new Uint8Array();
  #view: DataView = new DataView(this.#bytes.buffer);
  /** Where arguments are written. It stays in place until more is asked for. */
  #room = { start: 0, size: -1 };

  constructor(module: object) {
    const { memory, room, call, release } = new WebAssembly.Instance(module).exports as Exports;
    // Node.js 20 crashes in optimised code that has inlined these calls. A proxy is never inlined.
    this.#exports = { memory, room: new Proxy(room, {}), call: new Proxy(call, {}), release };
  }

  get memoryBytes(): number {
    return this.#bytes.length;
  }

  release(method: number): void {
    this.#exports.release(method);
  }

  call(method: number, values: unknown[]): Returned {
    let size = values.length * HEAD_BYTES;
    for (const value of values) {
      if (typeof value === 'string') size += value.length * MOST_BYTES_A_UNIT;
      else if (isBytes(value)) size += value.length;
    }
    if (size > this.#room.size) this.#room = { start: this.#exports.room(size) >>> 0, size };
    const { start } = this.#room;
    this.#refreshViews();
    let [end, afterBody] = [start, start];
    for (const value of values) {
      end = this.#write(value, end);
      if (isBytes(value)) afterBody = end;
    }
    const answer = this.#read(this.#exports.call(method, end - start) >>> 0);
    // The text after the body may hold keys.
    this.#bytes.fill(0, afterBody, end);
    return answer;
  }

  /** A view is emptied when the memory grows. */
  #refreshViews(): void {
    if (this.#bytes.length > 0) return;
    const { buffer } = this.#exports.memory;
    [this.#bytes, this.#view] = [new Uint8Array(buffer), new DataView(buffer)];
  }

  /** Gives the place after the value. */
  #write(value: unknown, at: number): number {
    const content = at + HEAD_BYTES;
    let [kind, number, length] = [DATE, NaN, 0];
    if (typeof value === 'string') {
      kind = TEXT;
      if (value !== '')
        length = this.#encoder.encodeInto(value, this.#bytes.subarray(content)).written;
      number = length;
    } else if (typeof value === 'number') {
      [kind, number] = [NUMBER, value];
    } else if (isBytes(value)) {
      kind = BYTES;
      number = length = value.length;
      if (length > 0) this.#bytes.set(value, content);
    } else if (value === undefined || value === null) {
      kind = ABSENT;
    } else if (isDate(value)) {
      number = value.getTime();
    }
    this.#view.setUint8(at, kind);
    this.#view.setFloat64(at + 1, number, true);
    return content + length;
  }

  #read(at: number): Returned {
    this.#refreshViews();
    const [kind, number] = [this.#view.getFloat64(at, true), this.#view.getFloat64(at + 8, true)];
    if (kind === ABSENT) return undefined;
    if (kind === NUMBER) return number;
    const start = this.#view.getFloat64(at + 16, true);
    const text = this.#decoder.decode(this.#bytes.subarray(start, start + number));
    return kind === METHODS ? new Map(JSON.parse(text)) : text;
  }
}
