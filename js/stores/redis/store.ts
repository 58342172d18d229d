import { ignore } from '../../deadline';
import { checkOptionNames, readNumber } from '../../options';
import { inBackground, patience, readTimeout, type SilenceOptions } from '../patience';
import { randomKey } from '../random-key';
import type { Claim, Store, StoreEntry, StoreKey } from '../store';
import { linkTo, type RedisClient } from './clients';
import * as scripts from './scripts';

const DONE = 'done:';
const RENEWALS_A_LEASE = 4;

export interface RedisStoreOptions extends SilenceOptions {
  /** How long a dead server's claim lasts. A live one renews it. Default: 20,000. */
  leaseMs?: number | undefined;
}

/** A store for many servers, on Redis, Redis Cluster or Valkey. Each event runs at least once. */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  checkOptionNames(options, ['leaseMs', 'timeoutMs']);
  const leaseMs = Math.ceil(readNumber('leaseMs', options.leaseMs, 20_000, 100, 3_600_000));
  const timeoutMs = readTimeout(options);
  const link = linkTo(client);
  const wait = patience(
    timeoutMs,
    `Redis gave no answer for ${timeoutMs} ms. Check its server.`,
    () => link.recover(timeoutMs / 2),
  );
  const run = (script: string, keys: string[], ...args: string[]): Promise<unknown> =>
    wait(() => link.run(script, keys, args));
  const read = async (key: StoreKey): Promise<string> =>
    String(await run(scripts.READ, redisKeys(key)));

  /** For a command whose answer is overdue: runs another once that has ended, on a new connection. */
  const followWith =
    (script: string, keys: string[], ...args: string[]) =>
    (late: Promise<unknown>): void =>
      void late
        .catch(() => new Promise((resolve) => inBackground(setTimeout(resolve, timeoutMs / 4))))
        .then(() => run(script, keys, ...args))
        .catch(ignore);

  function hold(entry: StoreEntry, keys: string[], owner: string): Claim {
    const renew = (): unknown => run(scripts.RENEW, keys, owner, String(leaseMs)).catch(ignore);
    const renewal = inBackground(setInterval(renew, leaseMs / RENEWALS_A_LEASE));
    const end = async (script: string, ...args: string[]): Promise<void> => {
      clearInterval(renewal);
      await wait(() => link.run(script, keys, args), followWith(script, keys, ...args));
    };
    return {
      tx: undefined,
      complete: () =>
        end(scripts.COMPLETE, DONE + (entry.fingerprint ?? ''), String(entry.retentionMs)),
      release: () => end(scripts.DELETE_IF_EQUAL, owner),
    };
  }

  async function claim(entry: StoreEntry): Promise<Claim | 'duplicate' | 'busy'> {
    const keys = redisKeys(entry, entry.fingerprint);
    const owner = `claim:${crypto.randomUUID()}`;
    // A claim that is granted too late would keep every retry busy for its lease.
    const giveBack = followWith(scripts.DELETE_IF_EQUAL, keys, owner);
    const result = await wait(
      () => link.run(scripts.CLAIM, keys, [owner, String(leaseMs)]),
      giveBack,
    );
    const answer = scripts.ANSWERS[Number(result ?? NaN)];
    if (answer === undefined)
      throw new Error('The Redis client gave no result. It must return promises.');
    return answer === 'claimed' ? hold(entry, keys, owner) : answer;
  }

  return {
    claim,
    async remember(entry) {
      await run(scripts.REMEMBER, redisKeys(entry), DONE, String(entry.retentionMs));
    },
    has: async (key) => (await read(key)).startsWith(DONE),
    async forget(key) {
      const value = await read(key);
      if (value.startsWith(DONE))
        await run(scripts.DELETE_IF_EQUAL, redisKeys(key, value.slice(DONE.length)), value);
    },
    async ready() {
      const key = randomKey();
      try {
        const probe = await claim({
          scope: key.slice(16),
          key,
          retentionMs: 1,
          handlerTimeoutMs: 1,
        });
        await (probe as Claim).release();
      } catch (cause) {
        throw new Error(
          `The store cannot use Redis: ${(cause as Error).message}\nIt needs a connection to a primary, and EVAL, GET, SET and DEL on the keys hookvouch:*.`,
          { cause },
        );
      }
    },
  };
}

/** The braces put a scope's keys in one cluster slot, which a script needs. */
function redisKeys({ scope, key }: StoreKey, fingerprint?: string): string[] {
  return (fingerprint ? [key, fingerprint] : [key]).map(
    (hash) => `hookvouch:v1:{${scope}}:${hash}`,
  );
}
