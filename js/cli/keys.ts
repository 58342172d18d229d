// Keys and tokens come from the environment or from files, never from an argument.
import { Misuse } from './command';
import { readText } from './inputs';

interface KeyOptions {
  'secret-env'?: string[];
  'secret-file'?: string[];
}

const PEM_KEY = /-----BEGIN [A-Z ]*KEY-----(?:(?!-----)[^])*-----END [A-Z ]*KEY-----/g;

export function hasNoKey(options: KeyOptions): boolean {
  return !options['secret-env'] && !options['secret-file'] && !process.env.HOOKVOUCH_SECRET?.trim();
}

export function readSecrets(options: KeyOptions): string[] {
  if (hasNoKey(options))
    throw new Misuse(
      'There is no key. Set HOOKVOUCH_SECRET, or use --secret-env or --secret-file.',
    );
  const {
    'secret-file': files = [],
    'secret-env': names = files.length > 0 ? [] : ['HOOKVOUCH_SECRET'],
  } = options;
  const secrets = [
    ...names.flatMap((name) => {
      const value = process.env[name.trim()] ?? '';
      return value.match(PEM_KEY) ?? [value];
    }),
    ...files.flatMap((path) => keysInFile(readText(path, '--secret-file'))),
  ];
  if (secrets.some((secret) => secret.trim() !== '')) return secrets;
  // Neither a name nor a path is shown: a key may have been given in its place.
  throw new Misuse(
    files.length > 0
      ? 'The file given to --secret-file is empty.'
      : "The variable given to --secret-env is unset or blank. Give the variable's name, not its value.",
  );
}

function keysInFile(text: string): string[] {
  if (!text.includes('-----BEGIN')) return text.split(/[\r\n]+/);
  const keys = text.match(PEM_KEY);
  if (keys !== null) return keys;
  throw new Misuse(
    'The file given to --secret-file is PEM, but holds no whole key. It needs a BEGIN and an END line that name a PUBLIC KEY or a PRIVATE KEY.',
  );
}

export function readVerifyToken(): string | undefined {
  return process.env.HOOKVOUCH_VERIFY_TOKEN?.trim() || undefined;
}

export const NO_VERIFY_TOKEN =
  "This sender's handshake brings a token that you chose. Set HOOKVOUCH_VERIFY_TOKEN to it.";
