import { checkOptionNames } from '../options';
import type { Job, Queue } from './queue';

/** pg-boss's own options for a job. `undefined` leaves one to the queue's setting. */
export interface PgBossJobOptions {
  /** Default: 81, which takes three days. */
  retryLimit?: number | undefined;
  /** The first wait, in seconds. Default: 5. */
  retryDelay?: number | undefined;
  /** Whether each wait is twice the last. Default: `true`. */
  retryBackoff?: boolean | undefined;
  /** The longest wait, in seconds. Default: an hour. */
  retryDelayMax?: number | undefined;
  /** How long a job may wait for a worker before it is deleted. Default: ten years. */
  retentionSeconds?: number | undefined;
  /** How long a failed or completed job is kept. Default: 30 days. */
  deleteAfterSeconds?: number | undefined;
  /** How long a worker may show no sign of life before its job is retried. Default: 30. */
  heartbeatSeconds?: number | undefined;
}

/** What `pgBossQueue` uses of a `PgBoss`. */
export interface PgBossClient {
  insert(name: string, jobs: object[], options: { returnId: true }): Promise<string[] | null>;
  getQueue(name: string): Promise<{ policy?: string | undefined } | null>;
}

const DAY_SECONDS = 86_400;

const DEFAULTS: Required<PgBossJobOptions> = {
  // Ten doubling waits take at least 85 minutes, and 71 of an hour follow.
  retryLimit: 81,
  retryDelay: 5,
  retryBackoff: true,
  retryDelayMax: 3600,
  // pg-boss would delete, without a word, a job that no worker took within 14 days.
  retentionSeconds: 3650 * DAY_SECONDS,
  deleteAfterSeconds: 30 * DAY_SECONDS,
  // Without it, the job of a killed worker stays active for 15 minutes.
  heartbeatSeconds: 30,
};

/** The others drop a job while another one waits, or demand a key for each. */
const KEEPING_POLICIES = ['standard', 'singleton'];

/**
 * Stores jobs in the pg-boss queue of this name, which you create with `boss.createQueue(name)`.
 * A job is retried with growing waits for three days, and kept for 30 if it still fails.
 */
export function pgBossQueue(
  boss: PgBossClient,
  name: string,
  options: PgBossJobOptions = {},
): Queue {
  if (typeof boss?.insert !== 'function' || typeof name !== 'string' || name === '') {
    throw new TypeError("Pass a PgBoss and a queue's name: pgBossQueue(boss, 'webhooks').");
  }
  // `touch` came with heartbeats. Before those, `insert` did not say which jobs it had dropped.
  if (!('touch' in boss)) {
    throw new TypeError(
      'pgBossQueue needs pg-boss 12.12 or newer, which needs Node.js 22. Run: npm install pg-boss@12',
    );
  }
  checkOptionNames(options, Object.keys(DEFAULTS));
  const settings = { ...DEFAULTS, ...options };
  const subject = `The pg-boss queue ${JSON.stringify(name)}`;
  const fix = `Create it with boss.createQueue(${JSON.stringify(name)}) and no policy.`;

  return {
    maxBatch: 500,
    async add(jobs: Job[]): Promise<void> {
      const rows = jobs.map((data) => ({ ...settings, data }));
      const stored = (await boss.insert(name, rows, { returnId: true }))?.length ?? 0;
      if (stored !== jobs.length) {
        throw new Error(`${subject} dropped a job, as its policy lets only one wait. ${fix}`);
      }
    },
    async ready(): Promise<void> {
      const queue = await boss.getQueue(name);
      if (queue === null) throw new Error(`${subject} does not exist. ${fix}`);
      if (!KEEPING_POLICIES.includes(queue.policy ?? 'standard')) {
        throw new Error(`${subject} has the policy "${queue.policy}", which refuses jobs. ${fix}`);
      }
      // It stores nothing, but needs the same rights as a real write.
      await boss.insert(name, [], { returnId: true });
    },
  };
}
