// The store's statements. Several go in one round trip, which rules out parameters, so each value
// is checked here to be a hash, a number or a plain name.
import type { StoreEntry, StoreKey } from '../api';

export const PRUNE_BATCH = 10_000;
const ABANDONED_AFTER_MS = 10_000;
const LONGEST_SETTING_MS = 2 ** 31 - 1;

export type Statements = ReturnType<typeof statements>;

export function statements(tableName: unknown) {
  const name = typeof tableName === 'string' ? tableName.trim().toLowerCase() : '';
  if (!/^([a-z_]\w{0,62}\.)?[a-z_]\w{0,62}$/.test(name)) {
    throw new TypeError(
      '`table` must be a name of letters, digits and _, with an optional `schema.` before it.',
    );
  }
  const table = `"${name.replace('.', '"."')}"`;

  /** Writes every row or, if a key is locked, none. A key that is done is left as it is. */
  const mark = ({
    key,
    fingerprint,
    retentionMs,
  }: Pick<StoreEntry, 'key' | 'fingerprint' | 'retentionMs'>): string => `
    INSERT INTO ${table} AS mark (key, fingerprint, expires_at)
    SELECT key, ${fingerprint ? uuid(fingerprint) : 'NULL'}, now() + interval '${Number(retentionMs)} milliseconds'
    FROM unnest(ARRAY[${hashes(key, fingerprint).map(uuid).join(', ')}]) AS key
    WHERE (SELECT ${hashes(key, fingerprint).map(tryLock).join(' AND ')})
    ON CONFLICT (key) DO UPDATE SET fingerprint = excluded.fingerprint, expires_at = excluded.expires_at
    WHERE mark.expires_at <= now()`;

  return {
    // The lock is for servers that start at once. The test is so that a role needs no right to create.
    create: `
      DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('hookvouch'));
        IF NOT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass('${table}')) THEN
          CREATE TABLE ${table} (key uuid PRIMARY KEY, fingerprint uuid, expires_at timestamptz NOT NULL);
          CREATE INDEX ON ${table} (expires_at);
        END IF;
      END $$`,

    // The timeout frees the claim of a server that vanished without closing its connection.
    claim: (entry: StoreEntry): string => `
      BEGIN;
      ${mark(entry)} RETURNING pg_backend_pid() AS pid, extract(epoch FROM now())::text AS started;
      SET LOCAL idle_in_transaction_session_timeout = ${Math.min(Math.ceil(entry.handlerTimeoutMs) + ABANDONED_AFTER_MS, LONGEST_SETTING_MS)};
      SAVEPOINT hookvouch`,

    giveUp: ({ key, fingerprint }: StoreEntry): string => `
      ROLLBACK;
      SELECT FROM ${table} WHERE key IN (${hashes(key, fingerprint).map(uuid).join(', ')}) AND expires_at > now()`,

    // A bare COMMIT would resolve after a failed query, though it rolls back. RELEASE throws.
    commit: 'RELEASE SAVEPOINT hookvouch; COMMIT',

    terminate: `
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE pid = $1 AND extract(epoch FROM xact_start)::text = $2`,

    remember: mark,

    forget: ({ key }: StoreKey): string => `
      DELETE FROM ${table}
      WHERE key IN (${uuid(key)}, (SELECT fingerprint FROM ${table} WHERE key = ${uuid(key)}))`,

    prune: `
      DELETE FROM ${table} WHERE key IN (
        SELECT key FROM ${table} WHERE expires_at <= now() LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED
      )`,
  };
}

export function hashes(key: string, fingerprint: string | undefined): string[] {
  return fingerprint ? [key, fingerprint] : [key];
}

function uuid(hash: string): string {
  return `'${checked(hash)}'::uuid`;
}

/** A row lock would make a second claim wait; this lets it answer "busy" at once. */
function tryLock(hash: string): string {
  return `pg_try_advisory_xact_lock(x'${checked(hash).slice(0, 16)}'::bigint)`;
}

function checked(hash: string): string {
  if (!/^[\da-f]{32}$/.test(hash))
    throw new TypeError('A store key must be 32 lower-case hex digits.');
  return hash;
}
