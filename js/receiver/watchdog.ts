// A client keeps every call that its server has not answered. So once many have timed out, the
// watchdog fails new ones at once, and lets one through now and then to see if the server is back.
import { DeadlineError, ignore, isThenable, SERVICE_TIMEOUT_MS } from '../deadline';
import type { Awaitable } from '../stores/store';

const MOST_UNANSWERED = 64;
const PROBE_EVERY_MS = 2000;

export class Watchdog {
  /** Calls that timed out and are still open. A prompt answer clears it, since some never end. */
  #unanswered = 0;
  #nextProbeAt = 0;
  #silence: DeadlineError | undefined;

  /** Call it before starting work that can be left undone. It throws while the service is silent. */
  check(): void {
    if (this.#unanswered < MOST_UNANSWERED) return;
    const now = performance.now();
    if (now < this.#nextProbeAt) throw this.#silence;
    this.#nextProbeAt = now + PROBE_EVERY_MS;
  }

  /** Gives the answer, or rejects after 5 s of silence. An answer after that goes to `onLate`. */
  wait<T>(answer: Awaitable<T>, onLate: (late: T) => void = ignore): Awaitable<T> {
    if (!isThenable(answer)) {
      this.#unanswered = 0;
      return answer;
    }
    return new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined = setTimeout(() => {
        timer = undefined;
        this.#unanswered++;
        reject((this.#silence ??= new DeadlineError(`Timed out after ${SERVICE_TIMEOUT_MS} ms.`)));
      }, SERVICE_TIMEOUT_MS);
      const wasInTime = (): boolean => {
        clearTimeout(timer);
        this.#unanswered = timer === undefined ? Math.max(this.#unanswered - 1, 0) : 0;
        return timer !== undefined;
      };
      Promise.resolve(answer).then(
        (value) => (wasInTime() ? resolve(value) : onLate(value)),
        (error: unknown) => wasInTime() && reject(error),
      );
    });
  }
}
