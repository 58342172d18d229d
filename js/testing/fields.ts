// A definition names a field by its path, such as `data.id`.
type Fields = Record<string, unknown>;

export function readField(event: unknown, path: string): unknown {
  return path.split('.').reduce((value, name) => (value as Fields | undefined)?.[name], event);
}
