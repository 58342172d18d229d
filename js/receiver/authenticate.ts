// From a request to a delivery whose signature has passed.
import { toBytes } from '../body';
import { SERVICE_TIMEOUT_MS, within } from '../deadline';
import { Delivery } from '../delivery';
import { HeaderReader, headerValue } from '../headers';
import type { Verdict } from '../engine/types';
import { readRequest, type Request } from '../request';
import { checkWith, judge, notRaw } from '../verify';
import type { Upload } from '../adapters/upload';
import {
  INSTALLATION_MISSING,
  INSTALLATION_UNKNOWN,
  SECRET_UNAVAILABLE,
  tooLarge,
} from './failures';
import type { Result } from './result';
import type { SecretsLookup, Settings } from './settings';

/** Without a failure, `verified` is set. Its `installationId` is the header's, not yet checked. */
export function authenticate(settings: Settings, upload: Upload): Result | Promise<Result> {
  const { body, isBorrowed } = upload;
  const { scheme, keys, maxBodyBytes } = settings;
  const headers = new HeaderReader(upload.headers);
  const installation = scheme.habits.installation;
  const installationHeader = installation === null ? '' : headers.readOne(installation.header);
  const request = readRequest(scheme, headers);
  const bytes = toBytes(body);
  if (bytes === undefined) return { failure: notRaw(request, body) };
  if (bytes.length > maxBodyBytes) return { failure: tooLarge(maxBodyBytes) };
  if (request.failure !== undefined) return { failure: request.failure };

  const incoming = {
    request,
    bytes: isBorrowed && typeof body !== 'string' ? Buffer.from(bytes) : bytes,
    installationId: headerValue(installationHeader),
    now: settings.now(),
  };
  return 'check' in keys
    ? toResult(incoming, judge(request, incoming.bytes, keys.check, incoming.now))
    : authenticateByLookup(settings, keys.lookUp, incoming, headers);
}

interface Incoming {
  request: Request;
  bytes: Uint8Array;
  installationId: string | undefined;
  now: number;
}

async function authenticateByLookup(
  { scheme, toleranceSeconds }: Settings,
  lookUp: SecretsLookup,
  incoming: Incoming,
  headers: HeaderReader,
): Promise<Result> {
  const { request, bytes, installationId, now } = incoming;
  const { signature, timestamp, signedId } = request;
  const failure = scheme.native.precheck(signature, timestamp, signedId, now, toleranceSeconds);
  if (failure !== undefined) return { failure };

  let secrets: unknown;
  try {
    secrets = await within(
      SERVICE_TIMEOUT_MS,
      lookUp({ headers: headers.toRecord(), installationId }),
    );
  } catch (error) {
    return { failure: SECRET_UNAVAILABLE, error };
  }
  const verdict = judge(request, bytes, checkWith(scheme, secrets, toleranceSeconds), now);
  if (typeof verdict === 'number' || verdict.code !== 'WEBHOOK_SECRET_MISSING')
    return toResult(incoming, verdict);
  const isUnnamed = scheme.habits.installation !== null && installationId === undefined;
  return { failure: isUnnamed ? INSTALLATION_MISSING : INSTALLATION_UNKNOWN };
}

function toResult({ request, bytes, installationId }: Incoming, verdict: Verdict): Result {
  if (typeof verdict !== 'number') return { failure: verdict };
  return { verified: { delivery: new Delivery(request, bytes, verdict), installationId } };
}
