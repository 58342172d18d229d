import { Misuse } from './command';

export function decodeText(bytes: Uint8Array, subject: string): string {
  if (bytes.includes(0)) {
    throw new Misuse(
      `${subject} holds NUL bytes, so it is probably UTF-16, as PowerShell's > writes. Save it as UTF-8.`,
    );
  }
  return new TextDecoder().decode(bytes);
}

/** `JSON.parse` reads any depth, but `JSON.stringify` runs out of stack. */
export function rewriteJson(write: () => object): Buffer {
  try {
    return Buffer.from(JSON.stringify(write()));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Misuse(
      'The body is nested too deeply to be written as JSON again. To verify it, save its exact bytes in a file, and give that with --body.',
    );
  }
}

/** The parser's own message is not passed on, because it quotes the text. */
export function parseJson(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Misuse(`${subject} is not valid JSON. Check for a missing quote, bracket or comma.`);
  }
}
