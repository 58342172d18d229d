// What became of a request, before it is turned into a reply and a report.
import type * as Api from '../api';
import type { Delivery } from '../delivery';
import type { Failure } from '../engine/types';

/** A request whose signature has passed. */
export interface Verified {
  delivery: Delivery;
  installationId: string | undefined;
}

export interface Result {
  /** Left out with a `failure`, whose status then says whether it is refused or failed. */
  outcome?: Api.Outcome;
  failure?: Failure;
  /** What the user's code or the store threw. */
  error?: unknown;
  verified?: Verified;
  challenge?: string;
}
