import type { UtiliaEvent } from '../api';

export function isUtiliaSample(event: unknown): boolean {
  const { livemode, meta, event: type } = (event ?? {}) as Partial<UtiliaEvent>;
  return livemode === false || meta?.test === true || type === 'WEBHOOK_TEST';
}
