import { constants } from 'node:buffer';
import type * as Api from '../api';
import type { Check } from '../engine/types';
import {
  checkFunction,
  checkOptionNames,
  readNow,
  readNumber,
  readTolerance,
  requireFunction,
} from '../options';
import { resolveScheme, type Scheme } from '../schemes';
import { memoryStore } from '../stores/memory';
import { prepareCheck } from '../verify';

export type Options = Api.ReceiverOptions<unknown, unknown>;
export type Handler = Api.Handler<unknown, unknown>;
export type SecretsLookup = Extract<Options['secrets'], Function>;

export interface Settings {
  scheme: Scheme;
  keys: { check: Check } | { lookUp: SecretsLookup };
  findHandler(type: string | undefined): Handler | undefined;
  store: Api.Store<unknown>;
  namespace: string;
  samples: boolean;
  toleranceSeconds: number;
  maxBodyBytes: number;
  bodyTimeoutMs: number;
  handlerTimeoutMs: number;
  retentionMs: number;
  now(): number;
}

const OPTION_NAMES: (keyof Options)[] = [
  'scheme',
  'secrets',
  'on',
  'otherwise',
  'store',
  'namespace',
  'onOutcome',
  'samples',
  'toleranceSeconds',
  'maxBodyBytes',
  'bodyTimeoutMs',
  'handlerTimeoutMs',
  'retentionSeconds',
  'now',
];

const DAY_SECONDS = 86_400;
const CENTURY_SECONDS = 36_525 * DAY_SECONDS;
// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function readSettings(options: Options): Settings {
  checkOptionNames(options, OPTION_NAMES);
  const { secrets, samples = false, now } = options;
  checkFunction('onOutcome', options.onOutcome);
  checkFunction('now', now);
  if (typeof samples !== 'boolean') throw new TypeError('`samples` must be true or false.');
  const scheme = resolveScheme(options.scheme);
  const toleranceSeconds = readTolerance(options.toleranceSeconds);
  return {
    scheme,
    keys:
      typeof secrets === 'function'
        ? { lookUp: secrets }
        : { check: prepareCheck(scheme, secrets, toleranceSeconds) },
    findHandler: readHandlers(options),
    ...readStore(options),
    samples,
    toleranceSeconds,
    maxBodyBytes: readNumber(
      'maxBodyBytes',
      options.maxBodyBytes,
      scheme.habits.maxBodyBytes,
      1,
      constants.MAX_STRING_LENGTH,
    ),
    bodyTimeoutMs: readNumber('bodyTimeoutMs', options.bodyTimeoutMs, 30_000, 1, LONGEST_TIMER_MS),
    handlerTimeoutMs: readNumber(
      'handlerTimeoutMs',
      options.handlerTimeoutMs,
      60_000,
      1,
      LONGEST_TIMER_MS,
    ),
    retentionMs: readRetentionMs(
      options.retentionSeconds,
      scheme.timestamp === null ? 0 : toleranceSeconds,
    ),
    now: () => readNow(now?.()),
  };
}

function readRetentionMs(seconds: unknown, toleranceSeconds: number): number {
  // A request stays fresh for twice the tolerance. Forgotten sooner, it could be replayed.
  const least = Math.min(Math.max(2 * toleranceSeconds, 1), CENTURY_SECONDS);
  const fallback = Math.max(30 * DAY_SECONDS, least);
  return Math.ceil(
    1000 * readNumber('retentionSeconds', seconds, fallback, least, CENTURY_SECONDS),
  );
}

function readStore({ store, namespace }: Options): Pick<Settings, 'store' | 'namespace'> {
  if (store === undefined) return { store: memoryStore(), namespace: '' };
  if (
    ![store?.claim, store?.remember, store?.forget].every((method) => typeof method === 'function')
  ) {
    throw new TypeError(
      '`store` must be a store, such as redisStore(client) or postgresStore(pool).',
    );
  }
  if (typeof namespace !== 'string' || namespace.trim() === '') {
    throw new TypeError(
      "With a `store`, set `namespace` to a name for this endpoint, such as 'billing': one event can go to two endpoints that share the store.",
    );
  }
  return { store, namespace: namespace.trim() };
}

function readHandlers({ on = {}, otherwise }: Options): Settings['findHandler'] {
  checkFunction('otherwise', otherwise);
  // The methods of a class instance or the entries of a Map would be missed, and their events dropped.
  const isPlainObject =
    typeof on === 'object' &&
    on !== null &&
    !Object.getPrototypeOf(Object.getPrototypeOf(on) ?? Object.prototype);
  if (!isPlainObject) throw new TypeError('`on` must be a plain object of handlers by event type.');

  const exact = new Map<string, Handler>();
  const loose = new Map<string, Handler>();
  for (const [type, handler] of Object.entries(on)) {
    requireFunction(`on[${JSON.stringify(type)}]`, handler);
    const bound = handler.bind(on);
    exact.set(type, bound);
    loose.set(type.trim().toLowerCase(), bound);
  }
  if (exact.size === 0 && otherwise === undefined) {
    throw new TypeError(
      'There is no handler, so every event would be dropped. Set `on` or `otherwise`.',
    );
  }
  // A slip of letter case in `on` must not cost an event.
  return (type) =>
    (type === undefined ? undefined : (exact.get(type) ?? loose.get(type.toLowerCase()))) ??
    otherwise;
}
