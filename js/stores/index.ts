export { memoryStore } from './memory';
export { postgresStore } from './postgres';
export { redisStore } from './redis';
export type * from './store';
export type * from './types';
