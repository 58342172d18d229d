import { Console } from 'node:console';
import { createInterface } from 'node:readline/promises';
import { parseArgs } from 'node:util';
import type { History, HistoryFilter, KeptEvent, ReplayCounts } from '../../history/types';
import { EXIT, FLAG, Misuse, TEXT, type ExitCode } from '../command';
import { containing } from '../contains';
import { readCount, readTime } from '../inputs';
import { toShown } from '../kept-event';
import { print, printJson, printNote, printTable } from '../output';
import { loadHistories } from '../receivers';

export const HELP = `Usage: hookvouch history <module> list|show|replay|delete [filters] [options]

Works on the events that your receivers have kept. <module> is a file that exports them, and starts
no server or worker. It needs the same environment variables as your app.

  list                the newest events of each receiver, as a table
  show [REF]          one whole event, as JSON that \`hookvouch send\` takes
  replay              run the events that are not handled, oldest first, by today's handlers
  delete              remove events. A repeat of a handled one is still a duplicate

Filters:
  --ref REF  --id ID  --type TYPE  --tenant TENANT
  --state STATE       pending, handled, ignored or failed
  --since TIME        ISO 8601, Unix time, or an age such as 15m, 2h or 7d
  --until TIME
  --contains TEXT     in the body or a header, in any letter case, however it is escaped

Options:
  --receiver NAME     only the receiver that is exported under this name
  --limit COUNT       for list: how many of each receiver (default: 50; 0 lists all)
  --again             for replay: also run events that are handled
  --concurrency COUNT for replay: how many run at once (default: 1)
  --yes               do not ask before a change
  --json              print JSON, one object a line

Example: hookvouch history ./receivers.js replay --state failed --since 2h`;

const FILTERS = {
  ref: TEXT,
  id: TEXT,
  type: TEXT,
  tenant: TEXT,
  state: TEXT,
  since: TEXT,
  until: TEXT,
  contains: TEXT,
};
const OPTIONS = {
  ...FILTERS,
  receiver: TEXT,
  limit: TEXT,
  concurrency: TEXT,
  again: FLAG,
  yes: FLAG,
  json: FLAG,
};
const UNITS_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3 };
const TABLE_ROWS = 1000;

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];
type Histories = Map<string, History>;
type Action = (histories: Histories, filter: HistoryFilter, values: Values) => Promise<ExitCode>;

const ACTIONS: Record<string, { run: Action; options: string[] }> = {
  list: { run: list, options: ['limit'] },
  show: { run: show, options: [] },
  replay: { run: replay, options: ['again', 'concurrency', 'yes'] },
  delete: { run: remove, options: ['yes'] },
};

export const ENDS_PROCESS = true;
export const PRINTS_ONLY_DATA = true;

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals, tokens } = parseArgs({
    args,
    options: OPTIONS,
    allowPositionals: true,
    tokens: true,
  });
  const [path, word = '', ref, ...more] = positionals;
  const name = word.toLowerCase();
  if (path === undefined || !Object.hasOwn(ACTIONS, name))
    throw new Misuse('Give the module, and then list, show, replay or delete. See --help.');
  if (more.length > 0 || (ref !== undefined && name !== 'show'))
    throw new Misuse('There are too many arguments. Put quotes around a value that has spaces.');
  const known = [...Object.keys(FILTERS), 'receiver', 'json', ...ACTIONS[name]!.options];
  const given = tokens.flatMap((token) => (token.kind === 'option' ? token.name : []));
  for (const [index, option] of given.entries()) {
    if (!known.includes(option)) throw new Misuse(`${name} takes no --${option}.`);
    if (given.indexOf(option) < index) throw new Misuse(`--${option} is given twice.`);
  }
  const filter = readFilter({ ...(ref !== undefined && { ref }), ...values });
  if ((name === 'delete' || values.again) && Object.keys(filter).length === 0)
    throw new Misuse(
      `${values.again ? '--again' : 'delete'} needs a filter. If you mean every event, give --until 0s.`,
    );
  // What the module or a handler logs must not get into JSON that is saved or piped on.
  globalThis.console = new Console(process.stderr);
  return ACTIONS[name]!.run(await loadHistories(path, values.receiver), filter, values);
}

function readFilter(values: Values): HistoryFilter {
  const conditions = Object.keys(FILTERS).flatMap((name): [string, unknown][] => {
    const text = values[name as keyof typeof FILTERS]?.trim();
    // As from a variable that is not set.
    if (text === '') throw new Misuse(`--${name} is empty.`);
    if (text === undefined) return [];
    if (name === 'contains') return [['where', containing(text)]];
    return [[name, name === 'since' || name === 'until' ? readAgeOrTime(name, text) : text]];
  });
  return Object.fromEntries(conditions);
}

function readAgeOrTime(name: string, text: string): Date {
  const [, count, unit] = /^(\d+(?:\.\d+)?) *([smhd])$/i.exec(text) ?? [];
  if (unit !== undefined)
    return new Date(Math.max(Date.now() - Number(count) * UNITS_MS[unit.toLowerCase()]!, 0));
  // A bare 7 or 20270102 is no Unix time that anybody means.
  const ms = readTime(text, `--${name}`, 'an age such as 2h, ');
  if (/^\d{1,8}$/.test(text))
    throw new Misuse(`--${name} needs a unit, as in ${text}d, or a date such as 2027-10-19.`);
  return new Date(ms!);
}

