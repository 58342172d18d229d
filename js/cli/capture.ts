// Reads a saved request as people save them: raw HTTP, `Name: value` lines, or JSON.
import { isObject } from '../fields';
import { queryOf } from '../testing/address';
import { Misuse } from './command';
import { decodeText, parseJson } from './text';

export interface Capture {
  headers: Map<string, string[]>;
  /** `undefined` if only headers were saved. An object if the body was saved as parsed JSON. */
  body: Buffer | object | undefined;
  method?: string | undefined;
  /** With its `?`, or empty. */
  query?: string | undefined;
}

const SUBJECT = 'The saved request';
const MAX_HEAD_BYTES = 1 << 20;
// After any mark of `curl -v` or a `-H '`, a name as HTTP allows it.
const HEADER_LINE = /^(?:[<>] |(?:-H|--header) (['"]))?([\w!#$%&*+.^`|~-]+)[ \t]*:(.*)$/s;
const REQUEST_LINE = /^(?:> )?([A-Z]+) (\S+)/;

export function readCapture(bytes: Buffer, signatureHeaders: string[] = []): Capture {
  // One character a byte, so that positions in the text are positions in the file.
  const text = bytes.toString('latin1');
  const start = /^(?:\xef\xbb\xbf)?[ \t\r\n]*/.exec(text)![0].length;
  const capture = /[[{]/.test(text[start] ?? '')
    ? fromJson(parseJson(decodeText(bytes, SUBJECT), SUBJECT), signatureHeaders)
    : fromHttp(text.slice(start));
  if (capture.headers.size > 0) return capture;
  throw new Misuse(
    `${SUBJECT} has no headers. Save them as a raw HTTP request, as "Name: value" lines or as a JSON object, with nothing before them.`,
  );
}

function add(headers: Capture['headers'], name: unknown, value: unknown): void {
  const texts = [value]
    .flat()
    .filter((item) => typeof item === 'string' || typeof item === 'number');
  if (typeof name !== 'string' || texts.length === 0) return;
  const key = name.trim().toLowerCase();
  if (!headers.has(key)) headers.set(key, []);
  for (const text of texts) headers.get(key)!.push(String(text).trim());
}

function fromJson(json: unknown, signatureHeaders: string[]): Capture {
  const saved = json as Record<string, unknown>;
  const isWholeRequest = isObject(saved.headers);
  const source = (isWholeRequest ? saved.headers : saved) as object;
  const headers: Capture['headers'] = new Map();
  for (const entry of Array.isArray(source) ? source : Object.entries(source)) {
    if (Array.isArray(entry)) add(headers, entry[0], entry[1]);
    else add(headers, entry?.name, entry?.value);
  }
  if (!isWholeRequest) {
    // A saved body is a JSON object too, but its fields are not named like headers.
    const isHeader = (name: string): boolean =>
      name.includes('-') || signatureHeaders.includes(name);
    return { headers: [...headers.keys()].some(isHeader) ? headers : new Map(), body: undefined };
  }
  const request = {
    headers,
    method: firstText(saved.method, saved.httpMethod),
    query: saved.rawQueryString
      ? `?${firstText(saved.rawQueryString) ?? ''}`
      : queryOf(firstText(saved.url, saved.path) ?? ''),
  };
  // The second is where a HAR entry's request has it.
  const body = saved.body ?? (saved.postData as { text?: unknown } | undefined)?.text;
  if (typeof body !== 'string') return { ...request, body: isObject(body) ? body : undefined };
  return {
    ...request,
    body: Buffer.from(body, saved.isBase64Encoded === true ? 'base64' : 'utf8'),
  };
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value) => typeof value === 'string');
}

function fromHttp(text: string): Capture {
  const gap = findGap(text);
  const head = text.slice(0, gap?.index);
  if (head.length > MAX_HEAD_BYTES) throw new Misuse(`${SUBJECT} has more than 1 MiB of headers.`);
  const headers = fromLines(decodeText(Buffer.from(head, 'latin1'), SUBJECT).split(/\r\n?|\n/));
  const rest = gap === undefined ? '' : text.slice(gap.index + gap[1]!.length);
  const [, method, target = ''] = REQUEST_LINE.exec(head) ?? [];
  const request = { headers, method, query: queryOf(target) };
  if (rest.trim() !== '')
    return { ...request, body: Buffer.from(unframe(rest, headers), 'latin1') };
  const wasEmpty = method === 'GET' || headers.get('content-length')?.[0] === '0';
  return { ...request, body: wasEmpty ? Buffer.alloc(0) : undefined };
}

/** The first blank line that no header follows: pasting often doubles the line ends. */
function findGap(text: string): RegExpExecArray | undefined {
  for (const gap of text.matchAll(/(\r?\n[ \t]*\r?\n|\r\r)\s*([\w-]+[ \t]*:)?/g)) {
    if (gap[2] === undefined) return gap;
  }
  return undefined;
}

function fromLines(lines: string[]): Capture['headers'] {
  const headers: Capture['headers'] = new Map();
  for (const [index, line] of lines.entries()) {
    const [, quote, name, rest = ''] = HEADER_LINE.exec(line.trim()) ?? [];
    const value = quote === undefined ? rest : rest.slice(0, rest.lastIndexOf(quote));
    // A browser's network panel copies each value onto the line after its name.
    const next = lines[index + 1]?.trim() ?? '';
    add(headers, name, value.trim() === '' && !HEADER_LINE.test(next) ? next : value);
  }
  return headers;
}

function unframe(rest: string, headers: Capture['headers']): string {
  if (headers.get('transfer-encoding')?.some((value) => /chunked/i.test(value)))
    return joinChunks(rest) ?? rest;
  // An editor adds a final newline, and the length shows that it was not sent.
  const length = Number(headers.get('content-length')?.[0]);
  return length > 0 && rest.slice(length).trim() === '' ? rest.slice(0, length) : rest;
}

/** `undefined` if the text is not in chunks: many tools join them but keep the header. */
function joinChunks(text: string): string | undefined {
  const sizeLine = /(?:\r?\n)?([\da-f]{1,8})(?:;[^\n]*)?\r?(?:\n|$)/iy;
  let body = '';
  for (let match = sizeLine.exec(text); match !== null; match = sizeLine.exec(text)) {
    const size = Number.parseInt(match[1]!, 16);
    if (size === 0) return body;
    body += text.slice(sizeLine.lastIndex, (sizeLine.lastIndex += size));
  }
  return undefined;
}
