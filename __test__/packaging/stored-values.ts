// Prints all that a receiver gives its store and its queue, for one fixed delivery from each sender.
import { readFileSync } from 'node:fs';
import { engine } from 'hookvouch';
import { receiverFor } from '../support/sender-receiver';

async function main() {
  const stored = {};
  for (const { name, time, request } of JSON.parse(readFileSync(0, 'utf8'))) {
    const seen = (stored[name] = { claims: [], jobs: [] });
    const store = {
      claim(entry) {
        seen.claims.push({ scope: entry.scope, key: entry.key, fingerprint: entry.fingerprint });
        return { tx: undefined, complete() {}, release() {} };
      },
      remember() {},
      forget() {},
    };
    const queue = { add: async (jobs) => seen.jobs.push(...jobs) };
    const options = { namespace: 'año', store, now: () => time };
    seen.answers = [
      await receiverFor(name, options).send(request),
      await receiverFor(name, { ...options, queue }).send(request),
    ];
  }
  console.log(JSON.stringify({ engine, stored }));
}

void main();
