export type * from './error-types';
export type * from './receiver/types';
export type * from './definition';
export type * from './stores/store';
export type * from './testing/types';
export type * from './utilia/types';
export type * from './types';
export type * from './senders';
