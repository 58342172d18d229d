export { createTestSender } from './sender';
export type * from './types';
