// A receiver's questions to the core, and its typed answers.
import { toError } from '../errors';
import type { HeaderReader } from '../headers';
import type { Scheme } from '../schemes';
import { flattenSecrets, requireSecrets } from '../secrets';
import { addEvent } from './admission';
import type { Admission, Failure, Route, Screening } from './answers';
import { fromJson, type HeadParts, type KeysOfId } from './binding';

/** All that the core reads of a request but its body. */
export interface Head {
  now: number;
  parts: HeadParts;
}

export interface GateOptions {
  namespace: string;
  toleranceSeconds: number;
  /** Whether samples reach handlers. */
  samples: boolean;
  /** The names in `on`. A `Route` that is a number is a place in this. */
  handlers: string[];
  /** There is an `otherwise`, or a queue and no handler at all. */
  takesAll: boolean;
  /** `'none'` is for a worker, which only routes. */
  secrets: 'fixed' | 'function' | 'none';
  tenant: 'unset' | 'null' | 'function';
  queues: boolean;
  /** The address as it was registered. */
  url?: string | undefined;
  verifyToken?: string | undefined;
}

export interface Gate {
  /** Copies the few values that the core reads. `path` includes the query. */
  head(headers: HeaderReader, now: number, method?: string, path?: string): Head;
  /** Needed only before reading a stream or calling the user's functions: `admit` repeats its checks. */
  screen(head: Head): Screening;
  /** `tenant` and `secrets` are what the user's functions gave. */
  admit(head: Head, body: Uint8Array, tenant?: string, secrets?: unknown): Admission;
  /** For a worker: where an event goes that was admitted earlier. Throws if it has no name. */
  route(body: Uint8Array, type: string | undefined): Route;
  /** Every key that `forget` must clear. Throws if they cannot be found from an id. */
  keysOf(id: string, tenant?: string, signedTenant?: string): KeysOfId;
}

/** Throws for a set-up that could lose events, or for fixed secrets that cannot be used. */
export function openGate(scheme: Scheme, options: GateOptions, fixedSecrets?: unknown): Gate {
  const json = JSON.stringify(options, (_, value: unknown) =>
    typeof value === 'string' ? value.toWellFormed() : value,
  );
  const gate = scheme.calls.gate(json, ...requireSecrets(fixedSecrets));
  if (typeof gate === 'string') throw asError(fromJson(gate));
  return {
    head(headers, now, method = '', path = '') {
      const parts = headers.read(scheme, scheme.headers.length);
      if (scheme.readsTarget) parts.push(path, method);
      return { now, parts };
    },
    screen({ now, parts }) {
      const answer = gate.screen(now, ...parts);
      return answer === undefined ? { kind: 'read' } : fromJson(answer);
    },
    admit({ now, parts }, body, tenant, secrets) {
      let rest: unknown[] = parts;
      if (tenant !== undefined || secrets !== undefined) {
        const flat = secrets === undefined ? [] : flattenSecrets(secrets);
        if (!Array.isArray(flat)) return { kind: 'failure', failure: flat };
        rest = [...parts, tenant ?? '', ...flat];
      }
      // Passing a few values one by one is faster than spreading. One too many reads as empty.
      const answer =
        rest.length <= 5
          ? gate.admit.call(addEvent, body, now, rest[0], rest[1], rest[2], rest[3], rest[4])
          : gate.admit.call(addEvent, body, now, ...rest);
      return typeof answer === 'string' ? fromJson(answer) : answer;
    },
    route: (body, type) => unlessFailed(fromJson(gate.route(body, type))),
    keysOf: (id, tenant = '', signedTenant = '') =>
      unlessFailed(fromJson(gate.keysOf(id, tenant, signedTenant))),
  };
}

function unlessFailed<T extends Route | KeysOfId>(answer: T | Failure): T {
  if (typeof answer === 'object' && 'code' in answer) throw asError(answer);
  return answer;
}

function asError(failure: Failure): Error {
  return failure.code === 'WEBHOOK_SETUP_INVALID'
    ? new TypeError(failure.message)
    : toError(failure);
}
