export { bullmqQueue, type BullmqClient } from './bullmq';
export { pgBossQueue, type PgBossClient, type PgBossJobOptions } from './pg-boss';
export type { Job, Queue } from './queue';
