// What either engine must survive. On WebAssembly, each of these replaces the instance.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createVerifier, defineScheme, engine, webhooks } from 'hookvouch';
import { event, KEY, ROOT, signed } from '../support/fixtures';
import { execute, succeed } from '../support/process';
import { recording } from '../support/receiver';

const scheme = defineScheme({
  name: 'acme',
  signature: { headers: ['signature'], encoding: 'hex' },
  signed: '{body}',
  id: { field: 'id' },
});

test('verifiers, definitions and marks outlive a body that is larger than the memory that is kept', async () => {
  const validUntil = new Date(Date.now() + 600_000);
  const verifier = createVerifier({ scheme, secrets: { secret: KEY, validUntil } });
  const { send } = recording({ scheme });
  const content = event();
  const small = signed(scheme, content);
  const delivery = verifier.verify(small.body, small.headers);
  assert.equal(await send(small), '200 handled');

  validUntil.setTime(0);
  const large = signed(scheme, Buffer.alloc(40 << 20, ' '));
  assert.equal(verifier.verify(large.body, large.headers).secretIndex, 0);
  assert.deepEqual([delivery.id, verifier.parse(small.body, small.headers)], [content.id, content]);
  assert.equal(await send(small), '200 duplicate');
});

test(
  'after a trap, the next call works',
  { skip: engine !== 'wasm' && 'only WebAssembly traps' },
  async () => {
    const program = `
    const { createVerifier, webhooks } = require('hookvouch');
    const verifier = createVerifier({ scheme: 'utilia', secrets: 'key' });
    const { body, headers } = webhooks.sign({ event: 'PAID' }, 'key', { scheme: 'utilia' });
    try { verifier.verify(Buffer.alloc(20 << 20), headers); }
    catch (error) { console.log(error.cause.name, error.status); }
    console.log(verifier.parse(body, headers).event);`;
    const { stdout, stderr } = await execute(
      process.execPath,
      ['--wasm-max-mem-pages=160', '-e', program],
      { cwd: ROOT },
    );
    assert.equal(stdout, 'RuntimeError undefined\nPAID\n', stderr);
  },
);

test('calls go on working once they are optimised, and their verifiers collected', async () => {
  const program = `
    const { createVerifier, webhooks } = require('hookvouch');
    const scheme = 'stripe';
    const kept = createVerifier({ scheme, secrets: 'key0' }).verify;
    (async () => {
      for (let count = 0; count < 20_000; count++) {
        const key = 'key' + count;
        const { body, headers } = webhooks.sign({ text: 'é'.repeat(count % 50) }, key, { scheme });
        webhooks.verify(body, headers, ['other', key], { scheme });
        try { webhooks.verify(body, headers, 'other', { scheme }); process.exit(1); } catch {}
        if (count % 10 === 0) createVerifier({ scheme, secrets: key }).verify(body, headers);
        if (count % 5000 === 0) await new Promise((resolve) => setTimeout(resolve, 1, gc()));
      }
      const { body, headers } = webhooks.sign({ type: 'paid' }, 'key0', { scheme });
      console.log(kept(body, headers).type);
    })();`;
  assert.equal(
    await succeed(process.execPath, ['--expose-gc', '-e', program], { cwd: ROOT }),
    'paid',
  );
});

test('a signature header that ends in NUL and more text is refused', () => {
  for (const name of ['utilia', 'stripe', 'github']) {
    const { body, headers } = signed(name);
    for (const header of Object.keys(headers).filter((it) => it.includes('signature'))) {
      const changed = { ...headers, [header]: `${headers[header]}\0more` };
      assert.throws(() => webhooks.verify(body, changed, KEY, { scheme: name }), {
        code: 'WEBHOOK_HEADERS_INVALID',
      });
    }
  }
});
