import type { KnownUtiliaEventName } from './event-names';
import type { UtiliaPayloads } from './payloads';

export type { KnownUtiliaEventName };

/** Known names autocomplete; any other still passes. */
export type UtiliaEventName = KnownUtiliaEventName | (string & {});

/** The envelope of every UTILIA OS event. */
export interface UtiliaEvent<
  Data = Record<string, unknown>,
  Name extends string = UtiliaEventName,
> {
  event: Name;
  /** When the event happened, in ISO 8601. The clock check uses the signed header, not this. */
  timestamp: string;
  app: { id: string; slug: string };
  data: Data;
  meta?: { schemaVersion?: string; test?: boolean };
  /** Only on dashboard samples, where it is `false`. */
  livemode?: boolean;
  /** Only for an app installed from the catalogue. */
  installation?: { id: string; organizationId: string; organizationName?: string | null };
}

/** The event of that name. Its `data` is typed if UTILIA has published its fields. */
export type UtiliaEventOf<Name extends UtiliaEventName> = Name extends keyof UtiliaPayloads
  ? UtiliaEvent<UtiliaPayloads[Name], Name>
  : UtiliaEvent<Record<string, unknown>, Name>;

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

/** Any event, of a known name or a new one. Comparing `event.event` with a name narrows `data`. */
export type AnyUtiliaEvent =
  | UtiliaEventOf<keyof UtiliaPayloads>
  | UtiliaEvent<Record<string, unknown>, Exclude<KnownUtiliaEventName, keyof UtiliaPayloads>>
  // TypeScript cannot say "any other name", so this member survives every comparison. Its `data`
  // must fit every payload, or it would turn each narrowed field back into `unknown`.
  | UtiliaEvent<AllOf<UtiliaPayloads[keyof UtiliaPayloads]>, string>;
