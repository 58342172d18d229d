// What `defineScheme` takes. Each file in senders/ has this shape too.
import type { SchemeName } from './senders';

declare const checked: unique symbol;

/** What `defineScheme` gives. */
export interface CustomScheme {
  readonly name: string;
  readonly [checked]: true;
}

export type Scheme = SchemeName | CustomScheme;

/** For the last two, a secret is the sender's public key, and `sign` takes the private one. */
export type Algorithm =
  'hmac-sha256' | 'hmac-sha1' | 'hmac-sha512' | 'ed25519' | 'ecdsa-p256-sha256';

/** How bytes are written as text. `base64url` has no padding. */
export type SignatureEncoding = 'hex' | 'base64' | 'base64url';

/**
 * A field of the JSON body (`'data.id'` reaches into an object, `'items.0'` into an array), several
 * fields joined by `.`, of which only the first must be there, or a header under up to 4 names.
 */
export type ValueSource =
  | (({ field: string } | { fields: readonly string[] }) & {
      /** Read in place of the first field, if an event lacks that. */
      fallbackField?: string;
      /** Joined on as well, but only for an event that has any of them. */
      extraFields?: readonly string[];
    })
  | { headers: readonly string[] };

/** One part of a request: a field of its JSON or its form, a form field only, a header or a query parameter. */
export type RequestPart =
  { field: string } | { form: string } | { header: string } | { query: string };

/** Holds if that part is there and, with `equals`, has this value. */
export type Condition = RequestPart & { equals?: string | number | boolean };

export type FieldCondition = Extract<Condition, { field: string }>;

/** A fixed value, a part of the request, or the HMAC of one under the signing key. */
export type ReplyValue =
  | { value: string | number | boolean }
  | RequestPart
  | {
      hmacOf: RequestPart;
      encoding: SignatureEncoding;
      prefix?: string;
      /** Uses the HMAC of this text as the key. An unsigned handshake needs it. */
      keyLabel?: string;
    };

/** A request that tests the endpoint. A receiver answers it and runs no handler. */
export interface HandshakeDefinition {
  /** All must hold. */
  when: readonly Condition[];
  /** Default: any method. */
  method?: 'GET' | 'HEAD' | 'POST';
  /** It needs no signature. Its body, if that is read, may be 4 KiB. */
  unsigned?: boolean;
  /** The part that must equal the receiver's `verifyToken`. */
  token?: RequestPart;
  /** Default: the sender's success status, with no body. */
  reply?: {
    status?: number;
    headers?: Record<string, ReplyValue>;
    text?: ReplyValue;
    json?: Record<string, ReplyValue>;
  };
}

/** How a sender signs, names its events and expects to be answered. */
export interface SchemeDefinition {
  /** Up to 64 letters, digits, `-`, `_` and `.`. It is part of a receiver's deduplication keys. */
  name: string;
  /** Default: `'hmac-sha256'`. */
  algorithm?: Algorithm;
  signature: {
    /** The header, under up to 4 names. A signature in any of them counts. `sign` writes the first. */
    headers: readonly string[];
    /** What stands between the header's items: a space or one of `,;&:|`. Leave it out if there is only one. */
    separator?: string;
    /** What comes before each signature, such as `'v1='`. */
    prefix?: string;
    encoding: SignatureEncoding;
    /** The one of `headers` in which `sign` lists every signature. The first then holds only one. */
    listHeader?: string;
    /** `sign` writes each key's signature to the next of `headers`. */
    headerForEachKey?: boolean;
  };
  /** An item of the signature header, a header or a body field. Without one, nothing stops a replay. */
  timestamp?: ({ item: string } | { headers: readonly string[] } | { field: string }) & {
    unit: 's' | 'ms' | 'rfc3339';
  };
  /** The default for the option of that name. Default: 300. */
  toleranceSeconds?: number;
  /**
   * The signed text, made of `{body}`, `{timestamp}`, `{id}`, `{url}`, `{method}` and what lies
   * between them. In place of `{body}`, `{form}` is each name and value of a form, sorted.
   */
  signed: string;
  /** What the sender does to its `{url}`. */
  url?: {
    /** Characters whose percent-escapes it decodes before signing. */
    decode?: string;
    /** It signs the address with or without the port, and with `'` and spaces in the query escaped either way. */
    eitherPort?: boolean;
    /** With `{form}`: the query parameter that holds the hex SHA-256 of any other kind of body. */
    bodyHashParameter?: string;
  };
  /**
   * How a key is written: go by the sender's documentation, not by its look. `'text'`, the default,
   * uses it as it is. A public key needs `'base64'` or `'hex'`, and may then also be PEM.
   */
  key?: 'text' | 'base64' | 'hex' | 'text-or-base64';
  /** What may stand before an encoded key. Default: `['whsec_']`. */
  keyPrefixes?: readonly string[];
  /** Keys that start with this are used whole, as text, whatever `key` says. */
  textKeyPrefix?: string;

