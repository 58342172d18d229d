import type * as Api from '../api';
import { ignore } from '../deadline';
import { checkOptionNames, readNumber } from '../options';
import * as scripts from './redis-scripts';
import { surviveErrors, type Emitter } from './survive-errors';

const DONE = 'done:';
const RENEWALS_A_LEASE = 4;

type Run = (script: string, keys: string[], ...args: string[]) => Promise<unknown>;

export function redisStore(
  client: Api.RedisClient,
  options: Api.RedisStoreOptions = {},
): Api.Store {
  checkOptionNames(options, ['leaseMs']);
  const leaseMs = Math.ceil(readNumber('leaseMs', options.leaseMs, 20_000, 100, 3_600_000));
  const run = scriptRunner(client);
  surviveErrors(client as Emitter);

  function hold(entry: Api.StoreEntry, keys: string[], owner: string): Api.Claim {
    const renew = (): unknown => run(scripts.RENEW, keys, owner, String(leaseMs)).catch(ignore);
    const renewal = setInterval(renew, leaseMs / RENEWALS_A_LEASE).unref();
    const end = async (script: string, ...args: string[]): Promise<void> => {
      clearInterval(renewal);
      await run(script, keys, ...args);
    };
    return {
      tx: undefined,
      complete: () =>
        end(scripts.COMPLETE, DONE + (entry.fingerprint ?? ''), String(entry.retentionMs)),
      release: () => end(scripts.DELETE_IF_EQUAL, owner),
    };
  }

  return {
    async claim(entry) {
      const keys = redisKeys(entry, entry.fingerprint);
      const owner = `claim:${crypto.randomUUID()}`;
      const answer =
        scripts.ANSWERS[Number(await run(scripts.CLAIM, keys, owner, String(leaseMs)))];
      if (answer === undefined)
        throw new Error('The Redis client gave no result. It must return promises.');
      return answer === 'claimed' ? hold(entry, keys, owner) : answer;
    },
    async remember(entry) {
      await run(scripts.REMEMBER, redisKeys(entry), DONE, String(entry.retentionMs));
    },
    async forget(key) {
      const value = String(await run(scripts.READ, redisKeys(key)));
      if (value.startsWith(DONE))
        await run(scripts.DELETE_IF_EQUAL, redisKeys(key, value.slice(DONE.length)), value);
    },
  };
}

/** The braces put a scope's keys in one cluster slot, which a script needs. */
function redisKeys({ scope, key }: Api.StoreKey, fingerprint?: string): string[] {
  return (fingerprint ? [key, fingerprint] : [key]).map(
    (hash) => `hookvouch:v1:{${scope}}:${hash}`,
  );
}

function scriptRunner(client: Api.RedisClient): Run {
  if (typeof client?.eval !== 'function') {
    throw new TypeError(
      'redisStore needs a client or a cluster from `redis` or `ioredis`. If connect() gave a promise, await it.',
    );
  }
  const redis = client as { eval(...args: unknown[]): Promise<unknown>; defineCommand?: unknown };
  const isIoredis = typeof redis.defineCommand === 'function';
  return async (script, keys, ...args) =>
    isIoredis
      ? redis.eval(script, keys.length, ...keys, ...args)
      : redis.eval(script, { keys, arguments: args });
}
