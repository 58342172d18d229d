import type { Outgoing } from '../testing/transport';

/** One line for a POSIX shell that sends these exact bytes. */
export function curlLine(destination: URL, { method, query, body, headers }: Outgoing): string {
  const url = Object.assign(new URL(destination), { search: query });
  const options = Object.entries(headers).map(
    ([name, value]) => `-H ${quote(`${name}: ${value}`)}`,
  );
  if (method !== 'POST') options.unshift(`-X ${quote(method)}`);
  return `printf '${printfFormat(body)}' | curl --globoff ${options.join(' ')} --data-binary @- ${quote(url.href)}`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Octal escapes for whatever the shell, printf or the terminal would read as more than a byte. */
function printfFormat(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^ -~]|['\\%]|^-/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
}
