// On MySQL a plain transaction ends quietly at any DDL or deadlock, and later statements then commit
// one by one. So a claim is an XA transaction, in which the server refuses all of those.
import { ignore } from '../../deadline';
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

const NOW = 'UTC_TIMESTAMP(3)';

function define(name: TableName): string[] {
  const hash = 'CHAR(32) CHARACTER SET ascii';
  return [
    `CREATE TABLE IF NOT EXISTS ${quoteTable(name, '`')} (\`key\` ${hash} PRIMARY KEY, fingerprint ${hash}, expires_at DATETIME(3) NOT NULL, INDEX (expires_at)) ENGINE = InnoDB`,
  ];
}

async function open(session: Session, { schema, name }: TableName): Promise<Marks> {
  const database =
    schema === undefined ? 'DATABASE()' : `CONVERT(x'${toHex(schema)}' USING utf8mb4)`;
  const [place] = await session.run(
    // These fail unless `query` runs inside the transaction.
    'SAVEPOINT hookvouch',
    'RELEASE SAVEPOINT hookvouch',
    `SELECT HEX(${database}) AS home, (
      SELECT engine = 'InnoDB' FROM information_schema.tables
      WHERE HEX(table_schema) = HEX(${database}) AND table_name = '${name}'
    ) AS sound`,
  );
  const { home, sound } = place as { home: string | null; sound: unknown };
  const table = { schema: home === null ? undefined : fromHex(home), name };
  if (sound !== null && Number(sound) === 0) {
    throw new Error(`The table ${name} cannot roll back. Run: ALTER TABLE ${name} ENGINE = InnoDB`);
  }
  // Looking first means that a user needs no right to create.
  await session.commit(...(sound === null ? define(table) : []));
  return marksIn(table);
}

function marksIn(name: TableName): Marks {
  const table = quoteTable(name, '`');
  // A temporary table hides a real one even from a name with its database.
  const unshadow = `DROP TEMPORARY TABLE IF EXISTS ${table}`;
  const isAmong = (hashes: unknown[]): string =>
    `\`key\` IN (${hashes.map((hash) => hashLiteral(String(hash))).join()})`;
  // A scan would wait at the rows of live claims.
  const remove = (hashes: unknown[]): string =>
    `DELETE ${table} FROM ${table} FORCE INDEX (PRIMARY) WHERE ${isAmong(hashes)}`;
  const findDone = (session: Session, key: string): Promise<Row[]> =>
    session.run(
      unshadow,
      `SELECT fingerprint FROM ${table} WHERE ${isAmong([key])} AND expires_at > ${NOW}`,
    );

  return {
    table: name,
    repairs: [],

    async claim(session, entry) {
      const hashes = hashesOf(entry);
      const locks = hashes.map((hash) => `'hookvouch:${checkHash(hash)}'`);
      const unlock = `SET SESSION wait_timeout = @hookvouch_wait, @hookvouch_locked = ${locks.map((lock) => `RELEASE_LOCK(${lock})`).join(' + ')}`;
      // The time-out frees the claim of a server that vanished without closing its connection.
      const [state] = await session.run(
        unshadow,
        `SET @hookvouch_wait = @@SESSION.wait_timeout,
          SESSION wait_timeout = ${Math.ceil(lifetimeOf(entry.handlerTimeoutMs) / 1000)},
          @hookvouch_locked = ${locks.map((lock) => `GET_LOCK(${lock}, 0)`).join(' AND ')}`,
        `SELECT CONNECTION_ID() AS id, @hookvouch_locked AS locked, COUNT(*) AS found,
          COUNT(IF(expires_at > ${NOW}, 1, NULL)) AS done FROM ${table} WHERE ${isAmong(hashes)}`,
      );
      const count = (column: string): number => Number(state![column]);
      if (count('done') > 0 || count('locked') !== 1) {
        await session.rollback(unlock);
        return count('done') > 0 ? 'duplicate' : 'busy';
      }

      const xid = `'${crypto.randomUUID()}'`;
      const expiry = `${NOW} + INTERVAL ${Math.ceil(entry.retentionMs) * 1000} MICROSECOND`;
      // A plain INSERT, so that the primary key still holds if a handler gives up our locks.
      await session.run(
        ...(count('found') > 0 ? [`${remove(hashes)} AND expires_at <= ${NOW}`] : []),
        'COMMIT',
        `XA START ${xid}`,
        `INSERT INTO ${table} (\`key\`, fingerprint, expires_at) VALUES ${hashes
          .map((hash) => `(${hashLiteral(hash)}, ${hashLiteral(entry.fingerprint)}, ${expiry})`)
          .join()}`,
      );
      return {
        commit: () => session.commit(`XA END ${xid}`, `XA COMMIT ${xid} ONE PHASE`, unlock),
        rollback: () => hangUp(session),
        interrupt: interrupter(locks[0]!, count('id')),
      };
    },

    async has(session, key) {
      const done = await findDone(session, key);
      await session.commit();
      return done.length > 0;
    },

    async forget(session, key) {
      const [done] = await findDone(session, key);
      await session.commit(...(done ? [remove([key, done.fingerprint ?? key])] : []));
    },

    async prune(session) {
      const expired = await session.run(
        `SELECT \`key\` FROM ${table} WHERE expires_at <= ${NOW} ORDER BY expires_at LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED`,
      );
      await session.commit(...(expired.length > 0 ? [remove(expired.map(({ key }) => key))] : []));
      return expired.length;
    },

    abandon: hangUp,
  };
}

/**
 * Ends the connection, and with it the transaction and its locks. After XA ROLLBACK, a query from a
 * handler that is still running would commit by itself.
 */
async function hangUp(session: Session): Promise<void> {
  // The server answers KILL before it has let go of the locks.
  await session.run('DO RELEASE_ALL_LOCKS()').catch(ignore);
  await session.rollback('KILL CONNECTION_ID()').catch(ignore);
}

function interrupter(lock: string, id: number): NonNullable<Hold['interrupt']> {
  return async (other, { mayCommit }) => {
    // After a restart, the number may be another connection's.
    const [holder] = await other.run(`SELECT IS_USED_LOCK(${lock}) AS id, (
      SELECT COUNT(*) FROM information_schema.processlist WHERE id = ${id} AND command = 'Sleep') AS idle`);
    const mustEnd = Number(holder!.id) === id && (!mayCommit || Number(holder!.idle) > 0);
    await other.commit(...(mustEnd ? [`KILL ${id}`] : []));
  };
}

// As hex, a name needs no escaping, whatever the session's sql_mode, and every client reads it alike.
function toHex(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');
}

function fromHex(hex: string): string {
  return decodeURIComponent(hex.replace(/../g, '%$&'));
}

export const mysql: Dialect = { define, open };
