// Writes index.d.ts from the source and its comments. With --check, it fails if that would change it.
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT, run } from './lib/run';

const PAGE = join(ROOT, 'index.d.ts');
const WORK = join(ROOT, 'target/types');
const HEADER = `// The whole API of hookvouch. Start with \`webhooks\`, then \`createReceiver\`.
// \`npm run lint -- --write\` generates this file from js/.
/// <reference types="node" />`;

/** Each declaration goes into the first section that it matches. */
const SECTIONS: [title: string, pattern: RegExp][] = [
  ['Functions and values', /^export declare (const|function|class) /m],
  ['Types', /^export declare /m],
  ['Parts of those types, which are not exported', /^/],
];

function inSections(code: string): string {
  const blocks = code.split(/\n\n(?=\S)/);
  const sectionOf = (block: string): number =>
    SECTIONS.findIndex(([, pattern]) => pattern.test(block));
  const sections = SECTIONS.flatMap(([title], index) => [
    `// ---- ${title} ----`,
    ...blocks.filter((block) => sectionOf(block) === index),
  ]);
  return [HEADER, ...sections].join('\n\n');
}

/** TypeScript writes a declaration file for each module, and API Extractor joins what is public. */
function declarations(): string {
  rmSync(WORK, { recursive: true, force: true });
  run('tsc', ['-p', 'scripts/tsconfig.types.json', '--outDir', WORK]);
  const rolledUp = join(WORK, 'whole.d.ts');
  const entry = join(WORK, 'js/index.d.ts');
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(ROOT, 'package.json'),
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: entry,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          files: [entry],
          compilerOptions: {
            module: 'preserve',
            target: 'es2023',
            lib: ['es2023'],
            types: ['node'],
            strict: true,
            skipLibCheck: true,
          },
        },
      },
      dtsRollup: { enabled: true, untrimmedFilePath: rolledUp },
    },
  });
  if (!Extractor.invoke(config).succeeded) throw new Error('API Extractor failed.');
  return readFileSync(rolledUp, 'utf8');
}

async function main(): Promise<void> {
  const page = await format(inSections(declarations()), {
    ...(await resolveConfig(PAGE)),
    filepath: PAGE,
  });
  if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
  else if (page !== readFileSync(PAGE, 'utf8')) {
    console.error('index.d.ts is out of date. Run `npm run lint -- --write`.');
    process.exitCode = 1;
  }
}

void main();
