// In some libraries `tx` goes on working after its callback, on a connection that is back in the
// pool. A handler that timed out would write outside its transaction, or inside another delivery's.
import { USED_LATE } from './driver';

export type Call = (...args: unknown[]) => unknown;
export type Confine<Tx> = (tx: Tx, isOver: () => boolean) => Tx;

/** What libraries call the method that nests a transaction. */
const NESTING: PropertyKey[] = ['transaction', 'savepoint', 'tx'];

/** For a library that we do not know: the same `tx`, but that every call fails once it is over. */
export function confineCalls<Tx>(tx: Tx, isOver: () => boolean): Tx {
  if (Object.isFrozen(tx)) return tx;
  function call(method: Call, args: unknown[]): unknown {
    if (isOver()) throw new Error(USED_LATE);
    return Reflect.apply(method, tx, args);
  }
  const nest = (method: Call, args: unknown[]): unknown =>
    call(
      method,
      args.map((arg) =>
        typeof arg === 'function' ? confineNested(arg as Call, confineCalls, isOver) : arg,
      ),
    );
  return new Proxy(tx as Call, {
    apply: (target, _, args) => call(target, args),
    get(target, name) {
      const value: unknown = Reflect.get(target, name);
      if (typeof value !== 'function' || name === 'constructor') return value;
      const apply = NESTING.includes(name) ? nest : call;
      return new Proxy(value as Call, { apply: (method, _, args) => apply(method, args) });
    },
  }) as Tx;
}

/** Once it is over, a nested callback must never end: its library would roll back to a savepoint. */
export function confineNested<Tx>(
  work: Call,
  confine: Confine<Tx>,
  isOver: () => boolean,
): (tx: Tx) => Promise<unknown> {
  return async (tx) => {
    try {
      const result = work(confine(tx, isOver));
      // In postgres.js, a callback may give a list of queries that have yet to start.
      return await (Array.isArray(result) ? Promise.all(result) : result);
    } finally {
      if (isOver()) await new Promise(() => {});
    }
  };
}
