import { parseArgs, type ParseArgsConfig } from 'node:util';

export const EXIT = { fine: 0, failed: 1, misuse: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export interface Command {
  HELP: string;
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

export const COMMON_HELP = `  --scheme NAME       utilia, fullclass, stripe, standard-webhooks, github, slack,
                      shopify, paddle, or a .json file with a scheme's definition
  --secret-env NAME   read the key from this variable, not HOOKVOUCH_SECRET; may repeat
  --secret-file FILE  read keys from this file, one a line
  --json              print JSON`;

export function readArguments<const Options extends ParseArgsConfig['options']>(
  args: string[],
  options: Options,
  mostPositionals: number,
) {
  if (args.some((arg) => /^--(secret|key)(=|$)/.test(arg))) {
    throw new Misuse(
      'A key is never an argument, where other users and your shell history would see it. Set HOOKVOUCH_SECRET.',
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
