import utilia from '../../senders/utilia.json';
import { readField } from '../fields';

/** Whether the event is a test from UTILIA's dashboard. It is signed, but must change nothing. */
export function isUtiliaSample(event: unknown): boolean {
  return utilia.samples.some(({ field, equals }) => readField(event, field) === equals);
}
