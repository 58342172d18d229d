// The binding in src/binding, seen from JavaScript.
import type { Explanation, WebhookErrorCode } from '../api';

/** An expected failure. It is data, because an `Error` costs more to make than a verification. */
export interface Failure {
  code: WebhookErrorCode;
  message: string;
  skewMs?: number;
}

/** The signature, timestamp and signed id headers. Each is `''` if absent. */
export type SignedHeaders = [signature: string, timestamp: string, id: string];

/** Each secret's text (`''` if unset), followed by its `validUntil`. */
export type FlatSecrets = unknown[];

/** `signedAt * SECRET_SLOTS + secretIndex`, or why not. */
export type Verdict = number | Failure;
export const SECRET_SLOTS = 32;

export type Check = (
  body: Uint8Array,
  now: number,
  signature: string,
  timestamp: string,
  id?: string,
) => Verdict;

/** Gives header names and values, a line each. */
export type Sign = (
  body: Uint8Array,
  now: number,
  id: string,
  type: string,
  ...secrets: FlatSecrets
) => string | Failure;

type Input = [body: Uint8Array, ...SignedHeaders, now: number, toleranceSeconds: number];

export interface NativeScheme {
  /** JSON of `[SchemeData, signsIdHeader, fingerprint]`. */
  facts: string;
  verify(...input: [...Input, ...FlatSecrets]): Verdict;
  prepare(toleranceSeconds: number, ...secrets: FlatSecrets): Check | Failure;
  precheck(
    ...input: SignedHeaders | [...SignedHeaders, now: number, toleranceSeconds: number]
  ): Failure | undefined;
  sign: Sign;
  /** These two make the forgeries with which `hookvouch check` tests a receiver. */
  signBodyOnly: Sign;
  signUnchecked: Sign;
  /** After the tolerance come each built-in scheme's `SignedHeaders`, then the secrets. */
  explain(...input: [...Input, ...unknown[]]): Explanation;
  /** The text to give `JSON.parse`, or `null` if that is the body as it is. */
  exactJson(body: Uint8Array): Uint8Array | null;
  /** The JSON text of that field of the body; `'null'` if it has none. */
  idField(body: Uint8Array): string;
  typeField(body: Uint8Array): string;
  /** The JSON at each NUL-separated path, a line each, or `null` if the body is not an event. */
  fields(body: Uint8Array, paths: string): string | null;
  /** The scope (16 characters), the key (32) and any fingerprint (32), end to end. */
  storeKeys(
    namespace: string,
    installationId: string,
    id: string,
    ...delivery: [] | [signedAt: number, body: Uint8Array]
  ): string;
}

export interface Source {
  field: string | null;
  headers: string[];
}

/** The parts of Rust's `Scheme` that JavaScript reads. */
export interface SchemeData {
  name: string;
  signature: {
    headers: string[];
    separator: string | null;
  };
  timestamp: { headers: string[] } | null;
  id: Source | null;
  type: Source | null;
  habits: {
    refusalStatus: number;
    maxBodyBytes: number;
    samples: boolean;
    installation: { header: string; field: string } | null;
    challenge: { type: string; field: string } | null;
    listHeader: string | null;
  };
}

export type Fingerprint = 'body' | 'timestamp-and-body' | null;

export const LEDGER_STATES = ['free', 'busy', 'duplicate'] as const;

/** The memory store's entries. With no fingerprint, that argument is `''`. */
export interface Ledger {
  /** The place in `LEDGER_STATES` of the state that the keys were in. If free, they are now claimed. */
  claim(key: string, fingerprint: string, now: number): 0 | 1 | 2;
  complete(key: string, fingerprint: string, expiresAt: number): void;
  release(key: string, fingerprint: string): void;
  forget(key: string, fingerprint: ''): void;
}

export interface Binding {
  ledger(capacity: number): Ledger;
  version(): string;
  presetNames(): string[];
  preset(name: string): NativeScheme | null;
  /** The scheme, or what is wrong with the definition. */
  define(json: string): NativeScheme | string;
  /** A header's value, trimmed, and once however often a proxy repeated it. */
  headerValue(joined: string): string | null;
  isWritableHeader(text: string): boolean;
  parseTime(iso8601: string): number | null;
}
