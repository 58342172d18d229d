// Runs an event's handler under its claim, and then completes the claim or gives it up.
import { DeadlineError, within } from '../deadline';
import { admittedDelivery } from '../delivery';
import type { AdmittedEvent } from '../engine/answers';
import type { WebhookError } from '../errors';
import { release, type AnyClaim } from './claim';
import { Call } from './context';
import { COMMIT_FAILED, HANDLER_FAILED, handlerTimeout, NOT_RECORDED } from './failures';
import { bytesOf, HANDLED, type Result, type Source } from './result';
import type { Settings } from './settings';
import { isThenable } from './watchdog';

export async function runHandler(
  settings: Settings,
  claim: AnyClaim,
  source: Source,
  event: AdmittedEvent,
): Promise<Result> {
  const { id, type, route } = event;
  const { signedAt, secretIndex } = source.genuine;
  const facts = { id, type, signedAt, secretIndex };
  const delivery = admittedDelivery(settings.scheme, bytesOf(source, event), facts);
  let payload: unknown;
  try {
    payload = delivery.json();
  } catch (error) {
    await release(settings, claim);
    return { failure: error as WebhookError };
  }

  const handler = typeof route === 'number' ? settings.handlers[route]! : settings.otherwise!;
  const call = new Call(source);
  try {
    const running = handler(payload, call.toContext(delivery, claim.tx));
    if (isThenable(running)) await within(settings.handlerTimeoutMs, running);
  } catch (error) {
    const hint = hintFor(claim, error);
    const isTimeout = error instanceof DeadlineError;
    if (isTimeout) call.controller.abort(error);
    await release(settings, claim);
    return isTimeout
      ? { failure: handlerTimeout(settings.handlerTimeoutMs), hint }
      : { failure: HANDLER_FAILED, error, hint };
  }

  const { reply } = call;
  try {
    const completing = settings.watchdogs.store.wait(claim.complete());
    if (isThenable(completing)) await completing;
    return reply === undefined ? HANDLED : { outcome: 'handled', reply };
  } catch (error) {
    // Outside a transaction the work stands, and asking for a retry would run it twice.
    return claim.tx === undefined
      ? { outcome: 'handled', reply, failure: NOT_RECORDED, error }
      : { failure: COMMIT_FAILED, error };
  }
}

function hintFor(claim: AnyClaim, error: unknown): string | undefined {
  try {
    return claim.hint?.(error);
  } catch {
    // The claim must still be released, and the handler's error reported.
    return undefined;
  }
}
