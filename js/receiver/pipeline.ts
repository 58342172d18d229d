// The way of every request, whichever adapter it came through.
import { BUFFER_FULL } from '../adapters/failures';
import type { Receive } from '../adapters/upload';
import { isThenable } from '../deadline';
import type { AdmittedEvent } from '../engine/answers';
import type { Awaitable } from '../stores/store';
import { admit, type Answer } from './admit';
import { Arrival } from './arrival';
import { dispatch } from './dispatch';
import { CLOSING, replyLate, SETUP_INVALID } from './failures';
import { toReply } from './reply';
import { tell, toReport, type Observer, type ReportedEvent } from './report';
import { HANDLED, isSuccess, type Result } from './result';
import type { Settings } from './settings';
import type { Shared } from './shared';
import type { OutcomeReport } from './types';
import type { UnderWay } from './under-way';

/** What one receiver is made of. */
export interface Parts {
  settings: Settings;
  share: () => Shared;
  underWay: UnderWay;
  observe: Observer;
}

export function createPipeline({ settings, share, underWay, observe }: Parts): Receive {
  const { scheme } = settings;
  return async (describe) => {
    const startedAt = performance.now();
    const arrival = new Arrival(settings, share());
    const isOpen = underWay.begin();
    let answer: Answer;
    let results: Result[];
    try {
      arrival.upload = describe();
      const pending: Awaitable<Answer> = isOpen
        ? admit(settings, arrival)
        : { kind: 'failure', failure: CLOSING };
      answer = isThenable(pending) ? await pending : pending;
      if (answer.kind === 'events' && answer.events.length > 0) {
        arrival.genuine = answer.genuine;
        const running = keepAndDispatch(settings, arrival, answer.events);
        results = isThenable(running) ? await running : running;
      } else {
        results = [answer.kind === 'failure' ? answer : HANDLED];
      }
    } catch (error) {
      answer = { kind: 'failure', failure: SETUP_INVALID, error };
      results = [answer];
    }
    arrival.hold.release();

    const reports = toReports(settings, answer, results, performance.now() - startedAt);
    const reply = answer.kind === 'handshake' ? answer.reply : toReply(scheme, results, reports);
    const telling = tell(observe, reports, arrival);
    if (telling !== undefined) await telling;
    if (isOpen) underWay.end();
    return reply;
  };
}

function keepAndDispatch(
  settings: Settings,
  arrival: Arrival,
  events: AdmittedEvent[],
): Awaitable<Result[]> {
  if (!arrival.takeRoomToWait()) return events.map(() => ({ failure: BUFFER_FULL }));
  arrival.hold.keep();
  return dispatch(settings, arrival, events);
}

function toReports(
  { scheme, writeJobs, neverRetries }: Settings,
  answer: Answer,
  results: Result[],
  durationMs: number,
): OutcomeReport[] {
  const { waitSeconds } = scheme;
  const late =
    waitSeconds !== null && durationMs > 1000 * waitSeconds
      ? replyLate(waitSeconds, writeJobs !== undefined)
      : undefined;
  return results.map((result, index) => {
    const isLate = late !== undefined && isSuccess(result) && result.failure === undefined;
    const told = isLate ? { ...result, failure: late } : result;
    const report = toReport(scheme, told, durationMs, answer.genuine, eventOf(answer, index));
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
