export type { KnownUtiliaEventName } from './event-names';
export type { UtiliaPayloads } from './payloads';
export { isUtiliaSample } from './sample';
export type { AnyUtiliaEvent, UtiliaEvent, UtiliaEventName, UtiliaEventOf } from './types';
