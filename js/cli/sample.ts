import type { Scheme } from '../schemes';

export interface Sample {
  id: string;
  type: string;
  event: Record<string, unknown>;
}

/** An event that a receiver has no reason to act on, with the sender's test marks if it has any. */
export function sampleEvent(scheme: Scheme, installationId?: string): Sample {
  const id = `test_${crypto.randomUUID()}`;
  const { samples, installation } = scheme.habits;
  const type = samples ? 'WEBHOOK_TEST' : 'hookvouch.test';
  const event: Sample['event'] = {};
  if (scheme.type?.field) setField(event, scheme.type.field, type);
  if (scheme.id?.field) setField(event, scheme.id.field, id);
  if (installation && installationId) setField(event, installation.field, installationId);
  setField(event, 'data.id', id);
  event.livemode = false;
  if (samples) {
    event.timestamp = new Date().toISOString();
    event.app = { id: 'test_app', slug: 'hookvouch' };
    event.meta = { schemaVersion: '2026-05', test: true };
  }
  return { id, type, event };
}

function setField(object: Sample['event'], path: string, value: string): void {
  const names = path.split('.');
  const last = names.pop()!;
  let parent = object;
  for (const name of names) {
    if (!Object.hasOwn(parent, name) || typeof parent[name] !== 'object') parent[name] = {};
    parent = parent[name] as Sample['event'];
  }
  parent[last] = value;
}
