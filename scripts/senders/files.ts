import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SchemeDefinition } from '../../js/definition';
import { ROOT } from '../lib/run';

/** What people read of a sender, here or in the manual. The text is Markdown, and not in the binary. */
export type About = {
  title: string;
  /** What a user passes as the secret. */
  key: string;
  notes?: string[];
} & (
  | {
      /** The sender's own package, which the tests run. */
      library: string;
    }
  | {
      /** What was read, where there is no such package. */
      source: string;
    }
);

export interface SenderFile {
  about: About;
  definition: SchemeDefinition;
}

/** Every file in senders/, in order of name. */
export function senderFiles(): SenderFile[] {
  const folder = join(ROOT, 'senders');
  const names = readdirSync(folder).map((file) => file.replace(/\.json$/, ''));
  return names.toSorted().map((name) => {
    const { about, ...definition } = JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
    if (definition.name !== name) throw new Error(`senders/${name}.json must be named "${name}".`);
    return { about, definition };
  });
}
