// Which of a request's headers a handler sees, and which of those a job may store.
import type { Scheme } from '../schemes';

// Senders add signatures that we do not check, such as an older version's.
const PRIVATE = /signature|hmac|authorization|cookie/;
// Hosts and proxies add their own credentials, and a job stays in the queue for weeks.
const CREDENTIAL = /token|secret|password|credential|api-?key|jwt|bypass|oidc|(^|-)auth($|-)/;

export function visibleHeaders(
  { headers: known, signatureHeaderCount }: Scheme,
  all: Record<string, string>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(all).filter(([name]) => {
      const place = known.indexOf(name);
      return place < 0 ? !PRIVATE.test(name) : place >= signatureHeaderCount;
    }),
  );
}

export function isStorable({ headers: known }: Scheme, visibleName: string): boolean {
  return !CREDENTIAL.test(visibleName) || known.includes(visibleName);
}
