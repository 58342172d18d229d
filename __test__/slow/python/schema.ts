/** The TypeScript type that says what one of Pydantic's JSON Schemas says. */
export function toType(schema, definitions = schema.$defs) {
  const inner = (part) => toType(part, definitions);
  if (schema.$ref) return inner(definitions[schema.$ref.split('/').at(-1)]);
  if (schema.anyOf) return schema.anyOf.map(inner).join(' | ');
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `Array<${inner(schema.items)}>`;
  if (schema.type !== 'object') return schema.type?.replace('integer', 'number') ?? 'unknown';
  const fields = Object.entries(schema.properties).map(
    ([name, part]) => `${name}${schema.required?.includes(name) ? '' : '?'}: ${inner(part)}`,
  );
  return `{ ${fields.join('; ')} }`;
}
