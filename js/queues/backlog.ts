import type { Job } from './queue';

/** Keeps one write quick, and far below any engine's limit. A larger job goes alone. */
const MAX_BATCH_CHARACTERS = 1_000_000;

/** One request, whose answer waits for its jobs. */
export interface Waiter {
  readonly since: number;
  isAnswered: boolean;
  stored(): void;
  fail(error: unknown): void;
}

export interface Entry {
  job: Job;
  size: number;
  waiter: Waiter;
}

/** The jobs that wait for a write, oldest first. */
export class Backlog {
  #entries: Entry[] = [];
  #size = 0;

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  fills(maxBatch: number): boolean {
    return this.#entries.length >= maxBatch || this.#size >= MAX_BATCH_CHARACTERS;
  }

  add(job: Job, waiter: Waiter): void {
    const size = sizeOf(job);
    this.#entries.push({ job, size, waiter });
    this.#size += size;
  }

  /**
   * The next batch: the oldest jobs, unless they have waited since before `lateBefore`. Then the
   * newest go first, or an overloaded queue would only ever store jobs whose requests had timed out.
   */
  take(maxBatch: number, lateBefore: number): Entry[] {
    const entries = this.#entries;
    const isLate = entries[0]!.waiter.since < lateBefore;
    let count = 0;
    for (let size = 0; count < Math.min(maxBatch, entries.length); count++) {
      size += entries.at(isLate ? -1 - count : count)!.size;
      if (count > 0 && size > MAX_BATCH_CHARACTERS) break;
    }
    return this.#remove(isLate ? entries.length - count : 0, count);
  }

  /** Requests time out in the order in which they came, so their jobs are at the front. */
  dropAnswered(): void {
    const live = this.#entries.findIndex(({ waiter }) => !waiter.isAnswered);
    this.#remove(0, live < 0 ? this.#entries.length : live);
  }

  #remove(start: number, count: number): Entry[] {
    const removed = this.#entries.splice(start, count);
    for (const { size } of removed) this.#size -= size;
    return removed;
  }
}

/** About the length of a value's JSON, without the cost of writing it. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  let size = 16;
  if (typeof value === 'object' && value !== null) {
    for (const name in value) size += name.length + sizeOf(value[name as keyof object]);
  }
  return size;
}
