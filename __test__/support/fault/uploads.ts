// Strangers send the costliest uploads that they can to a receiver with a small heap.
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { KEY, OTHER_KEY, signed } from '../fixtures';
import { eventually, start, stop } from '../process';
import { head } from './load';
import { startProcess } from './rig';

const HEAP_CAP = ['--max-old-space-size=96'];
const FILLER = Buffer.alloc(5_000_000, 'x');

/** They pass every check that comes before the body. */
const plausibleHeaders = () => signed('fullclass', {}, { type: 'push' }, OTHER_KEY).headers;

/** `status` is set once the server answers. `ended` resolves when all is sent or the server hangs up. */
function upload(t, port, headers, ...parts) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  t.after(() => socket.destroy());
  const state = { status: undefined };
  state.answered = new Promise((resolve) => {
    socket.once('data', (bytes) => resolve((state.status = Number(`${bytes}`.slice(9, 12)))));
    socket.once('close', resolve);
  });
  for (const part of [head('/fullclass', headers), ...parts]) socket.write(part);
  const sent = new Promise((resolve) => socket.write('', resolve));
  state.ended = Promise.race([sent, state.answered]);
  return state;
}

async function startCapped(t) {
  const receiver = await startProcess(t, {}, HEAP_CAP);
  const idle = await receiver.memory();
  async function growth() {
    const { heldMb, peakMb } = await receiver.memory();
    return { heldMb: Math.round(heldMb - idle.heldMb), peakMb: Math.round(peakMb - idle.peakMb) };
  }
  return { ...receiver, growth };
}

export async function oneByteChunks(t, bytes) {
  const receiver = await startCapped(t);
  const headers = { ...plausibleHeaders(), 'transfer-encoding': 'chunked' };
  const chunks = Buffer.alloc(6 * bytes, '1\r\nx\r\n');
  const status = await upload(t, receiver.port, headers, chunks, '0\r\n\r\n').answered;
  return { status, ...(await receiver.growth()) };
}

/** Each upload stops one byte short of its length. Genuine deliveries are sent all the while. */
export async function stalledUploads(t, count, isPlausible) {
  const receiver = await startCapped(t);
  const headers = { ...(isPlausible && plausibleHeaders()), 'content-length': FILLER.length + 1 };
  const url = `http://127.0.0.1:${receiver.port}/fullclass`;
  const sender = start(process.execPath, [join(__dirname, 'bystander.mjs'), url, KEY], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  t.after(() => stop(sender));
  await once(sender, 'message');
  const genuine = [];
  sender.on('message', (reply) => genuine.push(reply));

  const uploads = Array.from({ length: count }, () => upload(t, receiver.port, headers, FILLER));
  await Promise.all(uploads.map(({ ended }) => ended));
  const sentSoFar = genuine.length;
  await eventually(() => genuine.length >= sentSoFar + 5);
  await stop(sender);
  return {
    stillOpen: uploads.filter(({ status }) => status === undefined).length,
    refusals: [...new Set(uploads.map(({ status }) => status).filter(Boolean))],
    genuine: [...new Set(genuine.map(({ status }) => status))],
    slowestGenuineMs: Math.round(Math.max(...genuine.map(({ ms }) => ms))),
    ...(await receiver.growth()),
  };
}
