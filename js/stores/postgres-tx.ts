// The `tx` that a handler gets: its claim's connection, for as long as the claim lasts.
import type { Connection } from './postgres-connection';

export type Tx = Pick<Connection, 'query'>;

export interface Activity {
  isOpen: boolean;
  /** How many queries have not ended. */
  running: number;
}

// Escape strings, strings, quoted names, dollar quotes and comments.
const NOT_CODE =
  /\be'(?:[^'\\]+|\\.|'')*'?|'[^']*'|"[^"]*"|(\$[a-z_]\w*\$|\$\$).*?\1|--[^\n]*|\/\*.*?\*\//gis;
const ENDS_TRANSACTION =
  /(^|;)\s*(begin|(start|prepare)\s+transaction|commit|end|abort|rollback(?!\s+(work\s+|transaction\s+)?to\b))\b/i;

export function toTx(connection: Connection, activity: Activity): Tx {
  const settled = (): void => void activity.running--;

  function query(...args: unknown[]): Promise<unknown> {
    const refusal = findRefusal(activity, args[0]);
    if (refusal !== undefined) return Promise.reject(new Error(refusal));
    const result = connection.query(...args);
    activity.running++;
    Promise.resolve(result).then(settled, settled);
    return result;
  }

  return {
    query(...args) {
      const callback = args.at(-1);
      if (typeof callback !== 'function') return query(...args);
      return query(...args.slice(0, -1)).then(
        (result) => callback(null, result),
        (error: unknown) => callback(error),
      );
    },
  };
}

function findRefusal({ isOpen }: Activity, query: unknown): string | undefined {
  // The connection may be serving another delivery by now.
  if (!isOpen) return '`tx` was used after its handler ended or timed out. Await every query.';
  const text = typeof query === 'string' ? query : (query as { text?: string } | undefined)?.text;
  return ENDS_TRANSACTION.test(text?.replace(NOT_CODE, ' ') ?? '')
    ? '`tx` is in a transaction already, which the receiver ends. Throw to roll back, or use a SAVEPOINT.'
    : undefined;
}
