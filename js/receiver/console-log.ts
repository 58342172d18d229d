// The default `onOutcome`. A wrong key looks like a forgery, so neither may pass in silence.
import type { WebhookErrorCode } from '../error-types';
import { quoted } from '../printable';
import type { OutcomeReport } from './types';

const QUIET_MS = 60_000;
// Some senders do not sign the type, so one captured request could supply any number of them.
const MAX_IGNORED_TYPES = 1000;
/** These hit every delivery at once, and a line for each would add to the overload. */
const WIDESPREAD: WebhookErrorCode[] = [
  'WEBHOOK_OVERLOADED',
  'WEBHOOK_STORE_UNAVAILABLE',
  'WEBHOOK_QUEUE_UNAVAILABLE',
  'WEBHOOK_REPLY_LATE',
  'WEBHOOK_CLOSING',
];
const RESEND = ' The sender will not retry this event, so have it resent.';

export function consoleLog(): (report: OutcomeReport) => void {
  const ignoredTypes = new Set<string>();
  const lastByCode = new Map<string, { at: number; hidden: number }>();

  function logIgnored({ scheme, type }: OutcomeReport): void {
    const name = type === undefined ? 'a delivery with no type' : `the type ${quoted(type)}`;
    if (ignoredTypes.has(name) || ignoredTypes.size === MAX_IGNORED_TYPES) return;
    ignoredTypes.add(name);
    console.error(
      `hookvouch: ${scheme}: no handler for ${name}, so it is ignored. If you want it, add it to \`on\`.`,
    );
  }

  /** What to add to the line, or `undefined` if the code was logged within the last minute. */
  function throttle(code: string): string | undefined {
    const now = Date.now();
    const last = lastByCode.get(code);
    if (last !== undefined && Math.abs(now - last.at) < QUIET_MS) {
      last.hidden++;
      return undefined;
    }
    lastByCode.set(code, { at: now, hidden: 0 });
    return last?.hidden ? ` (${last.hidden} more since the last such line.)` : '';
  }

  return (report) => {
    const { scheme, outcome, code, message, id, type, secretIndex, needsResend } = report;
    if (outcome === 'ignored') logIgnored(report);
    if (code === undefined && !needsResend) return;
    const isFromAnyone = secretIndex === undefined || outcome === 'refused';
    const isFrequent = code !== undefined && (isFromAnyone || WIDESPREAD.includes(code));
    const ending = needsResend ? RESEND : isFrequent ? throttle(code) : '';
    if (ending === undefined) return;
    const subject = [type, id]
      .flatMap((label) => (label === undefined ? [] : ` ${quoted(label)}`))
      .join('');
    const line = `hookvouch: ${scheme}${subject} ${outcome}${code ? `: ${code}. ${message}` : '.'}${ending}`;
    // With a second argument, the first is a format, and the id could hold a `%`.
    if ('error' in report) console.error('%s', line, report.error);
    else console.error(line);
  };
}
