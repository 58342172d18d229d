import type * as Api from '../api';
import { checkFunction, checkOptionNames, readNow, readNumber } from '../options';
import { resolveScheme } from '../schemes';
import { sign, toBodyBytes } from '../sign';
import { prepareCheck } from '../verify';
import { conductOf } from './conduct';
import { KeyRing } from './key-ring';
import { DEFAULT_TIMEOUT_MS, isAccepted, toTransport } from './transport';

const DAY_MS = 86_400_000;

interface Sent extends Api.TestDelivery {
  state: Api.TestDelivery['state'];
  status: number | undefined;
  attempts: Api.TestAttempt[];
}

interface Content {
  body: Buffer;
  type: string | undefined;
}

export function createTestSender(options: Api.TestSenderOptions): Api.TestSender {
  checkOptionNames(options, ['scheme', 'secret', 'to', 'now', 'timeoutMs']);
  checkFunction('now', options.now);
  const scheme = resolveScheme(options.scheme);
  const conduct = conductOf(scheme);
  const post = toTransport(
    options.to,
    Math.ceil(readNumber('timeoutMs', options.timeoutMs, DEFAULT_TIMEOUT_MS, 1, DAY_MS)),
  );
  const now = (): number => readNow(options.now?.());
  prepareCheck(scheme, [options.secret], 0);
  const keys = new KeyRing(options.secret);
  const sent = new Map<Sent, Content>();

  async function attempt(delivery: Sent, { body, type }: Content): Promise<Sent> {
    const settings = { scheme: options.scheme, now: now(), id: delivery.id, type };
    const live = keys.live(settings.now);
    const request = sign(body, live, settings);

    const postWith = async (usesCurrentKey: boolean): Promise<void> => {
      const headers = { ...request.headers };
      if (!usesCurrentKey && scheme.habits.listHeader !== null) {
        const name = scheme.signature.headers[0]!;
        headers[name] = sign(body, live[1], settings).headers[name]!;
      }
      const answer = await post({ body: request.body, headers });
      delivery.attempts.push(answer);
      delivery.status = answer.status;
    };

    const usesCurrentKey = keys.hasMoved || live.length === 1;
    await postWith(usesCurrentKey);
    if (live.length > 1 && conduct.resendsAfter.some((status) => status === delivery.status)) {
      await postWith(!usesCurrentKey);
      if (isAccepted(delivery)) keys.hasMoved = !usesCurrentKey;
    }
    delivery.state = isAccepted(delivery)
      ? 'delivered'
      : conduct.givesUp(delivery.status)
        ? 'lost'
        : 'pending';
    return delivery;
  }

  return {
    async send(body, sendOptions = {}) {
      checkOptionNames(sendOptions, ['id', 'type']);
      const content = { body: Buffer.from(toBodyBytes(body)), type: sendOptions.type };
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
    renewKey(secret, renewOptions = {}) {
      checkOptionNames(renewOptions, ['overlapDays']);
      const days = readNumber(
        'overlapDays',
        renewOptions.overlapDays,
        conduct.defaultOverlapDays,
        0,
      );
      if (days > 0 && !conduct.canOverlap) {
        throw new RangeError(
          `${scheme.name} renews a key with no overlap, so \`overlapDays\` must be 0.`,
        );
      }
      prepareCheck(scheme, [secret], 0);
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
