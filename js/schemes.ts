import type * as Api from './api';
import { native } from './engine/load';
import type { Fingerprint, NativeScheme, SchemeData } from './engine/types';

export interface Scheme extends SchemeData {
  native: NativeScheme;
  signsIdHeader: boolean;
  fingerprint: Fingerprint;
}

const presets = new Map<string, Scheme>();
const defined = new WeakMap<object, Scheme>();

export function defineScheme(definition: Api.SchemeDefinition): Api.CustomScheme {
  const result = native.define(JSON.stringify(definition) ?? 'null');
  if (typeof result === 'string') throw new TypeError(`defineScheme: ${result}`);
  const scheme = describe(result);
  const handle = Object.freeze({ name: scheme.name });
  defined.set(handle, scheme);
  return handle as Api.CustomScheme;
}

export function resolveScheme(option: unknown): Scheme {
  const scheme = typeof option === 'string' ? preset(option) : defined.get(option as object);
  if (scheme !== undefined) return scheme;
  // The value is not quoted: with arguments in the wrong order, it could be a key.
  throw new TypeError(
    `\`scheme\` must be one of ${native.presetNames().join(', ')}, or the result of defineScheme().`,
  );
}

export function builtInSchemes(): Scheme[] {
  return native.presetNames().map(resolveScheme);
}

function preset(name: string): Scheme | undefined {
  const known = presets.get(name);
  if (known !== undefined) return known;
  const cleanName = name.trim().toLowerCase();
  if (cleanName !== name) return preset(cleanName);
  const found = native.preset(name);
  if (found === null) return undefined;
  const scheme = describe(found);
  presets.set(name, scheme);
  return scheme;
}

function describe(bound: NativeScheme): Scheme {
  const [data, signsIdHeader, fingerprint]: [SchemeData, boolean, Fingerprint] = JSON.parse(
    bound.facts,
  );
  return { ...data, native: bound, signsIdHeader, fingerprint };
}
