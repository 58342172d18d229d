// Finds the receivers that a user's module exports.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { History } from '../history/types';
import { Misuse } from './command';
import { printNote } from './output';

const SLOW_LOAD_MS = 5000;

/** The history of each, by the name of its export. An object or an array of receivers counts too. */
export async function loadHistories(path: string, only?: string): Promise<Map<string, History>> {
  const exported = await importModule(path);
  const names = new Map<History, string>();
  function collect(holder: object, depth: number): void {
    for (const [name, value] of Object.entries(holder)) {
      const history: History | undefined = value?.history;
      if (typeof history?.replay === 'function') names.set(history, names.get(history) ?? name);
      else if (depth > 0 && isPlain(value)) collect(value, depth - 1);
    }
  }
  // Named exports first, since a CommonJS module also has them all under `default`.
  for (const depth of [0, 2]) collect(exported, depth);

  const kept = [...names].filter(([history]) => history.days !== undefined);
  if (kept.length === 0)
    throw new Misuse(`${path} exports no receiver that has the \`history\` option.`);
  const chosen = kept.filter(
    ([, name]) => only === undefined || name.toLowerCase() === only.trim().toLowerCase(),
  );
  if (chosen.length === 0)
    throw new Misuse(`--receiver must be one of: ${kept.map(([, name]) => name).join(', ')}.`);
  return new Map(
    chosen.map(([history, name], index) => [
      chosen.findIndex(([, other]) => other === name) === index ? name : `${name}-${index}`,
      history,
    ]),
  );
}

async function importModule(path: string): Promise<object> {
  if (!existsSync(path))
    throw new Misuse(`There is no file ${path}. Name the module that exports your receivers.`);
  const note = `${path} is still loading. It must only export the receivers, and start no server or worker.`;
  const timer = setTimeout(printNote, SLOW_LOAD_MS, note).unref();
  try {
    return await import(pathToFileURL(resolve(path)).href);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const needsLoader =
      /\.[cm]?ts$/.test(path) && /^ERR_(UNKNOWN_FILE|UNSUPPORTED_TYPESCRIPT|MODULE_NOT)/.test(code);
    const loader = " To load TypeScript, install tsx and set NODE_OPTIONS='--import tsx'.";
    throw new Misuse(`${path} could not be loaded: ${message}${needsLoader ? loader : ''}`);
  } finally {
    clearTimeout(timer);
  }
}

function isPlain(value: unknown): value is object {
  return Array.isArray(value) || Object.getPrototypeOf(value ?? 0) === Object.prototype;
}
