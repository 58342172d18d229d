import type { KnownUtiliaEventName } from './event-names';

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

/** Whether the event is a test from UTILIA's dashboard. It is signed, but must change nothing. */
export declare function isUtiliaSample(event: unknown): boolean;
