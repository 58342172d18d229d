import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';

export interface Tables {
  payments: { source: string; reference: string | null; details: unknown };
}

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

export const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });

// No column is unique: it is the receiver that keeps a payment from being written twice.
await db.schema
  .createTable('payments')
  .ifNotExists()
  .addColumn('source', 'text', (column) => column.notNull())
  .addColumn('reference', 'text')
  .addColumn('details', 'jsonb')
  .execute();
