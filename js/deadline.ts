import type { Awaitable } from './stores/store';

/** How long a store or a `secrets` function may stay silent. */
export const SERVICE_TIMEOUT_MS = 5000;
/** A longer timer fires at once. */
export const LONGEST_TIMER_MS: number = 2 ** 31 - 1;

export class DeadlineError extends Error {
  override readonly name = 'TimeoutError';
}

export function isThenable<T>(value: Awaitable<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === 'function';
}

export function timedOut(ms: number): DeadlineError {
  return new DeadlineError(`Timed out after ${ms} ms.`);
}

/**
 * Rejects if the work is not done in time: with what `onTimeout` gives, which is a `DeadlineError`.
 * Finished work costs no timer.
 */
export function within<T>(
  ms: number,
  work: Awaitable<T>,
  onTimeout: (ms: number) => DeadlineError = timedOut,
): Awaitable<T> {
  return isThenable(work) ? race(ms, work, onTimeout) : work;
}

function race<T>(ms: number, work: PromiseLike<T>, onTimeout: (ms: number) => Error): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const timer = setTimeout(() => reject(onTimeout(ms)), ms);
    Promise.resolve(work).then(
      (value) => {
        clearTimeout(timer);
        resolve(value);
      },
      (error: unknown) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}

/** For work whose failure changes nothing, or is reported elsewhere. */
export function ignore(): void {}
