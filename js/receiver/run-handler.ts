// Runs an event's handler under its claim, and then completes the claim or gives it up.
import { DeadlineError, within } from '../deadline';
import { admittedDelivery } from '../delivery';
import type { AdmittedEvent } from '../engine/answers';
import type { WebhookError } from '../errors';
import type { Awaitable } from '../stores/store';
import { release, type AnyClaim } from './claim';
import { Call } from './context';
import { tryThen } from './eventually';
import { COMMIT_FAILED, HANDLER_FAILED, handlerTimeout, NOT_RECORDED } from './failures';
import { bytesOf, HANDLED, type OwnReply, type Result, type Source } from './result';
import type { Settings } from './settings';

export function runHandler(
  settings: Settings,
  claim: AnyClaim,
  source: Source,
  event: AdmittedEvent,
): Awaitable<Result> {
  const { id, type, route } = event;
  const { signedAt, secretIndex } = source.genuine;
  const facts = { id, type, signedAt, secretIndex };
  const delivery = admittedDelivery(settings.scheme, bytesOf(source, event), facts);
  let payload: unknown;
  try {
    payload = delivery.json();
  } catch (error) {
    return giveUp(settings, claim, { failure: error as WebhookError });
  }
  const handler = typeof route === 'number' ? settings.handlers[route]! : settings.otherwise!;
  const call = new Call(source);
  return tryThen(
    () => within(settings.handlerTimeoutMs, handler(payload, call.toContext(delivery, claim.tx))),
    () => complete(settings, claim, call.reply),
    (error) => {
      const hint = hintFor(claim, error);
      if (!(error instanceof DeadlineError))
        return giveUp(settings, claim, { failure: HANDLER_FAILED, error, hint });
      call.controller.abort(error);
      return giveUp(settings, claim, { failure: handlerTimeout(settings.handlerTimeoutMs), hint });
    },
  );
}

function complete(
  { watchdogs }: Settings,
  claim: AnyClaim,
  reply: OwnReply | undefined,
): Awaitable<Result> {
  return tryThen<void, Result>(
    () => watchdogs.store.wait(claim.complete()),
    () => (reply === undefined ? HANDLED : { outcome: 'handled', reply }),
    // Outside a transaction the work stands, and asking for a retry would run it twice.
    (error) =>
      claim.tx === undefined
        ? { outcome: 'handled', reply, failure: NOT_RECORDED, error }
        : { failure: COMMIT_FAILED, error },
  );
}

async function giveUp(settings: Settings, claim: AnyClaim, result: Result): Promise<Result> {
  await release(settings, claim);
  return result;
}

function hintFor(claim: AnyClaim, error: unknown): string | undefined {
  try {
    return claim.hint?.(error);
  } catch {
    // The claim must still be released, and the handler's error reported.
    return undefined;
  }
}
