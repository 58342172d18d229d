// What docs/guides/your-own-sender.md promises, with the definitions that it shows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';
import { defineScheme } from 'hookvouch';
import saved from '../../examples/schemes/acme.json';
import { hmac, KEY, signed } from '../support/fixtures';
import { recording } from '../support/receiver';
import { sample } from '../support/samples';

function definitionWith(text) {
  const code = sample('docs/guides/your-own-sender.md', text);
  return runInThisContext(`(${/defineScheme\((.*?)\);/s.exec(code)[1]})`);
}

function fromAcme(content) {
  const [body, time] = [JSON.stringify(content), Math.floor(Date.now() / 1000)];
  return { body, headers: { 'acme-signature': `t=${time},v1=${hmac(KEY, time, body)}` } };
}

const paid = (id, order) => ({ id, type: 'order.paid', data: { order } });

test('the first definition is the saved one, and receives the request that is shown', async () => {
  assert.deepEqual(definitionWith('createReceiver'), saved);
  const { send } = recording({ scheme: defineScheme(saved) });
  assert.equal(await send(fromAcme(paid('evt_1', '1001'))), '200 handled');
});

test('the second answers the ping and splits a batch', async () => {
  const { receiver, events } = recording({ scheme: defineScheme(definitionWith('handshakes')) });
  assert.equal((await receiver.handle(fromAcme({ type: 'ping', challenge: 'abc' }))).body, 'abc');
  const batch = [paid('evt_1', '1001'), paid('evt_2', '1002')];
  assert.equal((await receiver.handle(fromAcme({ events: batch }))).status, 200);
  assert.deepEqual(events, batch);
});

test('each choice of what counts as a repeat does what the table says', async () => {
  const { id, timestamp: _, ...base } = { ...saved, signed: '{body}' };
  const deliveries = [paid('a', '1'), paid('a', '1'), paid('a', '2')];
  for (const [more, runs] of [
    [{ id }, 1],
    [{ id, duplicates: 'id-and-body' }, 2],
    [{ duplicates: 'body' }, 2],
    [{ duplicates: 'never' }, 3],
  ]) {
    const scheme = defineScheme({ ...base, ...more });
    const { receiver, events } = recording({ scheme });
    for (const content of deliveries) await receiver.handle(signed(scheme, content));
    assert.equal(events.length, runs, JSON.stringify(more));
  }
  assert.throws(() => recording({ scheme: defineScheme(base) }), /duplicates/);
});
