// The senders' own libraries live in this folder's node_modules, apart from the main install.
import { createRequire } from 'node:module';

export const requireVendor = createRequire(__filename);

export const importVendor = (name: string): Promise<any> => import(name);

/** The real payloads of `@octokit/webhooks-examples`. */
export function githubPayloads(): object[] {
  const events: { examples: object[] }[] = requireVendor('@octokit/webhooks-examples');
  return events.flatMap((event) => event.examples);
}
