// Finds header values in whatever holds them. Rust reads what the values say.
import { types } from 'node:util';
import { native } from './engine/load';

const MAX_HEADER_LENGTH = 8192;

type Lookup = { get(name: string): unknown; keys?(): Iterable<unknown> };

export class HeaderReader {
  /** Whether a header that was read is past the limit. */
  declare sawOversize: boolean;
  declare private readonly record: Record<string, unknown>;
  /** Set for a `get` that ignores letter case, as that of Fetch's `Headers` does. */
  declare private readonly lookup: Lookup | undefined;

  constructor(source: unknown) {
    if (typeof source !== 'object' || source === null) throw notHeaders();
    const hasGet = typeof (source as Lookup).get === 'function';
    const isMap = hasGet && types.isMap(source);
    this.record = isMap ? fromMap(source) : (source as Record<string, unknown>);
    this.lookup = hasGet && !isMap ? (source as Lookup) : undefined;
    this.sawOversize = false;
  }

  /** The different values under these lower-case names, joined with NUL. `''` if there are none. */
  read(names: readonly string[]): string {
    let joined = '';
    for (let index = 0; index < names.length; index++) {
      const value = this.readOne(names[index]!);
      if (joined.length === 0) joined = value;
      else if (value.length > 0 && value !== joined) joined += `\0${value}`;
    }
    return joined;
  }

  readOne(name: string): string {
    const { lookup, record } = this;
    const value = lookup
      ? toText(lookup.get(name))
      : toText(record[name]) || readInAnyCase(record, name);
    if (value.length > MAX_HEADER_LENGTH) this.sawOversize = true;
    return value;
  }

  /** Every header, under its lower-case name. */
  toRecord(): Record<string, string> {
    const all: Record<string, string> = Object.create(null);
    for (const name of this.lookup?.keys?.() ?? Object.keys(this.record)) {
      const lowerCase = String(name).toLowerCase();
      all[lowerCase] ??= this.readOne(lowerCase);
    }
    return all;
  }

  /** A request, a promise or a body in their place would look unsigned, and a refusal is not retried. */
  checkAreHeaders(): void {
    const { record } = this;
    const hasMethods = ['then', 'json', 'pipe', 'at'].some(
      (name) => typeof record[name] === 'function',
    );
    const holdsHeaders = typeof record.headers === 'object' && !Array.isArray(record.headers);
    if (hasMethods || (holdsHeaders && this.lookup === undefined)) throw notHeaders();
  }
}

function notHeaders(): TypeError {
  return new TypeError(
    "`headers` must be the request's headers themselves, such as req.headers: an object, a Headers or a Map.",
  );
}

function fromMap(map: ReadonlyMap<unknown, unknown>): Record<string, unknown> {
  const record: Record<string, unknown> = {};
  for (const [name, value] of map)
    if (typeof name === 'string' && name !== '__proto__') record[name] = value;
  return record;
}

function readInAnyCase(record: Record<string, unknown>, wanted: string): string {
  const { length } = wanted;
  let joined = '';
  for (const name in record) {
    if (name.length !== length || name.toLowerCase() !== wanted) continue;
    const value = toText(record[name]);
    if (value !== '') joined = joined === '' ? value : `${joined}, ${value}`;
  }
  return joined;
}

/** What a header says, once however often a proxy repeated it. */
export function headerValue(joined: string): string | undefined {
  return joined === '' ? undefined : (native.headerValue(joined) ?? undefined);
}

function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return String(value);
  if (!Array.isArray(value)) return '';
  return value.filter((item) => item !== '' && /^(string|number)$/.test(typeof item)).join(', ');
}
