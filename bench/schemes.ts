import { createVerifier, webhooks } from 'hookvouch';
import { VENDORS } from '../__test__/ecosystem/senders';
import { generatedBody, KEY, realBody, requestHeaders } from './bodies';
import { printTable, race, ratio } from './harness';

const WORKS = [
  { work: 'check', call: 'verify', floorAt1Kb: 2 },
  { work: 'parse', call: 'parse', floorAt1Kb: 1.6 },
] as const;

/** Both sides start from the request's bytes, so a library that wants text pays for decoding. */
export async function schemes(): Promise<void> {
  const bodies = { '1 KB': realBody(1000), '27 KB': realBody(27_000), '1 MB': generatedBody(1e6) };
  const rows = [];
  for (const [name, load] of Object.entries(VENDORS)) {
    const vendor = await load();
    const { scheme } = vendor;
    const verifier = createVerifier({ scheme, secrets: KEY });
    for (const { work, call, floorAt1Kb } of WORKS) {
      const theirs = vendor[work]?.(KEY);
      if (theirs === undefined) continue;
      const cells = [];
      for (const [size, body] of Object.entries(bodies)) {
        // Paddle's library refuses anything older than five seconds, and would skip the hash.
        const headers = requestHeaders(body, scheme);
        const times = await race({
          direct: () => webhooks[call](body, headers, KEY, { scheme }),
          prepared: () => verifier[call](body, headers),
          theirs: () => theirs(body.toString(), headers),
        });
        if ((await theirs(body.toString(), headers)) === false) throw new Error(`${name} refused.`);
        const floor = size === '1 KB' ? floorAt1Kb : 1;
        cells.push(
          `${ratio(times.theirs, times.direct, floor)} / ${ratio(times.theirs, times.prepared, floor)}`,
        );
      }
      rows.push([name, `\`${vendor.library}\``, work, ...cells]);
    }
  }
  printTable(
    "How many times faster than the sender's library: webhooks.* / createVerifier",
    ['Scheme', 'Against', 'Work', ...Object.keys(bodies)],
    rows,
  );
}
