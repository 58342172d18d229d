// What the sender is told.
import type { Reply } from '../adapters/types';
import type { Scheme } from '../schemes';
import { isSuccess, type Result } from './result';
import type { Outcome, OutcomeReport } from './types';

const RETRY_AFTER_SECONDS = '5';
const NO_CONTENT = 204;
const successBodies: Partial<Record<Outcome, string>> = {};

export function statusOf({ reply: { status } }: Scheme, result: Result): number {
  if (!isSuccess(result)) return result.failure?.status ?? 503;
  return status === NO_CONTENT && result.reply !== undefined ? 200 : status;
}

/** `reports` are those of `results`, if any failed. One event that is not done makes the sender retry them all. */
export function toReply(scheme: Scheme, results: Result[], reports: OutcomeReport[]): Reply {
  let chosen = results[0]!;
  for (let index = 0; index < results.length; index++) {
    const result = results[index]!;
    if (!isSuccess(result)) return toFailureReply(reports[index]!);
    if (weightOf(result) > weightOf(chosen)) chosen = result;
  }
  const { empty, textType } = scheme.reply;
  const status = statusOf(scheme, chosen);
  if (chosen.reply !== undefined) {
    const { body, contentType = `${textType ?? 'text/plain'}; charset=utf-8` } = chosen.reply;
    const headers = { 'content-type': contentType };
    return { status, headers, body };
  }
  if (empty || status === NO_CONTENT) return { status, headers: {}, body: '' };
  const headers = { 'content-type': 'application/json' };
  return {
    status,
    headers,
    body: (successBodies[chosen.outcome!] ??= JSON.stringify({ outcome: chosen.outcome })),
  };
}

/** Which item speaks for a batch. */
function weightOf({ reply, outcome }: Result): number {
  if (reply !== undefined) return 2;
  return outcome === 'handled' || outcome === 'queued' ? 1 : 0;
}

function toFailureReply({ outcome, status, code }: OutcomeReport): Reply {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (status === 503) headers['retry-after'] = RETRY_AFTER_SECONDS;
  return { status, headers, body: JSON.stringify({ outcome, code }) };
}
