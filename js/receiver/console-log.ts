// The default `onOutcome`. A wrong key looks like a forgery, so neither may pass in silence.
import type { OutcomeReport } from '../api';
import { quoted } from '../printable';

const QUIET_MS = 60_000;
// Some senders do not sign the type, so one captured request could supply any number of them.
const MAX_IGNORED_TYPES = 1000;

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
    const { scheme, outcome, code, message, id, type, secretIndex } = report;
    if (outcome === 'ignored') logIgnored(report);
    if (code === undefined) return;
    const isFromAnyone = secretIndex === undefined || outcome === 'refused';
    const ending = isFromAnyone ? throttle(code) : '';
    if (ending === undefined) return;
    const subject = [type, id]
      .flatMap((label) => (label === undefined ? [] : ` ${quoted(label)}`))
      .join('');
    const line = `hookvouch: ${scheme}${subject} ${outcome}: ${code}. ${message}${ending}`;
    // With a second argument, the first is a format, and the id could hold a `%`.
    if ('error' in report) console.error('%s', line, report.error);
    else console.error(line);
  };
}
