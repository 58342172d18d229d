import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { ignore } from '../deadline';
import type { Failure } from '../engine/types';
import { ABORTED, tooLarge, tooSlow } from '../receiver/failures';
import { joinChunks, refuseUnread, type Limits, type Reading } from './upload';

const LINGER_MS = 2000;

export function readStream(
  stream: Readable,
  headers: IncomingHttpHeaders,
  limits: Limits,
): Promise<Reading> {
  return new Promise((resolve) => {
    const chunks: Uint8Array[] = [];
    let length = 0;

    const finish = (reading: Reading): void => {
      clearTimeout(timer);
      stream.off('data', onData).off('end', onEnd).off('close', onClose);
      resolve(reading);
    };
    const refuse = (failure: Failure): void => {
      finish(failure);
      discardRest(stream);
    };
    const onData = (data: Buffer | string): void => {
      const chunk =
        typeof data === 'string' ? Buffer.from(data, stream.readableEncoding ?? 'utf8') : data;
      length += chunk.length;
      if (length > limits.maxBodyBytes) refuse(tooLarge(limits.maxBodyBytes));
      else chunks.push(chunk);
    };
    const onEnd = (): void => finish({ body: joinChunks(chunks), headers });
    const onClose = (): void => finish(ABORTED);
    const timer = setTimeout(() => refuse(tooSlow(limits.bodyTimeoutMs)), limits.bodyTimeoutMs);

    // 'close' follows an error, and an error that nobody hears ends the process.
    stream.on('error', ignore);
    const unread = stream.destroyed
      ? ABORTED
      : refuseUnread(headers['content-length'], headers['content-encoding'], limits);
    if (unread === undefined)
      stream.on('data', onData).on('end', onEnd).on('close', onClose).resume();
    else refuse(unread);
  });
}

/** Closing at once would reset the connection before the sender has read why it was refused. */
function discardRest(stream: Readable): void {
  const timer = setTimeout(() => stream.destroy(), LINGER_MS).unref();
  stream.once('end', () => clearTimeout(timer)).resume();
}
