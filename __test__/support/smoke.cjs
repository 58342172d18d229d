// node smoke.cjs <engine>: the verdict cases and a receiver, through the installed package, on any
// runtime. It fails unless the package chose that engine.
const assert = require('node:assert/strict');
const hookvouch = require('hookvouch');
const { CASES, checkCase } = require('./verdicts.cjs');

async function main() {
  assert.equal(hookvouch.engine, process.argv[2]);
  for (const expected of CASES) checkCase(hookvouch, expected);
  const options = { scheme: 'standard-webhooks', secrets: 'whsec_a2V5' };
  const receiver = hookvouch.createReceiver({ ...options, otherwise() {} });
  const request = hookvouch.webhooks.sign({ type: 'paid' }, options.secrets, {
    scheme: options.scheme,
  });
  for (const outcome of ['handled', 'duplicate']) {
    const response = await receiver.fetch(
      new Request('http://localhost/', { method: 'POST', ...request }),
    );
    assert.deepEqual(await response.json(), { outcome });
  }
  const { bun, deno, node } = process.versions;
  console.log(`${CASES.length} cases passed on ${bun ?? deno ?? node}, ${hookvouch.engine}`);
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
