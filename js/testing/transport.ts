import type * as Api from '../api';

/** Never rejects: a request with no answer is an attempt too. */
export type Transport = (request: Api.SignedRequest) => Promise<Api.TestAttempt>;

export const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 64 << 10;

export function toTransport(to: Api.TestSenderOptions['to'], timeoutMs: number): Transport {
  const deliver =
    typeof to === 'object' && to !== null && 'handle' in to
      ? toReceiver(to)
      : toUrl(readUrl(to), timeoutMs);
  return async (request) => {
    try {
      return { headers: request.headers, ...(await deliver(request)) };
    } catch (error) {
      const { cause = error } = error as Error;
      return {
        headers: request.headers,
        status: undefined,
        reply: (cause as Error).message || String((cause as NodeJS.ErrnoException).code),
      };
    }
  };
}

export function isAccepted({ status }: Pick<Api.TestAttempt, 'status'>): boolean {
  return status !== undefined && status >= 200 && status < 300;
}

export function readUrl(to: unknown): URL {
  const url = URL.canParse(String(to)) ? new URL(String(to)) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new TypeError('The destination must be a URL that starts with http:// or https://.');
}

type Deliver = (request: Api.SignedRequest) => Promise<{ status: number; reply: string }>;

function toReceiver(receiver: Pick<Api.Receiver, 'handle'>): Deliver {
  return async (request) => {
    const { status, body } = await receiver.handle(request);
    return { status, reply: body };
  };
}

function toUrl(url: URL, timeoutMs: number): Deliver {
  return async ({ body, headers }) => {
    // Senders follow no redirect, and one could take a signed request to another host.
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers,
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    const chunks: Uint8Array[] = [];
    let length = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      if ((length += chunk.length) >= MAX_REPLY_BYTES) break;
    }
    return {
      status: response.status,
      reply: Buffer.concat(chunks).toString('utf8', 0, MAX_REPLY_BYTES),
    };
  };
}
