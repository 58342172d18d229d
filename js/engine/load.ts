// The loader of Node.js, Bun and Deno. The build puts load-bundled.ts or load-edge.ts in its place.
import { version } from '../../package.json';
import type { Binding } from './binding';
import { openAddon } from './load-addon';
import { chooseEngine, type Engine } from './load-choice';

const chosen = chooseEngine(
  () => openAddon(version),
  () => {
    // Required late, because it holds the whole WebAssembly as text.
    const { openEmbedded }: typeof import('./load-embedded') = require('./load-embedded');
    return openEmbedded();
  },
);

export const binding: Binding = chosen.binding;

/** Which form of the core is running. The addon is used wherever it loads. */
export const engine: Engine = chosen.engine;
