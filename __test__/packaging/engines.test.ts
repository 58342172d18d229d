// Processes on different engines may share a store and a queue.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { deliveryFrom } from '../ecosystem/senders/deliveries';
import { noWasm } from '../support/packages';
import { succeed } from '../support/process';
import { SENDERS } from '../support/senders';

const time = 1_800_000_000_000;

test('both engines store the same keys and jobs, for every sender', { skip: noWasm }, async () => {
  const deliveries = SENDERS.map(({ name }) => {
    const { body, headers } = deliveryFrom(name, { time });
    return { name, time, request: { body: String(body), headers } };
  });
  const args = [require.resolve('tsx/cli'), join(__dirname, 'stored-values.ts')];
  const storedBy = async (engine) => {
    const options = { input: JSON.stringify(deliveries), env: { HOOKVOUCH_ENGINE: engine } };
    const printed = JSON.parse(await succeed(process.execPath, args, options));
    assert.equal(printed.engine, engine);
    return printed.stored;
  };
  const [native, wasm] = await Promise.all([storedBy('native'), storedBy('wasm')]);
  for (const { name, definition } of SENDERS) {
    const { answers, claims, jobs } = native[name];
    assert.match(answers.join(), /^20\d handled,20\d queued$/, name);
    assert.equal(jobs.length, 1, name);
    assert.match(claims[0].key, /^[\da-f]{32}$/, name);
    // Where no delivery is a repeat, each gets a random key.
    const comparable = (stored) =>
      JSON.stringify(stored, (member, value) =>
        member === 'key' && definition.duplicates === 'never' ? 'random' : value,
      );
    assert.equal(comparable(wasm[name]), comparable(native[name]));
  }
});
