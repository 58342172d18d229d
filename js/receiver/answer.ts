// Turns a result into the report for the user and the reply for the sender.
import type * as Api from '../api';
import { statusOf } from '../errors';
import type { Scheme } from '../schemes';
import type { Result } from './result';

const RETRY_AFTER_SECONDS = '5';

export function toReport(scheme: Scheme, result: Result, durationMs: number): Api.OutcomeReport {
  const { failure, verified } = result;
  const status =
    result.outcome === undefined
      ? statusOf(failure!.code, scheme)
      : result.outcome === 'busy'
        ? 503
        : 200;
  const outcome = result.outcome ?? (status < 500 ? 'refused' : 'failed');
  const report: Api.OutcomeReport = { outcome, status, scheme: scheme.name, durationMs };
  if (failure !== undefined) {
    report.code = failure.code;
    report.message = failure.message;
  }
  if ('error' in result) report.error = result.error;
  if (verified !== undefined) {
    report.id = verified.delivery.id;
    report.type = verified.delivery.type;
    report.installationId = verified.installationId;
    report.secretIndex = verified.delivery.secretIndex;
  }
  return report;
}

export function toReply(
  { outcome, status, code }: Api.OutcomeReport,
  challenge: string | undefined,
): Api.Reply {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (status === 503) headers['retry-after'] = RETRY_AFTER_SECONDS;
  return {
    status,
    headers,
    body: JSON.stringify({ outcome, code: status === 200 ? undefined : code, challenge }),
  };
}
