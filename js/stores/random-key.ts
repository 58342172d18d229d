/** A store key that no event has. */
export function randomKey(): string {
  return crypto.randomUUID().replaceAll('-', '');
}
