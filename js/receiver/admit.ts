// From a request to the core's answer about it: the headers first, then the body, then the look-ups.
import { BUFFER_FULL, tooLarge } from '../adapters/failures';
import type { Body, Reading } from '../adapters/upload';
import type { Admission, Failure, Genuine } from '../engine/answers';
import type { Head } from '../engine/gate';
import { HeaderReader } from '../headers';
import type { Arrival } from './arrival';
import { lookUpInTurn, toTenantRequest, type Found } from './look-up';
import type { Settings } from './settings';

type Failed = { kind: 'failure'; failure: Failure; genuine?: Genuine; error?: unknown };
export type Answer = Admission | Failed;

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

  const found = await lookUpInTurn(settings, arrival, request, screening.tenant);
  if ('failure' in found) return { kind: 'failure', ...found };
  // It can have lost its room while it waited.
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
  // The signature is checked only after a wait.
  arrival.ownBytes();
  return undefined;
}
