import type { SignedRequest } from '../api';

/** One line for a POSIX shell that sends these exact bytes. */
export function curlLine(url: URL, { body, headers }: SignedRequest): string {
  const options = Object.entries(headers).map(
    ([name, value]) => `-H ${quote(`${name}: ${value}`)}`,
  );
  return `printf '${printfFormat(body)}' | curl --globoff ${options.join(' ')} --data-binary @- ${quote(url.href)}`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Octal escapes for whatever the shell, printf or the terminal would read as more than a byte. */
function printfFormat(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(/[^ -~]|['\\%]|^-/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
}
