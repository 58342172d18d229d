// Far more deliveries than the store can take, for a long time.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { atRate, inLanes, percentile } from './load';
import { audit, delivery, proxyTo, startProcess, tally } from './rig';

const HANDLER_MS = 200;
const ROUND_TRIP_MS = 10;
const REDIS_COMMAND_MS = 8;

/** Redis outruns any load that one machine can make, so this lets it take its commands only slowly. */
async function slowed(t, redis) {
  let freeAt = 0;
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: redis.port, host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) socket.on('error', () => {});
    far.pipe(near).on('close', () => far.destroy());
    const commands = [];
    near.setEncoding('latin1').on('data', (text) => {
      for (const command of text.split(/(?=\*\d+\r\n\$)/)) {
        commands.push(command);
        freeAt = Math.max(freeAt, performance.now()) + REDIS_COMMAND_MS;
        setTimeout(() => far.write(commands.shift(), 'latin1'), freeAt - performance.now()).unref();
      }
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => void server.close());
  return { url: `redis://127.0.0.1:${server.address().port}` };
}

/** The 200s a second that arrived in the second half of this time, when any backlog had built up. */
function handledRate(replies, start, seconds) {
  const inTime = replies.filter(({ status, sentAt, ms }) => {
    const share = (sentAt + ms - start) / (1000 * seconds);
    return status === 200 && share >= 0.5 && share < 1;
  });
  return inTime.length / (seconds / 2);
}

/** Measures the capacity, and gives a function that offers a multiple of it. */
export async function overloadable(t, database, measureSeconds) {
  const { url } = database.url.startsWith('redis')
    ? await slowed(t, database)
    : await proxyTo(t, database, ROUND_TRIP_MS);
  const receiver = await startProcess(t, { storeUrl: url, handlerMs: HANDLER_MS });
  const accepted = [];
  let next = 0;
  async function send() {
    const number = next++;
    const reply = await receiver.send(delivery('utilia', number));
    if (reply.status === 200) accepted.push(number);
    return reply;
  }

  await send();
  // Enough senders to keep the store busy, and few enough that none is refused.
  const lanes = 18;
  const start = performance.now();
  const steady = await inLanes(
    lanes,
    () => performance.now() - start < 1000 * measureSeconds,
    send,
  );
  const fullTurns = steady.slice(lanes).map(({ ms }) => ms);
  const capacity = (1000 * lanes * fullTurns.length) / fullTurns.reduce((sum, ms) => sum + ms);

  return async (times, seconds) => {
    const begun = performance.now();
    const replies = await atRate(times * capacity, seconds, send);
    const refusalTimes = replies.filter(({ status }) => status !== 200).map(({ ms }) => ms);
    return {
      capacity,
      handled: handledRate(replies, begun, seconds),
      statuses: [...new Set(replies.map(({ status }) => status))].toSorted(),
      answers: tally(replies),
      medianRefusalMs: percentile(refusalTimes, 50),
      slowRefusalMs: percentile(refusalTimes, 99),
      ...(await audit(database, accepted)),
    };
  };
}
