// A definition names a field by its path, such as `data.id`.
export type Fields = Record<string, unknown>;

export function readField(event: unknown, path: string): unknown {
  return path.split('.').reduce((value, name) => (value as Fields | undefined)?.[name], event);
}

export function setField(event: Fields, path: string, value: unknown): void {
  const names = path.split('.');
  const last = names.pop()!;
  let parent = event;
  for (const name of names) {
    if (!Object.hasOwn(parent, name) || !isObject(parent[name])) parent[name] = {};
    parent = parent[name] as Fields;
  }
  parent[last] = value;
}

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}
