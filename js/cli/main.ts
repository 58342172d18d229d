#!/usr/bin/env node
import { version } from '../../package.json';
import { EXIT, Misuse, sendersHelp, type Command, type ExitCode } from './command';
import { printJson, printNote } from './output';

const HELP = `Usage: hookvouch <command> [options]

  sign              print the headers for a body, or a ready curl line
  send <url>        send one signed delivery
  verify <file>     say whether a saved request is genuine and, if not, why
  listen            receive on loopback and print each delivery's verdict
  check <url>       test your own receiver, written in any language
  keygen            make a throwaway key, or key pair, to test with
  history <module>  list, show, replay or delete the events that your receivers kept

The key comes from HOOKVOUCH_SECRET, --secret-env or --secret-file, never from an argument.
Exit codes: 0 fine, 1 the check failed, 2 misuse or no connection. NO_COLOR turns colour off.
For a command's options: hookvouch <command> --help`;

// Loaded on demand, so that this help and the version need no engine.
const COMMANDS = new Map<string, () => Promise<Command>>([
  ['sign', () => import('./commands/sign')],
  ['send', () => import('./commands/send')],
  ['verify', () => import('./commands/verify')],
  ['listen', () => import('./commands/listen')],
  ['check', () => import('./commands/check')],
  ['keygen', () => import('./commands/keygen')],
  ['history', () => import('./commands/history')],
]);

let running: Command | undefined;

async function main([name, ...args]: string[]): Promise<ExitCode> {
  if (name === undefined) {
    console.error(HELP);
    return EXIT.misuse;
  }
  if (name === '--version' || name === '-v') return show(version);
  if (['--help', '-h', 'help'].includes(name))
    return args[0] ? main([args[0], '--help']) : show(HELP);
  const command = await COMMANDS.get(name.toLowerCase())?.();
  if (command === undefined)
    throw new Misuse(
      `The command must come first, and be one of: ${[...COMMANDS.keys()].join(', ')}.`,
    );
  const wantsHelp = args.includes('--help') || args.includes('-h');
  const senders = command.HELP.includes('--scheme') ? `\n\n${sendersHelp()}` : '';
  if (wantsHelp) return show(command.HELP + senders);
  running = command;
  return command.run(args);
}

function show(text: string): ExitCode {
  console.log(text);
  return EXIT.fine;
}

function showFailure({ message, code }: Error & { code?: string }): ExitCode {
  if (process.argv.includes('--json') && !running?.PRINTS_ONLY_DATA)
    printJson({ ok: false, code, message });
  else printNote(message.replaceAll('\n', ' '));
  return EXIT.misuse;
}

void main(process.argv.slice(2))
  .catch(showFailure)
  .then((exitCode) => {
    process.exitCode = exitCode;
    // A pipe may not have taken all of the output yet.
    if (running?.ENDS_PROCESS)
      process.stdout.write('', () => process.stderr.write('', () => process.exit()));
  });
