// On PostgreSQL a claim is a transaction that already holds the mark and cannot commit until we
// let it. So the mark is written before a handler can change the role or the search path, and
// whatever ends the transaction early takes the mark with it.
import type { StoreEntry } from '../store';
import {
  checkHash,
  hashesOf,
  hashLiteral,
  lifetimeOf,
  PRUNE_BATCH,
  quoteTable,
  type Dialect,
  type Hold,
  type Marks,
  type TableName,
} from './dialect';
import type { Row, Session } from './driver';

// COMMIT runs a held cursor to its end, and this one fails. Closing it allows the commit, and
// fails in any transaction but this one, or after a failed query.
const FORBID_COMMIT = `DECLARE hookvouch CURSOR WITH HOLD FOR SELECT current_setting('tx is in a transaction already, which the receiver commits, so a handler must not')`;
const ALLOW_COMMIT = 'CLOSE hookvouch';
/** Fails the transaction if that cursor has been closed. */
export const CHECK_GUARD = 'MOVE 0 IN hookvouch';

// Under a stricter level, a statement would not see what was committed while it waited for a lock.
const SEE_COMMITS = 'SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE';

function define(name: TableName): string[] {
  const table = quoteTable(name, '"');
  return [
    `CREATE TABLE ${table} (key uuid PRIMARY KEY, fingerprint uuid, expires_at timestamptz NOT NULL)`,
    `CREATE INDEX ON ${table} (expires_at)`,
  ];
}

async function open(session: Session, { schema, name }: TableName): Promise<Marks> {
  const path = schema === undefined ? 'current_schemas(false)' : `ARRAY[${literal(schema)}::name]`;
  const [place] = await session.run(
    SEE_COMMITS,
    // For servers that start at once.
    `SELECT pg_advisory_xact_lock(hashtext('hookvouch'))::text`,
    `SELECT current_setting('role') AS role, current_schema()::text AS first, (
      SELECT nspname::text FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
      WHERE relname = '${name}' AND relpersistence <> 't' AND nspname = ANY (${path})
      ORDER BY array_position(${path}, nspname) LIMIT 1
    ) AS found`,
  );
  const { role, first, found } = place as { role: string; first?: string; found?: string };
  const table = { schema: found ?? schema ?? first ?? undefined, name };
  // Looking first means that a role needs no right to create.
  await session.commit(...(found ? [] : define(table)));
  return marksIn(table, role);
}

function marksIn(name: TableName, role: string): Marks {
  const table = quoteTable(name, '"');

  /** Writes every row or, if a key is locked, none. A key that is done is left as it is. */
  function mark(entry: StoreEntry): string {
    const hashes = hashesOf(entry);
    return `INSERT INTO ${table} AS mark (key, fingerprint, expires_at)
      SELECT unnest('{${hashes.map(checkHash).join()}}'::uuid[]), ${hashLiteral(entry.fingerprint)}::uuid,
        now() + interval '${Number(entry.retentionMs)} milliseconds'
      WHERE ${hashes.map(tryLock).join(' AND ')}
      ON CONFLICT (key) DO UPDATE SET fingerprint = excluded.fingerprint, expires_at = excluded.expires_at
      WHERE mark.expires_at <= now()`;
  }

  const findDone = (hashes: string[]): string =>
    `SELECT 1 AS done FROM ${table} WHERE key IN (${hashes.map(hashLiteral).join()}) AND expires_at > now()`;

  return {
    table: name,
    repairs: [
      'SET TRANSACTION READ WRITE',
      'SET LOCAL SESSION AUTHORIZATION DEFAULT',
      `SET LOCAL role = ${literal(role)}`,
    ],

    async claim(session, entry) {
      const hashes = hashesOf(entry);
      // The time-out frees the claim of a server that vanished without closing its connection.
      const rows = await session.run(
        FORBID_COMMIT,
        `${mark(entry)} RETURNING pg_backend_pid() AS pid, xmin::text AS xid,
          current_setting('role') AS role, current_setting('search_path') AS path,
          set_config('idle_in_transaction_session_timeout', '${lifetimeOf(entry.handlerTimeoutMs)}', true) AS lifetime`,
      );
      if (rows.length === hashes.length) return hold(session, table, hashes, rows[0]!);
      if (rows.length > 0) return session.rollback().then(() => 'duplicate');
      return (await session.rollback(findDone(hashes))).length > 0 ? 'duplicate' : 'busy';
    },

    remember: (session, entry) => session.commit(mark(entry)),

    has: async (session, key) => (await session.commit(findDone([key]))).length > 0,

    // An expired row may be a live claim's, which this would wait for and then delete.
    forget: (session, key) =>
      session.commit(`DELETE FROM ${table} WHERE expires_at > now() AND key IN (
        ${hashLiteral(key)}, (SELECT fingerprint FROM ${table} WHERE key = ${hashLiteral(key)}))`),

    // The order and the array keep the planner on the indexes, whatever its statistics say.
    async prune(session) {
      const [pruned] = await session.commit(
        SEE_COMMITS,
        `WITH gone AS (DELETE FROM ${table} WHERE key = ANY (ARRAY(
          SELECT key FROM ${table} WHERE expires_at <= now()
          ORDER BY expires_at LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED
        )) RETURNING 1) SELECT count(*)::int AS count FROM gone`,
      );
      return Number(pruned!.count);
    },
  };
}

