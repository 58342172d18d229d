// The way of every request, whichever adapter it came through.
import type { OutcomeReport } from '../api';
import { ignore } from '../deadline';
import type { Receive, Upload } from '../adapters/upload';
import { toReply, toReport } from './answer';
import { authenticate } from './authenticate';
import { SETUP_INVALID } from './failures';
import type { Result } from './result';
import { createRouter } from './route';
import type { Settings } from './settings';

type Observer = (report: OutcomeReport, upload: Upload | undefined) => unknown;

export function createPipeline(settings: Settings, observe: Observer): Receive {
  const route = createRouter(settings);
  return async (read) => {
    const startedAt = performance.now();
    let upload: Upload | undefined;
    let result: Result;
    try {
      // A caller may reuse what it passed as soon as this waits, so what is ready is not awaited.
      const pending = read(settings);
      const reading = pending instanceof Promise ? await pending : pending;
      result =
        'code' in reading ? { failure: reading } : await authenticate(settings, (upload = reading));
      if (result.verified !== undefined) result = await route(result.verified);
    } catch (error) {
      result = { failure: SETUP_INVALID, error };
    }
    const report = toReport(settings.scheme, result, performance.now() - startedAt);
    const reply = toReply(report, result.challenge);
    try {
      const returned = observe(report, upload);
      if (returned !== undefined) Promise.resolve(returned).catch(ignore);
    } catch {
      // A faulty `onOutcome` must not change the reply, and there is nowhere left to report it.
    }
    return reply;
  };
}
