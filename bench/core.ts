import { createVerifier, webhooks } from 'hookvouch';
import { requireVendor } from '../__test__/ecosystem';
import { KEY, OTHER_KEY, requestHeaders, tableBodies } from './bodies';
import { formatTime, printTable, race, ratio } from './harness';
import { tunedVerifier } from './node-crypto';

const ROWS = [
  {
    work: '`createVerifier().verify`',
    ours: 'prepared',
    theirs: 'tuned',
    floors: [4, 2.5, 1.3, 1.05],
  },
  { work: '`webhooks.verify`', ours: 'verify', theirs: 'tuned', floors: [2.5, 2, 1.25, 1.05] },
  {
    work: '`createVerifier().verify`, then `.type`',
    ours: 'type',
    theirs: 'stripe',
    floors: [4, 3, 2, 2],
  },
  { work: '`webhooks.parse`', ours: 'parse', theirs: 'stripe', floors: [2.2, 1.6, 1.15, 1.05] },
  {
    work: 'Refusing a forgery',
    ours: 'refusal',
    theirs: 'stripeRefusal',
    floors: [2, 2, 1.5, 1.3],
  },
] as const;

const RIVALS = { tuned: 'tuned', stripe: 'Stripe', stripeRefusal: 'Stripe' };

function refusal(work: () => unknown): unknown {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('A forgery passed.');
}

function measure(body: Buffer) {
  const stripe = requireVendor('stripe').webhooks;
  const verifier = createVerifier({ scheme: 'utilia', secrets: KEY });
  const tuned = tunedVerifier(KEY);
  const headers = requestHeaders(body, 'utilia');
  const forged = requestHeaders(body, 'utilia', OTHER_KEY);
  const stripeHeader = requestHeaders(body, 'stripe')['stripe-signature'];
  const stripeForged = requestHeaders(body, 'stripe', OTHER_KEY)['stripe-signature'];
  return race({
    prepared: () => verifier.verify(body, headers),
    verify: () => webhooks.verify(body, headers, KEY),
    tuned: () => tuned(body, headers),
    type: () => verifier.verify(body, headers).type,
    parse: () => webhooks.parse(body, headers, KEY),
    stripe: () => stripe.constructEvent(body, stripeHeader, KEY),
    refusal: () => refusal(() => webhooks.parse(body, forged, KEY)),
    stripeRefusal: () => refusal(() => stripe.constructEvent(body, stripeForged, KEY)),
  });
}

export type CoreTimes = Awaited<ReturnType<typeof measure>>;

export async function core(): Promise<Record<string, CoreTimes>> {
  const bySize: Record<string, CoreTimes> = {};
  for (const [size, body] of Object.entries(tableBodies())) bySize[size] = await measure(body);
  printTable(
    'How many times faster, with our time a call',
    ['Work', 'Against', ...Object.keys(bySize)],
    ROWS.map(({ work, ours, theirs, floors }) => [
      work,
      RIVALS[theirs],
      ...Object.values(bySize).map(
        (times, column) =>
          `${ratio(times[theirs], times[ours], floors[column]!)} (${formatTime(times[ours])})`,
      ),
    ]),
  );
  return bySize;
}
