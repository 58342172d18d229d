// What the command reads: the scheme, the keys, files and times.
import { createReadStream, readFileSync } from 'node:fs';
import type * as Api from '../api';
import { native } from '../engine/load';
import { defineScheme, resolveScheme } from '../schemes';
import { Misuse } from './command';
import { decodeText, parseJson } from './text';

const MAX_FILE_BYTES = 64 << 20;
const LONGEST_IN_SECONDS = 11;

export function readScheme(option: string | undefined): Api.Scheme {
  if (option === undefined)
    throw new Misuse(`Name the sender with --scheme: ${native.presetNames().join(', ')}.`);
  if (!/\.json$/i.test(option)) return resolveScheme(option).name as Api.SchemeName;
  return defineScheme(
    parseJson(readText(option, '--scheme'), 'The file given to --scheme') as Api.SchemeDefinition,
  );
}

export function readSecrets(options: {
  'secret-env'?: string[];
  'secret-file'?: string[];
}): string[] {
  const {
    'secret-file': files = [],
    'secret-env': names = files.length > 0 ? [] : ['HOOKVOUCH_SECRET'],
  } = options;
  const secrets = [
    ...names.map((name) => process.env[name.trim()] ?? ''),
    ...files.flatMap((path) => readText(path, '--secret-file').split(/[\r\n]+/)),
  ];
  if (secrets.some((secret) => secret.trim() !== '')) return secrets;
  // Neither a name nor a path is shown: a key may have been given in its place.
  throw new Misuse(
    files.length > 0
      ? 'The file given to --secret-file is empty.'
      : options['secret-env']
        ? "The variable given to --secret-env is unset or blank. Give the variable's name, not its value."
        : 'There is no key. Set HOOKVOUCH_SECRET, or use --secret-env or --secret-file.',
  );
}

/** A file, or standard input for `-`. */
export async function readBytes(path: string, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      if ((length += chunk.length) > MAX_FILE_BYTES) break;
    }
  } catch (error) {
    throw unreadable(what, error);
  }
  if (length > MAX_FILE_BYTES) throw new Misuse(`The file given as ${what} is larger than 64 MiB.`);
  return Buffer.concat(chunks);
}

function readText(path: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw unreadable(what, error);
  }
  return decodeText(bytes, `The file given to ${what}`);
}

function unreadable(what: string, error: unknown): Misuse {
  return new Misuse(
    `The file given as ${what} cannot be read (${(error as NodeJS.ErrnoException).code}).`,
  );
}

export function readTime(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const digits = /^\s*(\d+)\s*$/.exec(text)?.[1];
  if (digits !== undefined) return Number(digits) * (digits.length > LONGEST_IN_SECONDS ? 1 : 1000);
  const ms = native.parseTime(text);
  if (ms === null)
    throw new Misuse('--now must be Unix time, or ISO 8601 such as 2027-10-19T09:00:00Z.');
  return ms;
}

export function readCount(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\s*\d+\s*$/.test(text)) throw new Misuse(`${option} must be a whole number.`);
  return Number(text);
}
