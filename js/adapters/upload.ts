// The line between the adapters and the receiver.
import type { Failure } from '../engine/answers';
import type { Hold } from './budget';
import type { Reply } from './types';

export interface Upload {
  headers: unknown;
  method?: string | undefined;
  /** With the query. */
  path?: string | undefined;
  /** The host's own object. */
  context?: unknown;
  /**
   * A body that is already here, or how to read one. The function is called at most once, after the
   * headers have passed. The adapter itself drops whatever is left unread, once it has the reply.
   */
  body: Reading | ((limits: Limits) => Promise<Reading>);
}

export type Reading = Body | { failure: Failure; error?: unknown };

export interface Body {
  bytes: Uint8Array;
  /** Somebody else holds the bytes, and may change them as soon as the receiver waits. */
  isBorrowed: boolean;
  /**
   * Asked only when the signature does not match. If the host may have changed what was signed, this
   * gives the failure to answer instead, because a sender does not retry a refusal.
   */
  doubt?(signsUrl: boolean): Failure | undefined;
}

export interface Limits {
  maxBodyBytes: number;
  bodyTimeoutMs: number;
  hold: Hold;
}

/** Calls `describe` at once, and never rejects. */
export type Receive = (describe: () => Upload) => Promise<Reply>;
