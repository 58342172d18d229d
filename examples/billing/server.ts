// Records payments from UTILIA and FullClass exactly once. Each sender gets its answer as soon as
// the event is stored, and a worker in this same process does the slow part.
import { once } from 'node:events';
import express from 'express';
import { createReceiver, kyselyStore, pgBossQueue, pgBossWorker } from 'hookvouch';
import { PgBoss } from 'pg-boss';
import { bookInvoice } from './accounting.ts';
import { db, pool } from './database.ts';

const { env } = process;

const boss = new PgBoss({
  connectionString: env.DATABASE_URL,
  // Look for the jobs of dead workers every 10 seconds, not every minute.
  superviseIntervalSeconds: 10,
  monitorIntervalSeconds: 10,
});
boss.on('error', console.error);
await boss.start();

const store = kyselyStore(db, { pool });

const utilia = createReceiver({
  scheme: 'utilia',
  // During a renewal, the previous key works until the overlap ends. If it is unset, it is skipped.
  secrets: [
    env.UTILIA_WEBHOOK_SECRET,
    { secret: env.UTILIA_WEBHOOK_SECRET_PREVIOUS, validUntil: env.UTILIA_OVERLAP_ENDS },
  ],
  namespace: 'billing',
  store,
  queue: pgBossQueue(boss, 'utilia'),
  on: {
    async CHARGE_SUCCEEDED({ data }, { tx, signal }) {
      // This row commits with the event's "done" mark. If anything below fails, neither does.
      await tx
        .insertInto('payments')
        .values({ source: 'utilia', reference: data.invoiceId, details: data })
        .execute();
      await bookInvoice(data.invoiceId, signal);
    },
  },
});

const fullclass = createReceiver({
  scheme: 'fullclass',
  secrets: env.FULLCLASS_WEBHOOK_SECRET,
  namespace: 'billing',
  store,
  queue: pgBossQueue(boss, 'fullclass'),
  on: {
    async 'payment.succeeded'(event, { tx, delivery }) {
      await tx
        .insertInto('payments')
        .values({ source: 'fullclass', reference: delivery.id, details: event })
        .execute();
    },
  },
});

const receivers = Object.entries({ utilia, fullclass });
const app = express();
for (const [name, receiver] of receivers) {
  await boss.createQueue(name);
  await receiver.ready();
  await pgBossWorker(boss, name, receiver);
  app.post(`/webhooks/${name}`, receiver.node);
}
const server = app.listen(Number(env.PORT ?? 3000), env.HOST ?? '127.0.0.1');

await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);

// Take no more requests or jobs, let those under way finish, and only then close the connections.
server.close();
await Promise.all(receivers.map(([name]) => boss.offWork(name)));
await Promise.all(receivers.map(([, receiver]) => receiver.close()));
await boss.stop();
await db.destroy();
