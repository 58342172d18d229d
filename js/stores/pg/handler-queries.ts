// Carries a handler's queries to its claim's connection, for as long as the transaction lasts. It
// goes by what the server says of the transaction.
import { ignore } from '../../deadline';
import { USED_LATE, type Traffic } from '../sql/driver';
import { CHECK_GUARD } from '../sql/postgres';
import { hangUp, type Client, type Query } from './client';

const ENDED_EARLY =
  '`tx` is in a transaction already, which the receiver ends, and this one has ended early. Throw to roll back, or use a SAVEPOINT.';
const ABORT = `SELECT current_setting('a query of this transaction failed before it was sent')`;

/**
 * Wherever a statement could start. We hear of the transaction only when a whole string has run, so
 * these must come alone. The server enforces that, so one statement with a match in a value runs.
 */
const MAY_LIFT_GUARD =
  /(?:^|[;\n\r]|\*\/)[ \t\f\v]*(?:close\b|(?:abort|rollback(?!\s+(?:work\s+|transaction\s+)?to\b))[\s;/-])/i;
const NOT_ALONE =
  '`tx` is in a transaction already, which the receiver ends. A string of several statements must not hold ROLLBACK, ABORT or CLOSE.';

/** What the server last said: `T` in a transaction, `E` in a failed one, `I` in none. */
const states = new WeakMap<Client, { status: string }>();

function stateOf(client: Client): { status: string } {
  const known = states.get(client);
  if (known) return known;
  const state = { status: 'T' };
  client.connection?.on('readyForQuery', ({ status }) => (state.status = status));
  states.set(client, state);
  return state;
}

export class HandlerQueries implements Traffic {
  running = 0;
  ended = 0;
  isClosed = false;
  readonly #client: Client;
  readonly #send: Query;
  readonly #state: { status: string };
  #hasEndedEarly = false;
  #last: Promise<unknown> | undefined;

  constructor(client: Client, send: Query) {
    this.#client = client;
    this.#send = send;
    this.#state = stateOf(client);
  }

  close(): void {
    this.isClosed = true;
  }

  query(...args: unknown[]): unknown {
    // A cursor or a stream is its own result, and has no promise to follow.
    const isStream = typeof (args[0] as { submit?: unknown } | undefined)?.submit === 'function';
    if (isStream && this.#refusal() === undefined) return this.#send(...args);
    const result = this.#inOrder(args, this.running++ > 0 ? this.#last : undefined);
    this.#last = result.catch(ignore);
    return result;
  }

  #refusal(): string | undefined {
    if (this.isClosed) return USED_LATE;
    return this.#hasEndedEarly ? ENDED_EARLY : undefined;
  }

  // One at a time: a query that `pg` had queued behind a ROLLBACK would commit by itself.
  async #inOrder(args: unknown[], before: Promise<unknown> | undefined): Promise<unknown> {
    try {
      if (before) await before;
      const refusal = this.#refusal();
      if (refusal !== undefined) throw new Error(refusal);
      const result = await this.#sendOrAbort(args);
      if (this.#hasEndedEarly) throw new Error(ENDED_EARLY);
      return result;
    } finally {
      this.running--;
      this.ended++;
    }
  }

  async #sendOrAbort(args: unknown[]): Promise<unknown> {
    try {
      const config = (typeof args[0] === 'string' ? { text: args[0] } : args[0]) as
        { text?: string } | undefined;
      return await (MAY_LIFT_GUARD.test(config?.text ?? '')
        ? this.#sendAlone(config, args.slice(1))
        : this.#send(...args));
    } catch (error) {
      await this.#abort();
      throw error;
    } finally {
      this.#hasEndedEarly ||= this.#state.status === 'I';
    }
  }

  async #sendAlone(config: object | undefined, rest: unknown[]): Promise<unknown> {
    const sending = this.#send({ ...config, queryMode: 'extended' }, ...rest) as Promise<{
      command?: string;
    }>;
    const result = await sending.catch((cause: { routine?: string }) => {
      throw cause.routine === 'exec_parse_message' ? new Error(NOT_ALONE, { cause }) : cause;
    });
    if (result.command === 'CLOSE') await this.#send(CHECK_GUARD);
    return result;
  }

  /** Gives a failure in the client the meaning of any other: nothing commits, short of a savepoint. */
  async #abort(): Promise<void> {
    try {
      // An error comes before the server's word on the transaction, which an empty query waits for.
      await this.#send('');
    } catch {
      // As after `query_timeout`, when the query runs on and nobody knows what it will have done.
      return hangUp(this.#client);
    }
    if (this.#state.status === 'T') await (this.#send(ABORT) as Promise<unknown>).catch(ignore);
  }
}