  /** Which forms it sends: only `payload=<JSON>`, or plain fields too. Default: `'never'`. */
  forms?: 'never' | 'payload' | 'fields';
  /** Where the events are, if one request brings several: `''` for a body that is an array. */
  batch?: { field: string };
  /** In a batch, the fields of `id`, `type` and `names` are those of each item. */
  id?:
    | ValueSource
    | {
        headers: readonly string[];
        /** A request may lack the header, and then always runs. Otherwise that is a 500. */
        optional: boolean;
      };
  type?: ValueSource;
  /**
   * Other names for an event in `on`, tried in order before its type. They are made of `{type}`,
   * `{TYPE}` (in capitals, with `_` for punctuation) and fields such as `{.action}`. With
   * `when`, an event has the name only if every condition holds.
   */
  names?: readonly (string | { when: readonly FieldCondition[]; name: string })[];
  /**
   * The account that an event belongs to. A `field` is signed, so it scopes the stored keys, and any
   * header must equal it. A header alone only tells `secrets` and handlers.
   */
  tenant?: { field?: string; headers?: readonly string[] };
  /** What makes a repeat. Default: `'id'`. A receiver needs this if there is no `id`. */
  duplicates?: 'id' | 'id-and-body' | 'body' | 'never';
  /** No two events share their bytes, and a retry keeps them. So equal bodies are a repeat too. */
  uniqueBodies?: boolean;
  /** The same for an event with no id that meets any of these. Other events that lack their id always run. */
  uniqueWhen?: readonly FieldCondition[];
  /** Any of these marks a signed test event, which runs no handler unless `samples` is set. */
  samples?: readonly FieldCondition[];
  handshakes?: readonly HandshakeDefinition[];

  reply?: {
    /** The status of a success. Default: 200. */
    status?: number;
    /** A success has no body, unless a handler gives one. */
    empty?: boolean;
    /** The content type of text that a handler gives. */
    textType?: string;
    /** Default: 401. */
    refusalStatus?: number;
    /** A refusal has no body. */
    emptyRefusal?: boolean;
  };
  /** The default for the option of that name. Default: 5 MiB. */
  maxBodyBytes?: number;
  /** How long it waits for an answer, if that is known. */
  waitSeconds?: number;
  /** `false` if it never retries. Default: it retries every failure. */
  retries?:
    | false
    | {
        /** It retries only for some accounts or settings, so a receiver does not count on it. */
        optional?: boolean;
        /** How many times it sends an event in all. */
        attempts?: number;
        /** From the first attempt to the last. Default: 3 days. */
        forSeconds?: number;
        /**
         * `false` unless it is known to sign each retry with a new time. A receiver then accepts a
         * time as old as `forSeconds` and a quarter more. Left out, the window is not widened.
         */
        signedAnew?: boolean;
        /** Answers after which it gives up. A receiver sends 503 in their place, except to refuse. */
        notAfter?: readonly number[];
        /** It retries only these types. */
        onlyTypes?: readonly string[];
      };
  /** How the test sender renews a key. By default keys can overlap if a request has room for two signatures. */
  renewal?: {
    canOverlap?: boolean;
    overlapDays?: number;
    /** Answers that, during an overlap, make it resend at once with the other key. */
    resendsAfter?: readonly number[];
  };
  /** What `sign` and the command add, to look like the sender. A verifier reads none of it. */
  imitate?: {
    /** Each is text with any of `{id}`, `{type}` and `{.field}`. Of several, the first that can be filled in is used. */
    headers?: Record<string, string | readonly string[]>;
    /** The type and the body of the command's test event. Its id, type and time are filled in. */
    sample?: { type?: string; body?: object };
  };
  /** Notes for people. Nothing reads them. */
  about?: object;
}

/** A sender whose requests your own `verify` checks. Only a receiver takes it. */
export interface ExternalSchemeDefinition extends Omit<
  SchemeDefinition,
  | 'algorithm'
  | 'signature'
  | 'timestamp'
  | 'toleranceSeconds'
  | 'signed'
  | 'url'
  | 'key'
  | 'keyPrefixes'
  | 'textKeyPrefix'
  | 'renewal'
  | 'imitate'
> {
  signature: 'external';
}
