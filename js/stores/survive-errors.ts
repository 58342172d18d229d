import { ignore } from '../deadline';

export interface Emitter {
  on?(event: 'error', listener: () => void): unknown;
  listenerCount?(event: 'error'): number;
}

/**
 * `redis` and `pg` emit 'error' when their server restarts, which ends a process that is not
 * listening. The same fault reaches `onOutcome` through the command that fails.
 */
export function surviveErrors(client: Emitter): void {
  if (client.listenerCount?.('error') === 0) client.on?.('error', ignore);
}
