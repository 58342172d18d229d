// The loader of Cloudflare Workers and Vercel's edge, which compile WebAssembly only from an import.
import type { Binding } from './binding';
import compiled from './hookvouch.wasm?module';
import type { Engine } from './load-choice';
import { wasmBinding } from './wasm';

export const binding: Binding = wasmBinding(compiled);
export const engine: Engine = 'wasm';
