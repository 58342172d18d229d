// Everything printed passes through here, so that received text cannot drive the terminal.
import { printable } from '../printable';

const COLOURS = { red: 31, green: 32, yellow: 33 } as const;
export type Colour = keyof typeof COLOURS;

export function print(text: string): void {
  console.log('%s', printable(text));
}

export function printNote(text: string): void {
  console.error('hookvouch: %s', printable(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** A line that starts with one coloured word. */
export function printMarked(colour: Colour, mark: string, text: string): void {
  const isColoured = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  console.log(
    '%s %s',
    isColoured ? `\x1b[${COLOURS[colour]}m${mark}\x1b[0m` : mark,
    printable(text),
  );
}

const WIDTH = 88;

export function wrap(text: string, indent: number): string[] {
  const line = new RegExp(`\\S.{0,${WIDTH - indent - 1}}(?= |$)|\\S+`, 'g');
  return [...printable(text).matchAll(line)].map(([piece]) => ' '.repeat(indent) + piece);
}

export function printWrapped(text: string, indent: number): void {
  for (const line of wrap(text, indent)) print(line);
}