function hold(session: Session, table: string, hashes: string[], began: Row): Hold {
  const pid = Number(began.pid);
  const xid = `'${Number(began.xid)}'::xid`;
  const [role, path] = [String(began.role), String(began.path)];
  return {
    // The session gets back its role and its path, so that a handler's plain SET reaches no later
    // user of the connection. The handler's values stand until the commit, for deferred triggers.
    commit: () =>
      session.endWith?.(
        ALLOW_COMMIT,
        'COMMIT',
        `SET role = ${literal(role)}`,
        `SET search_path = ${pathLiterals(path)}`,
      ) ??
      session.commit(`DO $$ BEGIN EXECUTE '${ALLOW_COMMIT}';
        PERFORM ${restoreAtCommit('role', role)}, ${restoreAtCommit('search_path', path)}; END $$`),

    rollback: () => session.rollback(),

    interrupt(other, { isDropped, mayCommit }) {
      // A client that we could not reach may have no listener for the error of a terminated backend.
      const stopQuery = isDropped ? 'pg_terminate_backend' : 'pg_cancel_backend';
      const end = `SELECT CASE
          WHEN state <> 'active' THEN pg_terminate_backend(pid) WHEN ${!mayCommit} THEN ${stopQuery}(pid)
        END AS ended FROM pg_catalog.pg_stat_activity WHERE pid = ${pid} AND backend_xid = ${xid}`;
      // A handler that closed our cursor could have committed the mark, and then failed.
      const disown = `DELETE FROM ${table} WHERE key IN (${hashes.map(hashLiteral).join()}) AND xmin = ${xid}`;
      return mayCommit ? other.commit(end) : other.commit(end, disown);
    },

    async isUnheard(other, forMs) {
      const heard = await other.commit(`SELECT 1 AS heard WHERE pg_is_in_recovery() OR EXISTS (
        SELECT FROM pg_catalog.pg_stat_activity WHERE pid = ${pid}
        AND (state LIKE 'idle%' AND state_change < now() - interval '${forMs} milliseconds') IS NOT TRUE)`);
      return heard.length === 0;
    },
  };
}

/** The schemas of a search path as SET takes them, which costs a quarter of `set_config`. */
function pathLiterals(path: string): string {
  const names = (path.match(/"(?:[^"]|"")*"|[^,\s]+/g) ?? ['""']).map((name) =>
    name.startsWith('"')
      ? name.slice(1, -1).replaceAll('""', '"')
      : name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  );
  return names.map(literal).join();
}

/** Sets the session's value, and then the present one for the rest of the transaction. */
function restoreAtCommit(setting: string, value: string): string {
  const [now, before] = [`current_setting('${setting}')`, literal(value)];
  return `CASE WHEN ${now} <> ${before} THEN
    set_config('${setting}', ${now} || left(set_config('${setting}', ${before}, false), 0), true) END`;
}

/** A row lock would make a second claim wait; this lets it answer "busy" at once. */
function tryLock(hash: string): string {
  return `pg_try_advisory_xact_lock(x'${checkHash(hash).slice(0, 16)}'::bigint)`;
}

/** Also escapes what would end a dollar quote, and what Knex would take for a parameter. */
function literal(text: string): string {
  return `E'${text.replace(/['\\$?]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`)}'`;
}

export const postgres: Dialect = { define, open };
