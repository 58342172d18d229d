import type { Receiver } from '../receiver/types';
import type { Scheme } from '../definition';

export interface TestSenderOptions {
  scheme: Scheme;
  /** The key to sign with. */
  secret: string | undefined;
  /** A URL to POST to, or a receiver to call with no network. */
  to: string | URL | Pick<Receiver, 'handle'>;
  /** The sender's clock. Give a receiver the same `now`. Default: `Date.now`. */
  now?: (() => Date | number) | undefined;
  /** How long to wait for a URL to answer. Default: 10,000. */
  timeoutMs?: number | undefined;
}

/** One request and its answer. */
export interface TestAttempt {
  /** The headers that were sent. */
  headers: Record<string, string>;
  /** `undefined` if there was no answer. */
  status: number | undefined;
  /** The answer's first 64 KiB, or why there was none. */
  reply: string;
}

export interface TestDelivery {
  /** The id header, for a sender that has one. It stays the same over retries. */
  readonly id: string;
  /** `pending`: the sender will retry. `lost`: it will not, as after a 401 to UTILIA. */
  readonly state: 'delivered' | 'pending' | 'lost';
  /** The status of the last attempt. */
  readonly status: number | undefined;
  readonly attempts: readonly TestAttempt[];
}

/** UTILIA's four states: no renewal, just renewed, the receiver has moved over, and ended. */
export type KeyState = 'steady' | 'renewed' | 'moved' | 'ended';

export interface TestSender {
  /** Makes the first attempt. An object is written as JSON. */
  send: (
    body: string | object,
    options?: { id?: string | undefined; type?: string | undefined },
  ) => Promise<TestDelivery>;
  /** Makes one more attempt, signed anew, for each pending delivery, and gives those deliveries. */
  retry: () => Promise<TestDelivery[]>;
  /** Sends a delivery again whatever its state, as a dashboard's button does. */
  resend: (delivery: TestDelivery) => Promise<TestDelivery>;
  /** Starts a renewal. `overlapDays` defaults to 7 for UTILIA and to 0 for the rest. */
  renewKey: (secret: string, options?: { overlapDays?: number | undefined }) => void;
  /** UTILIA's "my server uses the new key" button. */
  moveToNewKey: () => void;
  /** Ends the overlap now. */
  retirePreviousKey: () => void;
  readonly keyState: KeyState;
  /** Everything sent so far, oldest first. */
  readonly deliveries: readonly TestDelivery[];
}

/** A stand-in for the real sender, for your own tests. */
export declare function createTestSender(options: TestSenderOptions): TestSender;
