// Claims a delivery, runs its handler and records it as done.
import type * as Api from '../api';
import { DeadlineError, ignore, SERVICE_TIMEOUT_MS, within } from '../deadline';
import { BODY_INVALID } from '../json';
import {
  COMMIT_FAILED,
  HANDLER_FAILED,
  handlerTimeout,
  NOT_RECORDED,
  STORE_UNAVAILABLE,
} from './failures';
import { entryOf } from './keys';
import type { Result, Verified } from './result';
import type { Handler, Settings } from './settings';

type Claim = Api.Claim<unknown>;

export async function runOnce(
  settings: Settings,
  verified: Verified,
  handler: Handler,
): Promise<Result> {
  const entry = entryOf(settings, verified);
  let pending: ReturnType<Settings['store']['claim']> | undefined;
  let claim: Awaited<typeof pending>;
  try {
    claim = await within(SERVICE_TIMEOUT_MS, (pending = settings.store.claim(entry)));
  } catch (error) {
    // A claim that comes too late would keep every retry busy.
    Promise.resolve(pending).then(
      (late) => (typeof late === 'object' ? release(late) : undefined),
      ignore,
    );
    return { verified, failure: STORE_UNAVAILABLE, error };
  }
  if (claim === 'busy') return { verified, outcome: 'busy' };
  if (claim === 'duplicate') return rememberFingerprint(settings, verified, 'duplicate', entry);

  const failed = await runHandler(settings, verified, handler, claim.tx);
  if (failed !== undefined) {
    await release(claim);
    return failed;
  }
  try {
    await within(SERVICE_TIMEOUT_MS, claim.complete());
    return { verified, outcome: 'handled' };
  } catch (error) {
    // Outside a transaction the work stands, and asking for a retry would run it twice.
    return claim.tx === undefined
      ? { verified, outcome: 'handled', failure: NOT_RECORDED, error }
      : { verified, failure: COMMIT_FAILED, error };
  }
}

/**
 * Stops this very request from being replayed under another id or type. Its id or a bare body hash
 * is never recorded, since either could belong to a real event that is still to come.
 */
export async function rememberFingerprint(
  settings: Settings,
  verified: Verified,
  outcome: Api.Outcome,
  entry?: Api.StoreEntry,
): Promise<Result> {
  if (settings.scheme.fingerprint !== 'timestamp-and-body') return { verified, outcome };
  const { scope, fingerprint, retentionMs } = entry ?? entryOf(settings, verified);
  try {
    await within(
      SERVICE_TIMEOUT_MS,
      settings.store.remember({ scope, key: fingerprint!, retentionMs }),
    );
    return { verified, outcome };
  } catch (error) {
    return { verified, outcome, failure: NOT_RECORDED, error };
  }
}

async function runHandler(
  { handlerTimeoutMs }: Settings,
  verified: Verified,
  handler: Handler,
  tx: unknown,
): Promise<Result | undefined> {
  const { delivery } = verified;
  let event: unknown;
  try {
    event = delivery.json();
  } catch {
    return { verified, failure: BODY_INVALID };
  }
  // A controller makes its signal when that is first read, which most handlers never do.
  const controller = new AbortController();
  const context = {
    delivery,
    tx,
    get signal() {
      return controller.signal;
    },
  };
  try {
    await within(handlerTimeoutMs, handler(event, context));
    return undefined;
  } catch (error) {
    if (!(error instanceof DeadlineError)) return { verified, failure: HANDLER_FAILED, error };
    controller.abort(error);
    return { verified, failure: handlerTimeout(handlerTimeoutMs) };
  }
}

async function release(claim: Claim): Promise<void> {
  try {
    await within(SERVICE_TIMEOUT_MS, claim.release());
  } catch {
    // A claim that cannot be released ends with its lease or its connection.
  }
}
