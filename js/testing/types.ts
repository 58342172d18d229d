import type { Scheme } from '../definition';
import type { Receiver } from '../receiver/types';

export interface TestSenderOptions {
  scheme: Scheme;
  /** The key to sign with: the private one, for a sender that uses a key pair. */
  secret: string | undefined;
  /** A URL to send to, or a receiver to call with no network. */
  to: string | URL | Pick<Receiver, 'handle'>;
  /** For a sender that signs its URL: the address as it was registered. Default: `to`. */
  url?: string | URL | undefined;
  /** For a sender whose handshake brings a token that you chose. */
  verifyToken?: string | undefined;
  /** The sender's clock. Give a receiver the same `now`. Default: `Date.now`. */
  now?: (() => Date | number) | undefined;
  /** How long to wait for an answer. Default: as long as the sender does, or else 10,000. */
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
  replyHeaders: Record<string, string>;
  /** Set if the answer came too late, or lacks the form that the sender expects. */
  problem?: string;
}

/** A request with which the sender tests an endpoint, and its answer. */
export interface TestHandshake extends TestAttempt {
  /** Whether the sender would be satisfied. */
  accepted: boolean;
}

export interface TestDelivery {
  /** The id header, for a sender that has one. It stays the same over retries. */
  readonly id: string;
  /** `pending`: the sender will retry. `lost`: it has given up. */
  readonly state: 'delivered' | 'pending' | 'lost';
  /** The status of the last attempt. */
  readonly status: number | undefined;
  readonly attempts: readonly TestAttempt[];
}

/** No renewal, just renewed, the receiver has moved over, and the overlap has ended. */
export type KeyState = 'steady' | 'renewed' | 'moved' | 'ended';

export interface TestSender {
  /**
   * Makes the first attempt. Text and bytes are sent as they are. An object is written as JSON,
   * with the time filled in if the sender keeps it in the body. `URLSearchParams` is a form.
   */
  send: (
    body: string | object,
    options?: { id?: string | undefined; type?: string | undefined },
  ) => Promise<TestDelivery>;
  /** Makes one more attempt, signed anew, for each pending delivery, and gives those deliveries. */
  retry: () => Promise<TestDelivery[]>;
  /** Sends a delivery again whatever its state, as a dashboard's button does. */
  resend: (delivery: TestDelivery) => Promise<TestDelivery>;
  /** Tests the endpoint in each way that the sender does. Most senders have none. */
  handshake: () => Promise<TestHandshake[]>;
  /** Starts a renewal. `overlapDays` defaults to the sender's usual overlap, or else 0. */
  renewKey: (secret: string, options?: { overlapDays?: number | undefined }) => void;
  /** Tells the sender that your server uses the new key. */
  moveToNewKey: () => void;
  /** Ends the overlap now. */
  retirePreviousKey: () => void;
  readonly keyState: KeyState;
  /** Everything sent so far, oldest first. */
  readonly deliveries: readonly TestDelivery[];
}
