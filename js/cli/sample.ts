// Events that a receiver has no reason to act on, with the sender's test marks if it has any.
import type { SchemeDefinition } from '../definition';
import { readField, setField, type Fields } from '../fields';
import { pathsOf, sendsForms, toForm, withTime } from '../testing/body';
import { Misuse } from './command';

export interface Sample {
  id: string;
  /** For the type header. */
  type: string | undefined;
  event: Fields;
}

export interface SampleOptions {
  id?: string | undefined;
  type?: string | undefined;
  tenant?: string | undefined;
}

export function sampleEvent(definition: SchemeDefinition, options: SampleOptions = {}): Sample {
  const { type: givenType, body } = definition.imitate?.sample ?? {};
  const { id = `test_${crypto.randomUUID()}`, tenant } = options;
  // With `test_id`, no two samples have the same bytes.
  const event: Fields = { livemode: false, ...structuredClone(body), test_id: id };
  if (!sendsForms(definition)) event.data ??= { id };
  const typePaths = pathsOf(definition.type);
  for (const { field, equals } of definition.samples ?? []) setField(event, field, equals);
  const [idPath] = pathsOf(definition.id);
  if (idPath !== undefined) setField(event, idPath, id);

  const chosenType = options.type ?? givenType;
  const type = chosenType ?? 'hookvouch.test';
  const pieces = type.split('.');
  for (const [index, path] of typePaths.entries()) {
    const piece = index < typePaths.length - 1 ? pieces[index] : pieces.slice(index).join('.');
    if (chosenType !== undefined || readField(event, path) === undefined)
      setField(event, path, piece || 'test');
  }

  if (tenant) {
    const field = definition.tenant?.field;
    if (field === undefined)
      throw new Misuse(`${definition.name} names no account in its body, so leave out --tenant.`);
    setField(event, field, tenant);
  }
  return { id, type: typePaths.length === 0 ? type : undefined, event };
}

/** What a request holds: the one event, or the batch. */
export function toPayload(definition: SchemeDefinition, events: Fields[], now: number): object {
  const field = definition.batch?.field;
  if (field === '') return events;
  if (field === undefined) return withTime(definition, events[0]!, now);
  const batch: Fields = {};
  setField(batch, field, events);
  return withTime(definition, batch, now);
}

export function writePayload(definition: SchemeDefinition, payload: object): string {
  return sendsForms(definition) ? toForm(payload as Fields) : JSON.stringify(payload);
}
