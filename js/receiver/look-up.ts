// Calls the user's `tenant` and `secrets` functions, for a request that is not verified yet.
import { BUFFER_FULL } from '../adapters/failures';
import type { Failure } from '../engine/answers';
import type { Arrival } from './arrival';
import { LOOK_UPS_OVERLOADED, SECRET_UNAVAILABLE, TENANT_UNAVAILABLE } from './failures';
import type { Settings } from './settings';
import { toTenant } from './tenant';
import type { TenantRequest } from './types';

export type Found = { tenant: string | undefined; secrets?: unknown };
type Failed = { failure: Failure; error?: unknown };

export function toTenantRequest({ headers, upload }: Arrival): TenantRequest {
  return { headers: headers.toRecord(), path: upload.path ?? '', context: upload.context };
}

/** `claimed` is the account that the sender's own header names. */
export async function lookUpInTurn(
  settings: Settings,
  arrival: Arrival,
  request: TenantRequest,
  claimed: string | undefined,
): Promise<Found | Failed> {
  const { hold, lookUpTurns } = arrival;
  if (!arrival.takeRoomToWait()) return { failure: BUFFER_FULL };
  // Its signature is still unchecked, so it can lose its room to a smaller upload while it waits.
  hold.onEvicted = () => (arrival.body = undefined);
  if (!(await lookUpTurns.take(settings.neverRetries ? Infinity : settings.patienceMs)))
    return { failure: LOOK_UPS_OVERLOADED };
  try {
    if (arrival.body === undefined) return { failure: BUFFER_FULL };
    return await lookUp(settings, request, claimed);
  } finally {
    lookUpTurns.give();
  }
}

async function lookUp(
  { scheme, findTenant, findSecrets, watchdogs }: Settings,
  request: TenantRequest,
  claimed: string | undefined,
): Promise<Found | Failed> {
  let tenant: string | undefined;
  if (findTenant !== undefined) {
    try {
      watchdogs.tenant.check();
      tenant = toTenant(await watchdogs.tenant.wait(findTenant(request)));
    } catch (error) {
      return { failure: TENANT_UNAVAILABLE, error };
    }
    if (tenant === undefined) return { tenant };
  }
  if (findSecrets === undefined) return { tenant };
  try {
    watchdogs.secrets.check();
    const installationId = scheme.signsTenant ? claimed : undefined;
    const secrets = findSecrets({ ...request, tenant: tenant ?? claimed, installationId });
    return { tenant, secrets: await watchdogs.secrets.wait(secrets) };
  } catch (error) {
    return { failure: SECRET_UNAVAILABLE, error };
  }
}
