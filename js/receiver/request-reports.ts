// The reports of one request: one for each of its events, or one for the whole.
import type { Answer } from './admit';
import { replyLate } from './failures';
import { toReport, type ReportedEvent } from './report';
import { isSuccess, type Result } from './result';
import type { Settings } from './settings';
import type { OutcomeReport } from './types';

/** If the sender has stopped waiting, says so in each result that has no failure of its own. */
export function withLateness(settings: Settings, results: Result[], durationMs: number): Result[] {
  const { waitSeconds } = settings.scheme;
  if (waitSeconds === null || durationMs <= 1000 * waitSeconds) return results;
  const failure = replyLate(waitSeconds, settings.writeJobs !== undefined);
  return results.map((result) =>
    isSuccess(result) && result.failure === undefined ? { ...result, failure } : result,
  );
}

export function toReports(
  { scheme, neverRetries }: Settings,
  answer: Answer,
  results: Result[],
  durationMs: number,
): OutcomeReport[] {
  return results.map((result, index) => {
    const report = toReport(scheme, result, durationMs, answer.genuine, eventOf(answer, index));
    // The core found no event to mark as a last chance, but the request was genuine.
    if (answer.kind === 'failure' && answer.genuine && neverRetries) report.needsResend = true;
    if (answer.kind !== 'handshake') return report;
    return { ...report, status: answer.reply.status, handshake: true };
  });
}

function eventOf(answer: Answer, index: number): ReportedEvent | undefined {
  if (answer.kind === 'events') return answer.events[index];
  return 'event' in answer ? answer.event : undefined;
}
