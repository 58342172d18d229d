// The way of one genuine event: a turn at the store, a claim, and the work that the claim guards.
import type { AdmittedEvent, Marks } from '../engine/answers';
import type { Awaitable } from '../stores/store';
import { claimMarks, isClaim, rememberFingerprint, type AnyClaim } from './claim';
import { andThen, tryThen } from './eventually';
import { NOT_RECORDED, STORE_OVERLOADED, STORE_UNAVAILABLE } from './failures';
import { persist } from './persist';
import { BUSY, IGNORED, type Result, type Source } from './result';
import type { Settings } from './settings';

/** Long enough for a fail-over, or for the claim of a server that died to run out. */
const LAST_CHANCE_MS = 30_000;

/** It completes or releases the claim, and neither throws nor rejects. */
export type Work = (
  settings: Settings,
  claim: AnyClaim,
  source: Source,
  event: AdmittedEvent,
) => Awaitable<Result>;

export function runOnce(
  settings: Settings,
  source: Source,
  event: AdmittedEvent,
  patienceMs: number,
  work: Work,
): Awaitable<Result> {
  if (!event.isLastChance) return attempt(settings, source, event, patienceMs, work);
  // Nobody will send this event again, so it waits for the store, or for the copy that is running.
  let giveUpAt: number | undefined;
  return persist(
    () => attempt(settings, source, event, Infinity, work),
    (result) =>
      (result === BUSY || result.failure === STORE_UNAVAILABLE) &&
      performance.now() < (giveUpAt ??= performance.now() + LAST_CHANCE_MS),
  );
}

function attempt(
  settings: Settings,
  source: Source,
  event: AdmittedEvent,
  patienceMs: number,
  work: Work,
): Awaitable<Result> {
  const { storeTurns } = source;
  const endTurn = (result: Result): Result => {
    storeTurns.give();
    return result;
  };
  const onAnswer = (claim: AnyClaim | Result): Awaitable<Result> => {
    if (!isClaim(claim)) return endTurn(claim);
    if (settings.store.capacity !== undefined)
      return andThen(work(settings, claim, source, event), endTurn);
    // This store spends nothing on an open claim, so the turn was only for the call.
    storeTurns.give();
    return work(settings, claim, source, event);
  };
  return andThen(storeTurns.take(patienceMs), (hasTurn) => {
    if (!hasTurn) return { failure: STORE_OVERLOADED };
    return tryThen(
      () => claimMarks(settings, event.marks!),
      onAnswer,
      (error) => endTurn({ failure: STORE_UNAVAILABLE, error }),
    );
  });
}

/** With an unsigned type, an ignored request could come back as a type that has a handler. */
export async function rememberIgnored(
  settings: Settings,
  { storeTurns }: Source,
  marks: Marks,
  patienceMs: number,
): Promise<Result> {
  if (!(await storeTurns.take(patienceMs))) return { ...IGNORED, failure: NOT_RECORDED };
  const result = await rememberFingerprint(settings, marks, IGNORED);
  storeTurns.give();
  return result;
}
