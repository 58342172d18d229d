import type { LambdaEvent, Receiver } from '../api';
import { HeaderReader } from '../headers';
import { refuseUnread, type Limits, type Reading, type Receive } from './upload';

export function lambdaHandler(receive: Receive): Receiver['lambda'] {
  return async (event) => {
    const { status, headers, body } = await receive((limits) => read(event, limits));
    return { statusCode: status, headers, body };
  };
}

function read(event: LambdaEvent, limits: Limits): Reading {
  if (event?.headers === undefined && event?.multiValueHeaders === undefined) {
    throw new TypeError(
      'receiver.lambda needs the whole event, from a proxy integration or a function URL.',
    );
  }
  const { body, isBase64Encoded, multiValueHeaders } = event;
  // In format 1.0, `headers` has only the last value of a repeated name.
  const headers = multiValueHeaders
    ? { ...event.headers, ...multiValueHeaders }
    : (event.headers ?? {});
  if (!isBase64Encoded || typeof body !== 'string') return { body, headers };
  const encoding = new HeaderReader(headers).readOne('content-encoding');
  return refuseUnread(null, encoding, limits) ?? { body: Buffer.from(body, 'base64'), headers };
}
