import type { KeyState } from './types';

/** A sender's keys through a renewal. */
export class KeyRing {
  // Private, so that logging a sender shows no key.
  #current: unknown;
  #previous: unknown;
  #overlapEndsAt: number | undefined;
  /** Whether the header that holds one signature has gone over to the current key. */
  hasMoved = true;

  constructor(secret: unknown) {
    this.#current = secret;
  }

  renew(secret: unknown, overlapEndsAt: number): void {
    this.#previous = this.#current;
    this.#current = secret;
    this.#overlapEndsAt = overlapEndsAt;
    this.hasMoved = false;
  }

  endOverlap(): void {
    if (this.#overlapEndsAt !== undefined) this.#overlapEndsAt = -Infinity;
  }

  state(now: number): KeyState {
    if (this.#overlapEndsAt === undefined) return 'steady';
    if (now >= this.#overlapEndsAt) return 'ended';
    return this.hasMoved ? 'moved' : 'renewed';
  }

  /** The current key, then the previous one while they overlap. */
  live(now: number): unknown[] {
    return now < (this.#overlapEndsAt ?? -Infinity)
      ? [this.#current, this.#previous]
      : [this.#current];
  }
}
