// Says in words what the senders' files say in data, so that the manual cannot drift from them.
import type { SchemeDefinition } from '../../js/definition';
import type { SenderFile } from './files';

const REPEATS = { id: 'Id', 'id-and-body': 'Id and body', body: 'Body', never: 'Nothing' };

const UNITS = [
  [86_400, 'days'],
  [3600, 'hours'],
  [60, 'minutes'],
] as const;

const code = (text: string): string => `\`${text}\``;

const list = (items: readonly string[], type: Intl.ListFormatType): string =>
  new Intl.ListFormat('en-GB', { type }).format(items);

function duration(seconds: number): string {
  const [size, unit] = UNITS.find(([least]) => seconds >= 2 * least) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}

function typeOf({ type }: SchemeDefinition): string {
  if (type === undefined) return 'None';
  if ('headers' in type) return `Header ${code(type.headers[0]!)}`;
  return list(('field' in type ? [type.field] : type.fields).map(code), 'conjunction');
}

function repeats({ duplicates = 'id', uniqueBodies, uniqueWhen }: SchemeDefinition): string {
  return REPEATS[duplicates] + (uniqueBodies ? ' or body' : uniqueWhen ? ', or some bodies' : '');
}

function unsigned({ id, type, tenant, timestamp, signed }: SchemeDefinition): string {
  const parts = {
    id: id && 'headers' in id && !signed.includes('{id}'),
    type: type && 'headers' in type,
    account: tenant && !tenant.field,
    time: !timestamp,
  };
  const names = Object.entries(parts).flatMap(([name, isUnsigned]) => (isUnsigned ? name : []));
  return names.join(', ');
}

function retrying({ retries = {} }: SchemeDefinition): string {
  if (retries === false) return '**Never**';
  const { optional, attempts, forSeconds, signedAnew } = retries;
  return [
    optional && '**Not by default**',
    forSeconds ? duration(forSeconds) : attempts && `${attempts} tries`,
    signedAnew === false && '[late](#late-retries)',
  ]
    .filter(Boolean)
    .join(', ');
}

function row({ about, definition }: SenderFile): string {
  const { name, waitSeconds } = definition;
  const cells = [
    `[${about.title}](../../senders/${name}.json)`,
    about.notes ? `[${code(name)}](#${name})` : code(name),
    about.key,
    typeOf(definition),
    repeats(definition),
    unsigned(definition),
    waitSeconds ? `${waitSeconds} s` : '',
    retrying(definition),
  ];
  return `| ${cells.join(' | ')} |`;
}

function table(files: SenderFile[]): string {
  return [
    '| Sender | `scheme` | Secret | Type | Repeat | Not signed | Waits | Retries |',
    '| --- | --- | --- | --- | --- | --- | --- | --- |',
    ...files.map(row),
  ].join('\n');
}

function notes(files: SenderFile[]): string {
  return files
    .flatMap(({ about, definition }) =>
      about.notes ? [`### ${definition.name}`, ...about.notes] : [],
    )
    .join('\n\n');
}

/** The generated parts of docs/reference/senders.md, by the names of their markers. */
export function partsOfManual(files: SenderFile[]): Record<string, string> {
  const names = (holds: (definition: SchemeDefinition, file: SenderFile) => unknown): string =>
    list(
      files.filter((file) => holds(file.definition, file)).map((it) => code(it.definition.name)),
      'conjunction',
    );
  return {
    table: table(files),
    notes: notes(files),
    handshakes: `These have one: ${names(({ handshakes }) => handshakes)}.`,
    batches: `These send them: ${names(({ batch }) => batch)}.`,
    windows: files
      .flatMap(({ definition: { name, toleranceSeconds = 300 } }) =>
        toleranceSeconds === 300 ? [] : `- ${code(name)}: ${toleranceSeconds} s`,
      )
      .join('\n'),
    evidence: `These have no such package: ${names((_, { about }) => 'source' in about)}.`,
  };
}
