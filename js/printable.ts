/** Escapes what could start a new log line, move a terminal's cursor or reorder the text. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

const MAX_QUOTED_LENGTH = 200;

/** Outside text, in quotes and of bounded length, for one line of a log. */
export function quoted(text: string): string {
  return printable(
    JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text),
  );
}
