// A genuine sender in a process of its own, so that the work of making load is not in its times.
import { setTimeout } from 'node:timers/promises';
import { webhooks } from 'hookvouch';

const [url, key] = process.argv.slice(2);
process.on('disconnect', () => process.exit());

for (let number = 0; ; number++, await setTimeout(50)) {
  const { body, headers } = webhooks.sign({ number }, key, { scheme: 'fullclass', type: 'push' });
  const sentAt = performance.now();
  const { status } = await fetch(url, { method: 'POST', body, headers }).catch(() => ({
    status: 0,
  }));
  process.send({ status, ms: performance.now() - sentAt });
}
