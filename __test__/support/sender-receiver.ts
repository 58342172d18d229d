import { createReceiver } from 'hookvouch';
import { senderNamed } from './senders';

export const VERIFY_TOKEN = 'chosen-by-the-user';

/**
 * A receiver for a built-in sender, with a handler under each of `names`, or else `otherwise`.
 * It tells outcomes from the reports, because some senders must get an empty answer.
 */
export function receiverFor(name, { names = [], isWorker, ...more } = {}) {
  const { secret, options, definition } = senderNamed(name);
  const runs = [];
  const reports = [];
  const handler =
    (on) =>
    (event, { delivery, tenant }) =>
      void runs.push({ on, event, id: delivery.id, type: delivery.type, tenant });
  const receiver = createReceiver({
    ...options,
    ...(!isWorker && { secrets: secret }),
    ...(definition.handshakes?.some(({ token }) => token) && { verifyToken: VERIFY_TOKEN }),
    ...(names.length > 0
      ? { on: Object.fromEntries(names.map((on) => [on, handler(on)])) }
      : { otherwise: handler('otherwise') }),
    onOutcome: (report) => void reports.push(report),
    ...more,
  });
  const answer = ({ body = '', headers = {}, method = 'POST', path = '/webhooks' }) =>
    receiver.handle({ body, headers, method, path });
  return {
    receiver,
    runs,
    reports,
    answer,
    /** Such as `200 handled`, with an outcome for each event of a batch. */
    async send(request) {
      const before = reports.length;
      const { status } = await answer(request);
      return [status, ...reports.slice(before).map(({ outcome }) => outcome)].join(' ');
    },
  };
}
