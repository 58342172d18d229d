import type * as Api from './api';
import type { Failure } from './engine/types';
import type { Scheme } from './schemes';

const REFUSAL = 'refusal';

// UTILIA never retries a 401, so our own faults must be 5xx.
const STATUS: Partial<Record<Api.WebhookErrorCode, number | typeof REFUSAL>> = {
  WEBHOOK_SIGNATURE_MISSING: REFUSAL,
  WEBHOOK_HEADERS_INVALID: REFUSAL,
  WEBHOOK_TIMESTAMP_MISSING: REFUSAL,
  WEBHOOK_BODY_MISSING: 500,
  WEBHOOK_BODY_NOT_RAW: 500,
  WEBHOOK_SECRET_MISSING: 500,
  WEBHOOK_SECRET_INVALID: 500,
  WEBHOOK_SECRET_EXPIRED: 500,
  WEBHOOK_TIMESTAMP_INVALID: REFUSAL,
  WEBHOOK_TIMESTAMP_EXPIRED: REFUSAL,
  WEBHOOK_SIGNATURE_INVALID: REFUSAL,
  WEBHOOK_BODY_INVALID: 500,
  WEBHOOK_BODY_TOO_LARGE: 413,
  WEBHOOK_BODY_INCOMPLETE: 408,
  WEBHOOK_ENCODING_UNSUPPORTED: 415,
  WEBHOOK_INSTALLATION_MISSING: REFUSAL,
  WEBHOOK_INSTALLATION_UNKNOWN: 503,
  WEBHOOK_INSTALLATION_MISMATCH: REFUSAL,
  WEBHOOK_SECRET_UNAVAILABLE: 503,
  WEBHOOK_STORE_UNAVAILABLE: 503,
  WEBHOOK_COMMIT_FAILED: 500,
  WEBHOOK_HANDLER_FAILED: 500,
  WEBHOOK_HANDLER_TIMEOUT: 500,
  WEBHOOK_SETUP_INVALID: 500,
};

export function statusOf(code: Api.WebhookErrorCode, scheme: Scheme): number {
  const status = STATUS[code] ?? 500;
  return status === REFUSAL ? scheme.habits.refusalStatus : status;
}

export class WebhookError extends Error implements Api.WebhookError {
  declare readonly name: 'WebhookError';
  declare readonly code: Api.WebhookErrorCode;
  declare readonly errorCode: Api.WebhookErrorCode;
  declare readonly status: number;
  declare readonly skewMs?: number;

  constructor({ code, message, skewMs }: Failure, status: number) {
    super(message);
    this.code = code;
    this.errorCode = code;
    this.status = status;
    if (skewMs !== undefined) this.skewMs = skewMs;
  }
}

Object.defineProperty(WebhookError.prototype, 'name', {
  value: 'WebhookError',
  writable: true,
  configurable: true,
});

export function toError(failure: Failure, scheme: Scheme): WebhookError {
  const status = statusOf(failure.code, scheme);
  if (status >= 500) return new WebhookError(failure, status);
  // Any stranger can cause a refusal, and its stack, which explains nothing, costs more than the
  // check did. `Reflect.set` does not throw where `Error` is frozen.
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return new WebhookError(failure, status);
  } finally {
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}
