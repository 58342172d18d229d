// Steps that wait only if they must. With a store in memory and a synchronous handler, async
// functions would add a fifth to the cost of a delivery.
import { isThenable } from '../deadline';
import type { Awaitable } from '../stores/store';

/** `promise.then(next)`, but at once if the value is already there. */
export function andThen<T, Next>(
  value: Awaitable<T>,
  next: (value: T) => Awaitable<Next>,
): Awaitable<Next> {
  return isThenable(value) ? value.then(next) : next(value);
}

/** The same for work that may throw or reject. `onError` gets only the errors of `work`. */
export function tryThen<T, Next>(
  work: () => Awaitable<T>,
  next: (value: T) => Awaitable<Next>,
  onError: (error: unknown) => Awaitable<Next>,
): Awaitable<Next> {
  let value: Awaitable<T>;
  try {
    value = work();
  } catch (error) {
    return onError(error);
  }
  return isThenable(value) ? value.then(next, onError) : next(value);
}
