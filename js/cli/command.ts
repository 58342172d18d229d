import { parseArgs, type ParseArgsConfig } from 'node:util';
import { SENDER_NAMES } from '../senders';
import { wrap } from './output';

export const EXIT = { fine: 0, failed: 1, misuse: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export interface Command {
  HELP: string;
  /** It runs the user's code, which may keep the process alive. */
  ENDS_PROCESS?: true;
  /** Its JSON is piped on or saved, where a fault would pass for data and go unseen. */
  PRINTS_ONLY_DATA?: true;
  run(args: string[]): Promise<ExitCode>;
}

/** A mistake in how the command was called, or no connection. */
export class Misuse extends Error {}

const COMMON_OPTIONS = {
  scheme: { type: 'string' },
  'secret-env': { type: 'string', multiple: true },
  'secret-file': { type: 'string', multiple: true },
  json: { type: 'boolean' },
} as const;

export const TEXT = { type: 'string' } as const;
export const FLAG = { type: 'boolean' } as const;

export function sendersHelp(): string {
  return `Senders:\n${wrap(SENDER_NAMES.join(', '), 2).join('\n')}`;
}

export const SCHEME_HELP =
  "  --scheme NAME       a sender from the list below, or a .json file with a sender's definition";

export const COMMON_HELP = `${SCHEME_HELP}
  --secret-env NAME   read the key from this variable, not HOOKVOUCH_SECRET; may repeat
  --secret-file FILE  read keys from this file: one a line, or PEM
  --json              print JSON`;

export function readArguments<const Options extends ParseArgsConfig['options']>(
  args: string[],
  options: Options,
  mostPositionals: number,
) {
  if (args.some((arg) => /^--(secret|(private-|public-)?key|(verify-)?token)(=|$)/.test(arg))) {
    throw new Misuse(
      'A key or a token is never an argument, where other users and your shell history would see it. Set HOOKVOUCH_SECRET or HOOKVOUCH_VERIFY_TOKEN.',
    );
  }
  const parsed = parseArgs({
    args,
    options: { ...COMMON_OPTIONS, ...options },
    allowPositionals: true,
  });
  // The extra one is not shown, because it may be a key.
  if (parsed.positionals.length > mostPositionals)
    throw new Misuse('There are too many arguments. See --help.');
  return parsed;
}

export function noAnswer(reason: string): Misuse {
  return new Misuse(
    `The receiver gave no answer (${reason}). Check the URL, and that the server is running.`,
  );
}
