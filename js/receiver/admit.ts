// From a request to the core's answer about it: the headers first, then the body, then the look-ups.
import { BUFFER_FULL, tooLarge } from '../adapters/failures';
import type { Body, Reading } from '../adapters/upload';
import type { Admission, Failure, Genuine } from '../engine/answers';
import type { Head } from '../engine/gate';
import { HeaderReader } from '../headers';
import type { Arrival } from './arrival';
import { LOOK_UPS_OVERLOADED, SECRET_UNAVAILABLE, TENANT_UNAVAILABLE } from './failures';
import type { Settings } from './settings';
import { toTenant } from './tenant';
import type { TenantRequest } from './types';

type Failed = { kind: 'failure'; failure: Failure; genuine?: Genuine; error?: unknown };
export type Answer = Admission | Failed;
type Found = { tenant: string | undefined; secrets?: unknown };

export function admit(settings: Settings, arrival: Arrival): Answer | Promise<Answer> {
  const { headers, method, path, body } = arrival.upload;
  arrival.headers = new HeaderReader(headers);
  const head = settings.gate.head(arrival.headers, settings.now(), method, path);
  if (typeof body !== 'function' && 'bytes' in body) {
    arrival.body = body;
    if (!needsLookUp(settings) && body.bytes.length <= settings.maxBodyBytes)
      return judge(settings, head, body);
  }
  return screenAndAdmit(settings, arrival, head);
}

function judge({ gate, scheme }: Settings, head: Head, body: Body, found?: Found): Answer {
  const admission = gate.admit(head, body.bytes, found?.tenant, found?.secrets);
  if (admission.kind !== 'failure' || admission.failure.code !== 'WEBHOOK_SIGNATURE_INVALID')
    return admission;
  return { kind: 'failure', failure: body.doubt?.(scheme.signsUrl) ?? admission.failure };
}

function needsLookUp({ findTenant, findSecrets }: Settings): boolean {
  return findTenant !== undefined || findSecrets !== undefined;
}

async function screenAndAdmit(settings: Settings, arrival: Arrival, head: Head): Promise<Answer> {
  const screening = settings.gate.screen(head);
  if (screening.kind === 'failure' || screening.kind === 'handshake') return screening;
  const isProbe = screening.kind === 'probe';
  // Copied before any wait, in case the caller goes on to reuse its object.
  const request = isProbe || !needsLookUp(settings) ? undefined : toTenantRequest(arrival);
  const failed = await read(settings, arrival, (isProbe ? screening : settings).maxBodyBytes);
  if (failed !== undefined) {
    return isProbe
      ? { kind: 'failure', failure: screening.failure }
      : { kind: 'failure', ...failed };
  }
  if (isProbe || request === undefined) return judge(settings, head, arrival.body!);

  const { hold, lookUpTurns } = arrival;
  // Its signature is still unchecked, so it can lose its room to a smaller upload while it waits.
  hold.onEvicted = () => (arrival.body = undefined);
  if (!(await lookUpTurns.take(settings.patienceMs)))
    return { kind: 'failure', failure: LOOK_UPS_OVERLOADED };
  const found = await lookUp(settings, request, screening.tenant).finally(() => lookUpTurns.give());
  if ('failure' in found) return found;
  if (arrival.body === undefined) return { kind: 'failure', failure: BUFFER_FULL };
  return judge(settings, head, arrival.body, found);
}

/** Sets `arrival.body`, or says why it cannot. */
async function read(
  { bodyTimeoutMs }: Settings,
  arrival: Arrival,
  maxBodyBytes: number,
): Promise<Extract<Reading, { failure: Failure }> | undefined> {
  const { hold, upload } = arrival;
  const reading =
    typeof upload.body === 'function'
      ? await upload.body({ maxBodyBytes, bodyTimeoutMs, hold })
      : upload.body;
  if ('failure' in reading) return reading;
  if (reading.bytes.length > maxBodyBytes) return { failure: tooLarge(maxBodyBytes) };
  if (!hold.reserve(reading.bytes.length)) return { failure: BUFFER_FULL };
  arrival.body = reading;
  return undefined;
}

function toTenantRequest({ headers, upload }: Arrival): TenantRequest {
  return { headers: headers.toRecord(), path: upload.path ?? '', context: upload.context };
}

/** `claimed` is the account that the sender's own header names. */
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
      return { kind: 'failure', failure: TENANT_UNAVAILABLE, error };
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
    return { kind: 'failure', failure: SECRET_UNAVAILABLE, error };
  }
}
