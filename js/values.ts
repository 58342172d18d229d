// Tells what a value is. `instanceof` would miss one from another realm, such as Jest's sandbox.
type Tagged = { [Symbol.toStringTag]?: string } | null | undefined;

export function tagOf(value: unknown): string | undefined {
  return (value as Tagged)?.[Symbol.toStringTag];
}

export function isBytes(value: unknown): value is Uint8Array {
  return (
    value instanceof Uint8Array || (ArrayBuffer.isView(value) && tagOf(value) === 'Uint8Array')
  );
}

export function isDate(value: unknown): value is Date {
  return Object.prototype.toString.call(value) === '[object Date]';
}
