/* oxlint-disable no-underscore-dangle -- these names are Prisma's */
import { LONGEST_TIMER_MS } from '../deadline';
import { checkOptionNames } from '../options';
import { isPool, type Pool } from './pg/client';
import { upkeepOf } from './pg/pool';
import { tapOf } from './pg/tap';
import { adaptedStore, USUAL_POOL_SIZE, type SqlDialect } from './sql';
import type { Tap } from './sql/callback-driver';
import { SQL_OPTIONS, type SqlStoreOptions } from './sql/store';
import type { Store } from './store';

/** A `PrismaClient`, extended or not. */
export interface PrismaDatabase<Tx> {
  $connect(): unknown;
  $transaction(work: (tx: Tx) => Promise<unknown>): Promise<unknown>;
}

interface DriverAdapter {
  adapterName: string;
  config?: { max?: number };
  externalPool?: Pool | null;
  connect(): Promise<{ underlyingDriver?(): unknown }>;
}

interface Internals {
  _activeProvider: SqlDialect;
  _engineConfig: { adapter?: DriverAdapter };
  $transaction(work: unknown, limits: { maxWait: number; timeout: number }): Promise<unknown>;
}

type Raw = { $queryRawUnsafe(text: string): Promise<unknown> };

// Prisma's own wait of 2 s would end with its request still in the pool's queue, where we could
// not count it. The store's deadline applies instead.
const NO_LIMIT_MS = LONGEST_TIMER_MS;

/** A store in Prisma's database. `tx` is Prisma's transaction, and its writes happen exactly once. */
export function prismaStore<Tx>(
  prisma: PrismaDatabase<Tx>,
  options: SqlStoreOptions = {},
): Store<Tx> {
  checkOptionNames(options, SQL_OPTIONS);
  if (typeof prisma?.$connect !== 'function' || typeof prisma.$transaction !== 'function')
    throw new TypeError('prismaStore needs a PrismaClient, and not one of its transactions.');
  const client = prisma as unknown as Internals;
  const { adapter } = client._engineConfig;
  if (/-(d1|better-sqlite3)$/.test(adapter?.adapterName ?? '')) {
    throw new TypeError(
      `${adapter!.adapterName} cannot give a handler a transaction of its own. Use @prisma/adapter-pg, -mariadb or -libsql, or redisStore.`,
    );
  }
  return adaptedStore<Tx>(
    {
      dialect: client._activeProvider,
      transaction: (work, { timeoutMs }) =>
        client.$transaction(work, { maxWait: NO_LIMIT_MS, timeout: timeoutMs }),
      query: (tx, text) => (tx as Raw).$queryRawUnsafe(text).catch(adviseTextProtocol),
      pool: adapter?.externalPool ?? client._engineConfig,
      connections: Number(adapter?.config?.max ?? USUAL_POOL_SIZE),
      tap: adapter && tapInto(adapter),
    },
    options,
  );
}

/** MySQL cannot prepare the statements that control a transaction. MariaDB can. */
function adviseTextProtocol(cause: unknown): never {
  if (!String(cause).includes('prepared statement protocol')) throw cause;
  throw new TypeError(
    'On MySQL, prismaStore needs new PrismaMariaDb(url, { useTextProtocol: true }).',
  );
}

const taps = new WeakMap<DriverAdapter, Tap>();

/** Given an address, the adapter makes its pool when Prisma connects, and shows it only then. */
function tapInto(adapter: DriverAdapter): Tap {
  if (adapter.externalPool) return tapOf(upkeepOf(adapter.externalPool));
  if (!taps.has(adapter)) {
    let tap: Tap | undefined;
    const connect = adapter.connect.bind(adapter);
    adapter.connect = async () => {
      const connected = await connect();
      const pool = connected.underlyingDriver?.();
      if (isPool(pool)) tap = tapOf(upkeepOf(pool));
      return connected;
    };
    taps.set(adapter, { follow: () => tap?.follow(), recover: (ms) => tap?.recover(ms) });
  }
  return taps.get(adapter)!;
}