async function list(
  histories: Histories,
  filter: HistoryFilter,
  values: Values,
): Promise<ExitCode> {
  const limit = (readCount('--limit', values.limit) ?? 50) || Infinity;
  const rows: string[][] = [];
  const flush = (): void =>
    printTable(
      ['RECEIVED', 'RECEIVER', 'STATE', 'TRIES', 'TYPE', 'ID', 'TENANT', 'REF', 'ERROR'],
      rows.splice(0),
    );
  const notes: string[] = [];
  let total = 0;
  for (const [receiver, history] of histories) {
    let count = 0;
    for await (const event of history.find(filter)) {
      if (count++ === limit) {
        notes.push(
          `${receiver} has more than these ${limit}. Narrow the filter, or raise --limit.`,
        );
        break;
      }
      total++;
      const {
        receivedAt,
        state,
        attempts,
        type = '',
        id = '',
        tenant = '',
        ref,
        error = '',
      } = event;
      if (values.json) printJson({ receiver, ...summaryOf(event) });
      else
        rows.push([
          receivedAt.toISOString(),
          receiver,
          state,
          `${attempts}`,
          type,
          id,
          tenant,
          ref,
          error,
        ]);
      if (rows.length === TABLE_ROWS) flush();
    }
  }
  flush();
  for (const note of total === 0 ? ['No event matches.'] : notes) printNote(note);
  return EXIT.fine;
}

function summaryOf({ body: _body, headers: _headers, json: _json, ...summary }: KeptEvent): object {
  return summary;
}

async function show(
  histories: Histories,
  filter: HistoryFilter,
  { json }: Values,
): Promise<ExitCode> {
  const found: KeptEvent[] = [];
  for (const history of histories.values())
    for await (const event of history.find(filter)) if (found.push(event) > 1) break;
  if (found.length > 1)
    throw new Misuse('Several events match. Find the one with `list`, and give its REF.');
  if (found.length === 0) {
    printNote('No event matches.');
    return EXIT.failed;
  }
  for (const line of JSON.stringify(toShown(found[0]!), null, json ? 0 : 2).split('\n'))
    print(line);
  return EXIT.fine;
}

async function replay(
  histories: Histories,
  filter: HistoryFilter,
  values: Values,
): Promise<ExitCode> {
  const { again = false } = values;
  const concurrency = readCount('--concurrency', values.concurrency);
  const states = (['pending', 'failed', 'ignored'] as const).filter(
    (state) => (filter.state?.toLowerCase() ?? state) === state,
  );
  if (!again && filter.state?.toLowerCase() === 'handled')
    throw new Misuse('To run events that are handled, give --again.');
  const counted =
    again || states.length === 0 ? [filter] : states.map((state) => ({ ...filter, state }));
  const question = again ? 'Run them, also those that are handled?' : 'Run them?';
  const plan = await confirm(histories, filter, counted, question, values);
  if (plan === undefined) return EXIT.failed;

  const stop = new AbortController();
  process.once(
    'SIGINT',
    () => (printNote('Stopping after the events that are running.'), stop.abort()),
  );
  const counts: ReplayCounts = { handled: 0, failed: 0, ignored: 0, duplicate: 0, busy: 0 };
  for (const history of plan.histories) {
    const done = await history.replay(plan.filter, { again, concurrency, signal: stop.signal });
    for (const outcome of Object.keys(counts) as (keyof ReplayCounts)[])
      counts[outcome] += done[outcome];
  }
  if (values.json) printJson(counts);
  else
    print(
      Object.entries(counts)
        .map(([outcome, count]) => `${count} ${outcome}`)
        .join(', '),
    );
  return counts.failed + counts.busy > 0 || stop.signal.aborted ? EXIT.failed : EXIT.fine;
}

async function remove(
  histories: Histories,
  filter: HistoryFilter,
  values: Values,
): Promise<ExitCode> {
  const plan = await confirm(histories, filter, [filter], 'Delete them for good?', values);
  if (plan === undefined) return EXIT.failed;
  let deleted = 0;
  for (const history of histories.values()) deleted += await history.delete(plan.filter);
  if (values.json) printJson({ deleted });
  else print(`${deleted} deleted`);
  return EXIT.fine;
}

/** Says how many events match, and asks. The plan's filter takes no later event, and shows progress. */
async function confirm(
  histories: Histories,
  filter: HistoryFilter,
  counted: HistoryFilter[],
  question: string,
  { yes }: Values,
): Promise<{ histories: History[]; filter: HistoryFilter } | undefined> {
  const until = filter.until ?? new Date();
  const matching = new Map<History, string>();
  let total = 0;
  for (const [name, history] of histories) {
    let count = 0;
    for (const part of counted)
      count += await history.count({ ...(part.where ? withProgress(part, 'found') : part), until });
    if (count > 0) matching.set(history, `${count} of ${name}`);
    total += count;
  }
  printNote(
    `${total} ${total === 1 ? 'event matches' : 'events match'}${total > 0 ? `: ${[...matching.values()].join(', ')}` : ''}.`,
  );
  if (total > 0 && !yes && !(await ask(question))) return undefined;
  return {
    histories: [...matching.keys()],
    filter: { ...withProgress(filter, `of ${total}`), until },
  };
}

async function ask(question: string): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Misuse('There is no terminal to ask at. To go ahead, give --yes.');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${question} [y/N] `).catch(() => '');
  prompt.close();
  const isYes = /^y(es)?$/i.test(answer.trim());
  if (!isYes) printNote('Nothing was changed.');
  return isYes;
}

/** Every two seconds, prints how many events have matched. */
function withProgress(filter: HistoryFilter, ending: string): HistoryFilter {
  let [count, shownAt] = [0, Date.now()];
  return {
    ...filter,
    where(event) {
      if (Date.now() - shownAt >= 2000) {
        shownAt = Date.now();
        printNote(`${count} ${ending}…`);
      }
      return (filter.where?.(event) ?? true) && ++count;
    },
  };
}
