import { Misuse } from './command';

const MAX_DEPTH = 1000;
const MAX_VALUES = 1_000_000;

export function decodeText(bytes: Uint8Array, subject: string): string {
  if (bytes.includes(0)) {
    throw new Misuse(
      `${subject} holds NUL bytes, so it is probably UTF-16, as PowerShell's > writes. Save it as UTF-8.`,
    );
  }
  return new TextDecoder().decode(bytes);
}

/** The parser's own message is not passed on, because it quotes the text. */
export function parseJson(text: string, subject: string): unknown {
  const excess = findExcess(text);
  if (excess !== undefined) {
    throw new Misuse(
      `${subject} ${excess}, which is too much to read as JSON. To verify a body like this, save its exact bytes in a file, and give that with --body.`,
    );
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new Misuse(
      `${subject} is not valid JSON. Check for a missing quote or bracket, a stray comma, or text around it.`,
    );
  }
}

/** A parsed value can take thirty times the memory of its text, and writing a deep one overflows the stack. */
function findExcess(text: string): string | undefined {
  let depth = 0;
  let values = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{' || character === ',') {
      if (character !== ',' && ++depth > MAX_DEPTH) return `is nested over ${MAX_DEPTH} deep`;
      if (++values > MAX_VALUES) return 'holds over a million values';
    }
  }
  return undefined;
}
