export type WebhookErrorCode =
  | 'WEBHOOK_SIGNATURE_MISSING'
  | 'WEBHOOK_HEADERS_INVALID'
  | 'WEBHOOK_TIMESTAMP_MISSING'
  | 'WEBHOOK_BODY_MISSING'
  | 'WEBHOOK_BODY_NOT_RAW'
  | 'WEBHOOK_SECRET_MISSING'
  | 'WEBHOOK_SECRET_INVALID'
  | 'WEBHOOK_SECRET_EXPIRED'
  | 'WEBHOOK_TIMESTAMP_INVALID'
  | 'WEBHOOK_TIMESTAMP_EXPIRED'
  | 'WEBHOOK_SIGNATURE_INVALID'
  | 'WEBHOOK_BODY_INVALID'
  | 'WEBHOOK_URL_MISSING'
  // Only a receiver gives the rest.
  | 'WEBHOOK_BODY_TOO_LARGE'
  | 'WEBHOOK_BODY_INCOMPLETE'
  | 'WEBHOOK_ENCODING_UNSUPPORTED'
  | 'WEBHOOK_INSTALLATION_MISSING'
  | 'WEBHOOK_INSTALLATION_UNKNOWN'
  | 'WEBHOOK_INSTALLATION_MISMATCH'
  | 'WEBHOOK_TENANT_MISSING'
  | 'WEBHOOK_ID_MISSING'
  | 'WEBHOOK_TYPE_MISSING'
  | 'WEBHOOK_HANDSHAKE_REFUSED'
  | 'WEBHOOK_OVERLOADED'
  | 'WEBHOOK_CLOSING'
  | 'WEBHOOK_QUEUE_UNAVAILABLE'
  | 'WEBHOOK_JOB_INVALID'
  | 'WEBHOOK_REPLY_LATE'
  | 'WEBHOOK_SECRET_UNAVAILABLE'
  | 'WEBHOOK_STORE_UNAVAILABLE'
  | 'WEBHOOK_COMMIT_FAILED'
  | 'WEBHOOK_HANDLER_FAILED'
  | 'WEBHOOK_HANDLER_TIMEOUT'
  | 'WEBHOOK_SETUP_INVALID';

/** A delivery that did not pass. It never holds a key, a signature, a header's text or the body. */
export declare class WebhookError extends Error {
  private constructor();
  readonly name: 'WebhookError';
  readonly code: WebhookErrorCode;
  /** `code`, under the name that UTILIA documents. */
  readonly errorCode: WebhookErrorCode;
  /** The HTTP status to answer: 4xx for a bad request, 5xx for a fault on your side. */
  readonly status: number;
  /** With `WEBHOOK_TIMESTAMP_EXPIRED`: your clock minus the signed time. */
  readonly skewMs?: number;
}
