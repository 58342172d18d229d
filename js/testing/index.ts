export { createTestSender } from './sender';
export type {
  KeyState,
  TestAttempt,
  TestDelivery,
  TestHandshake,
  TestSender,
  TestSenderOptions,
} from './types';
