import { toBytes } from '../body';
import { copyOf, decodeText } from '../bytes';
import { checkFunction, checkOptionNames, readNow, readNumber } from '../options';
import { checkSigningKey, toBodyBytes } from '../sign';
import { hasTimeInBody, typeOf, withTime } from './body';
import { canOverlap, isAccepted, willRetry } from './conduct';
import { DAY_MS, Endpoint } from './endpoint';
import { shakeHands } from './handshake';
import { KeyRing } from './key-ring';
import type {
  TestAttempt,
  TestDelivery,
  TestHandshake,
  TestSender,
  TestSenderOptions,
} from './types';

interface Sent extends TestDelivery {
  state: TestDelivery['state'];
  status: number | undefined;
  attempts: TestAttempt[];
}

interface Content {
  bodyAt(now: number): object;
  type: string | undefined;
  tries: number;
}

/** A stand-in for the real sender, for your own tests. */
export function createTestSender(options: TestSenderOptions): TestSender {
  checkOptionNames(options, ['scheme', 'secret', 'to', 'url', 'verifyToken', 'now', 'timeoutMs']);
  checkFunction('now', options.now);
  const endpoint = new Endpoint(options);
  const { scheme, definition } = endpoint;
  const { renewal, signature } = definition;
  const now = (): number => readNow(options.now?.());
  checkSigningKey(scheme, options.secret);
  const keys = new KeyRing(options.secret);
  const sent = new Map<Sent, Content>();

  /** Keeps a copy, because the caller may change its own before a retry. */
  function keep(given: unknown): Content['bodyAt'] {
    const body = given instanceof URLSearchParams ? given.toString() : given;
    const bytes = copyOf(toBodyBytes(body));
    if (toBytes(body) !== undefined || !hasTimeInBody(definition)) return () => bytes;
    return (time) => withTime(definition, JSON.parse(decodeText(bytes)), time);
  }

  async function attempt(delivery: Sent, content: Content): Promise<Sent> {
    const signing = { now: now(), id: delivery.id, type: content.type };
    const body = content.bodyAt(signing.now);
    const live = keys.live(signing.now);
    const request = endpoint.sign(body, live, signing);

    const deliverWith = async (usesCurrentKey: boolean): Promise<void> => {
      const headers = { ...request.headers };
      if (!usesCurrentKey && signature.listHeader !== undefined) {
        const name = scheme.headers[0]!;
        headers[name] = endpoint.sign(body, live[1], signing).headers[name]!;
      }
      const answer = await endpoint.deliver({ ...request, headers });
      delivery.attempts.push(answer);
      delivery.status = answer.status;
    };

    const usesCurrentKey = keys.hasMoved || live.length === 1;
    await deliverWith(usesCurrentKey);
    if (live.length > 1 && renewal?.resendsAfter?.some((status) => status === delivery.status)) {
      await deliverWith(!usesCurrentKey);
      if (isAccepted(definition, delivery.status)) keys.hasMoved = !usesCurrentKey;
    }

    const { status } = delivery;
    const tries = ++content.tries;
    if (isAccepted(definition, status)) delivery.state = 'delivered';
    else {
      const type = typeOf(scheme, definition, request);
      delivery.state = willRetry(definition, { status, tries, type }) ? 'pending' : 'lost';
    }
    return delivery;
  }

  return {
    async send(body, sendOptions = {}) {
      checkOptionNames(sendOptions, ['id', 'type']);
      const content = { bodyAt: keep(body), type: sendOptions.type, tries: 0 };
      const delivery: Sent = {
        id: sendOptions.id ?? crypto.randomUUID(),
        state: 'pending',
        status: undefined,
        attempts: [],
      };
      await attempt(delivery, content);
      sent.set(delivery, content);
      return delivery;
    },
    async retry() {
      const pending = [...sent].filter(([delivery]) => delivery.state === 'pending');
      for (const [delivery, content] of pending) await attempt(delivery, content);
      return pending.map(([delivery]) => delivery);
    },
    async resend(delivery) {
      const content = sent.get(delivery as Sent);
      if (content === undefined)
        throw new TypeError("resend() takes a delivery from this sender's send().");
      return attempt(delivery as Sent, content);
    },
    async handshake() {
      const time = now();
      const { verifyToken } = options;
      const credentials = { secret: keys.live(time)[0], verifyToken, now: time };
      const results: TestHandshake[] = [];
      for (const handshake of definition.handshakes ?? [])
        results.push(await shakeHands(endpoint, handshake, credentials));
      return results;
    },
    renewKey(secret, renewOptions = {}) {
      checkOptionNames(renewOptions, ['overlapDays']);
      const days = readNumber(
        'overlapDays',
        renewOptions.overlapDays,
        renewal?.overlapDays ?? 0,
        0,
      );
      if (days > 0 && !canOverlap(definition)) {
        throw new RangeError(
          `${scheme.name} renews a key with no overlap, so \`overlapDays\` must be 0.`,
        );
      }
      checkSigningKey(scheme, secret);
      keys.renew(secret, now() + days * DAY_MS);
    },
    moveToNewKey: () => void (keys.hasMoved = true),
    retirePreviousKey: () => keys.endOverlap(),
    get keyState() {
      return keys.state(now());
    },
    get deliveries() {
      return [...sent.keys()];
    },
  };
}
