import { definitionOf, resolveScheme } from '../../schemes';
import { EXIT, readArguments, SCHEME_HELP, type ExitCode } from '../command';
import { readScheme } from '../inputs';
import { print, printJson } from '../output';
import { throwawayKey } from '../throwaway-key';

export const HELP = `Usage: hookvouch keygen --scheme NAME [options]

Makes a throwaway key in the form that the sender uses, and prints it as HOOKVOUCH_SECRET. For a
sender that uses a key pair, that is the private key, for sign, send and check. The PUBLIC_KEY beside
it is for the receiver under test, and for verify and listen with --secret-env PUBLIC_KEY.

${SCHEME_HELP}
  --json              print JSON

Example: export $(hookvouch keygen --scheme NAME)`;

export async function run(args: string[]): Promise<ExitCode> {
  const { values } = readArguments(args, {}, 0);
  const key = throwawayKey(definitionOf(resolveScheme(readScheme(values.scheme))));
  if (values.json) printJson(key);
  else {
    print(`HOOKVOUCH_SECRET=${key.secret}`);
    if (key.publicKey !== undefined) print(`PUBLIC_KEY=${key.publicKey}`);
  }
  return EXIT.fine;
}
