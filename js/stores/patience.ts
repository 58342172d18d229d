// How long a store waits for its server. A fail-over can leave connections open but silent, and
// clients wait on those until the kernel gives up, which takes a quarter of an hour.
import { DeadlineError, ignore, SERVICE_TIMEOUT_MS, within } from '../deadline';
import { readNumber } from '../options';

/** Below the receiver's deadline, so that the report carries the store's account of the fault. */
const DEFAULT_TIMEOUT_MS = SERVICE_TIMEOUT_MS - 1000;
/** A client keeps each call that it has not settled. Past this many, it is given no more. */
const MOST_OVERDUE = 100;

export interface SilenceOptions {
  /** How long the server may stay silent before its connection is dropped. Default: 4,000. */
  timeoutMs?: number | undefined;
}

export function readTimeout({ timeoutMs }: SilenceOptions): number {
  return readNumber('timeoutMs', timeoutMs, DEFAULT_TIMEOUT_MS, 50, SERVICE_TIMEOUT_MS);
}

/** Runs `work` within the deadline. Once that has passed, `giveUp` gets the work still under way. */
export type Wait = <T>(work: () => Promise<T>, giveUp?: (late: Promise<T>) => void) => Promise<T>;

/** `recover` drops silent connections, which is also what makes overdue calls settle. */
export function patience(timeoutMs: number, message: string, recover: () => void): Wait {
  let overdue = 0;
  const settled = (): void => void overdue--;

  const fail = (): DeadlineError => {
    recover();
    return new DeadlineError(message);
  };

  return async (work, giveUp = ignore) => {
    if (overdue >= MOST_OVERDUE) throw fail();
    const working = work();
    return await within(timeoutMs, working, () => {
      overdue++;
      working.then(settled, settled);
      giveUp(working);
      return fail();
    });
  };
}

/** Lets the process end while this timer is set. Outside Node.js a timer may be a number. */
export function inBackground<Timer>(timer: Timer): Timer {
  (timer as { unref?(): void }).unref?.();
  return timer;
}
