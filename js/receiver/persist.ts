import type { Awaitable } from '../stores/store';

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 1000;

/** Tries again, with growing pauses, for as long as `isWorthRetrying` says so. */
export async function persist<T>(
  tryOnce: () => Awaitable<T>,
  isWorthRetrying: (result: T) => boolean,
): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const result = await tryOnce();
    if (!isWorthRetrying(result)) return result;
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
