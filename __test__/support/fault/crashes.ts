// Three receiver processes share a store and take events while they and the store are killed.
import { setTimeout } from 'node:timers/promises';
import { KEY, signed } from '../fixtures';
import { inLanes, onTheWire } from './load';
import { audit, delivery, proxyTo, spread, startProcesses, tally } from './rig';

const SENDERS = 48;
const TIME_LIMIT_MS = 240_000;

/** Every tenant has its own key and uses every id. */
function tenantsDelivery(scheme, number, tenants) {
  const tenant = `tenant-${(number >> 1) % tenants}`;
  const id = `${Math.floor(number / (2 * tenants))}`;
  const body = { number, installation: { id: tenant } };
  return onTheWire(
    signed(scheme, body, { id, type: 'push' }, KEY + tenant),
    `/${scheme}/${tenant}`,
  );
}

export async function crashRun(t, database, { events, kills, restarts, tenants, delayMs }) {
  const { url } = delayMs ? await proxyTo(t, database, delayMs) : database;
  const receivers = await startProcesses(t, 3, {
    storeUrl: url,
    misbehaves: true,
    hasTenants: tenants > 0,
  });
  const deadline = performance.now() + TIME_LIMIT_MS;
  const replies = [];
  let [started, requests] = [0, 0];

  async function deliver(number) {
    const scheme = number % 2 ? 'utilia' : 'fullclass';
    while (performance.now() < deadline) {
      const request = tenants ? tenantsDelivery(scheme, number, tenants) : delivery(scheme, number);
      const reply = await receivers[requests++ % receivers.length].send(request);
      replies.push(reply);
      if (reply.status === 200 || reply.status === 401) return;
      await setTimeout(100);
    }
  }

  /** One to five copies: all at once for a third of the events, else one after another. */
  async function send(number) {
    started++;
    const copies = Array(1 + (number % 5)).fill(number);
    if (number % 3 === 0) await Promise.all(copies.map(deliver));
    else for (const copy of copies) await deliver(copy);
    return number;
  }

  const progress = () => started / events;
  const [numbers] = await Promise.all([
    inLanes(SENDERS, (next) => next < events, send),
    spread(kills, progress, (time) => receivers[time % receivers.length].killAndRestart()),
    spread(restarts, progress, () => database.crash().then(database.start)),
  ]);
  return {
    requests,
    answers: tally(replies),
    crashes: receivers.reduce((sum, { crashes }) => sum + crashes(), 0),
    ...(await audit(database, numbers)),
  };
}
