// Writes a body as a sender would.
import type { SchemeDefinition } from '../definition';
import { readField, setField, type Fields } from '../fields';
import { parseEvent } from '../json';
import type { Scheme } from '../schemes';

/** Whether the sender signs a form's fields, so that a form is what it usually sends. */
export function sendsForms({ signed }: SchemeDefinition): boolean {
  return signed.includes('{form}');
}

export function hasTimeInBody({ timestamp }: SchemeDefinition): boolean {
  return timestamp !== undefined && 'field' in timestamp;
}

/** A copy with the time filled in, if the sender keeps it in the body. */
export function withTime<Body extends object>(
  { timestamp }: SchemeDefinition,
  body: Body,
  now: number,
): Body {
  if (timestamp === undefined || !('field' in timestamp)) return body;
  const copy = JSON.parse(JSON.stringify(body));
  const { field, unit } = timestamp;
  const time = unit === 'rfc3339' ? new Date(now).toISOString() : unit === 's' ? now / 1000 : now;
  setField(copy, field, typeof time === 'number' ? Math.floor(time) : time);
  return copy;
}

export function toForm(fields: Fields): string {
  const pairs = Object.entries(fields).map(([name, value]): [string, string] => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return new URLSearchParams(pairs).toString();
}

/** The type that a signed request gives its event, or its first event. */
export function typeOf(
  scheme: Scheme,
  { type, batch }: SchemeDefinition,
  { body, headers }: { body: Uint8Array; headers: Record<string, string> },
): string | undefined {
  if (type === undefined) return undefined;
  if ('headers' in type) return headers[scheme.typeHeaders[0]!];
  const start = batch === undefined ? '' : batch.field === '' ? '0.' : `${batch.field}.0.`;
  try {
    const event = parseEvent(scheme, body);
    return pathsOf(type)
      .map((path) => readField(event, start + path))
      .join('.');
  } catch {
    // A test may send any bytes.
    return undefined;
  }
}

/** The body fields that hold an id or a type. */
export function pathsOf(source: SchemeDefinition['id']): readonly string[] {
  if (source === undefined || 'headers' in source) return [];
  return 'field' in source ? [source.field] : source.fields;
}
