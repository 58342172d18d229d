/** A tenant as the text that scopes its keys. `undefined` if there is none. */
export function toTenant(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string') return value.trim() || undefined;
  // Any object would become the same text, and a rounded number may be another account's.
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return String(value);
  throw new TypeError("A tenant must be a string or a whole number, such as the account's id.");
}
