import { createReceiver, defineScheme, memoryStore } from 'hookvouch';
import { KEY } from './fixtures';

/** A receiver that records what it ran and what it reported. */
export function recording(options = {}) {
  const events = [];
  const reports = [];
  const receiver = createReceiver({
    scheme: 'utilia',
    secrets: KEY,
    otherwise: (event) => void events.push(event),
    onOutcome: (report) => void reports.push(report),
    ...options,
  });
  return {
    receiver,
    events,
    reports,
    send: async (request) => brief(await receiver.handle(request)),
  };
}

/** Such as `200 handled` or `401 refused SIGNATURE_INVALID`. An empty reply gives its status alone. */
export function brief({ status, body }) {
  const { outcome, code } = JSON.parse(body || '{}');
  return [status, outcome, code?.replace('WEBHOOK_', '')].filter(Boolean).join(' ');
}

export const withHeaders = ({ body, headers }, changes) => ({
  body,
  headers: { ...headers, ...changes },
});

export const never = () => new Promise(() => {});
export const settle = () => new Promise(setImmediate);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** How many times each answer was given. */
export function tally(answers) {
  const counts = {};
  for (const answer of answers) counts[answer] = (counts[answer] ?? 0) + 1;
  return counts;
}

/** Stops the clocks. The function that it gives moves them on, letting promises settle at each step. */
export function virtualTime(t) {
  t.mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'Date'], now: Date.now() });
  // A mock would record each of its many calls.
  performance.now = () => Date.now();
  t.after(() => delete performance.now);
  return async (ms, step = 50) => {
    await settle();
    for (let passed = 0; passed < ms; passed += step) {
      t.mock.timers.tick(Math.min(step, ms - passed));
      await settle();
    }
  };
}

/** A store with only the three calls that every store has, and none of the optional ones. */
export function basicStore() {
  const { claim, remember, forget } = memoryStore();
  return {
    claim: async (entry) => claim(entry),
    remember: async (entry) => remember(entry),
    forget: async (key) => forget(key),
  };
}

/** A queue that keeps its jobs as JSON would. */
export function listQueue() {
  const jobs = [];
  const add = async (added) => void jobs.push(...JSON.parse(JSON.stringify(added)));
  return { jobs, add, maxBatch: 1000 };
}

/** A sender whose body is an array of events, each with its own id and type. */
export const batchScheme = (changes = {}) =>
  defineScheme({
    name: 'batches',
    signature: { headers: ['x-signature'], encoding: 'hex' },
    signed: '{body}',
    batch: { field: '' },
    id: { field: 'id' },
    type: { field: 'type' },
    ...changes,
  });
