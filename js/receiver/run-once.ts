// The way of one genuine event: a turn at the store, a claim, and the work that the claim guards.
import type { AdmittedEvent, Marks } from '../engine/answers';
import { claimMarks, isClaim, rememberFingerprint, type AnyClaim } from './claim';
import { NOT_RECORDED, STORE_OVERLOADED, STORE_UNAVAILABLE } from './failures';
import { persist } from './persist';
import { BUSY, IGNORED, type Result, type Source } from './result';
import type { Settings } from './settings';

/** Long enough for a fail-over, or for the claim of a server that died to run out. */
const LAST_CHANCE_MS = 30_000;

/** It completes or releases the claim, and does not reject. */
export type Work = (
  settings: Settings,
  claim: AnyClaim,
  source: Source,
  event: AdmittedEvent,
) => Promise<Result>;

export function runOnce(
  settings: Settings,
  source: Source,
  event: AdmittedEvent,
  patienceMs: number,
  work: Work,
): Promise<Result> {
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

async function attempt(
  settings: Settings,
  source: Source,
  event: AdmittedEvent,
  patienceMs: number,
  work: Work,
): Promise<Result> {
  const { storeTurns } = source;
  const turn = storeTurns.take(patienceMs);
  if (turn !== true && !(await turn)) return { failure: STORE_OVERLOADED };
  let claim: AnyClaim | Result;
  try {
    claim = await claimMarks(settings, event.marks!);
  } catch (error) {
    claim = { failure: STORE_UNAVAILABLE, error };
  }
  // Only a store that states a capacity spends it on open claims. For the rest, turns bound the calls.
  if (!isClaim(claim) || settings.store.capacity === undefined) {
    storeTurns.give();
    return isClaim(claim) ? await work(settings, claim, source, event) : claim;
  }
  try {
    return await work(settings, claim, source, event);
  } finally {
    storeTurns.give();
  }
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
