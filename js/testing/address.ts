// The address that a sender signs is kept as it was typed: `new URL` would add a slash or drop a port.

export function readUrl(value: unknown, subject = 'The destination'): URL {
  const url = URL.canParse(String(value)) ? new URL(String(value)) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new TypeError(`${subject} must be a URL that starts with http:// or https://.`);
}

export function readAddress(value: unknown, subject?: string): string {
  readUrl(value, subject);
  return String(value).trim().split('#')[0]!;
}

/** With its `?`, or empty. */
export function queryOf(address: string): string {
  return /\?.*/s.exec(address)?.[0] ?? '';
}

/** The address with this query in place of its own, unless this one is empty. */
export function withQuery(address: string, query: string): string {
  return query === '' ? address : address.split('?')[0] + query;
}
