import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isUtiliaSample } from 'hookvouch';
import { typeErrors } from '../support/typescript';

test("UTILIA's events narrow by name, and new names and unlisted fields still pass", async (t) => {
  const program = `
    import { createReceiver, webhooks, type UtiliaEvent, type UtiliaEventOf } from 'hookvouch';
    const event = webhooks.parse('', {}, '', { scheme: 'utilia' });
    event satisfies UtiliaEvent;
    event as UtiliaEvent<{ id: string }>;
    event.data.id as string;
    'A_NEW_NAME' satisfies typeof event.event;
    // @ts-expect-error Not every event has an amount.
    event.data.amountCents satisfies number;

    if (event.event === 'CHARGE_SUCCEEDED') {
      event.data satisfies UtiliaEventOf<'CHARGE_SUCCEEDED'>['data'];
      event.data.amountCents satisfies number;
      event.data.id satisfies unknown;
      // @ts-expect-error That is another event's field.
      event.data.mandateId satisfies string;
    }
    switch (event.event) {
      case 'APP_SUBSCRIPTION_ENDED':
        event.data.subscription.plan.key satisfies string;
        break;
      case 'INVOICE_PAID':
        // @ts-expect-error Its fields are not published.
        event.data.invoiceId satisfies string;
        break;
      case 'A_NEW_NAME':
        event.data.anything as string;
    }
    createReceiver({
      scheme: 'utilia',
      secrets: '',
      on: {
        CHARGE_FAILED: ({ data }) => data.willRetry satisfies boolean,
        CHARGE_STARTED: (own: UtiliaEvent<{ mine: string }>) => own.data.mine,
        CHARGE_SUCCEEDED: (any: UtiliaEvent) => any.data.id,
      },
      otherwise: (other) => other.event === 'CHARGE_CANCELLED' && other.data.cancelledBy.length,
    });
    createReceiver({ scheme: 'utilia', secrets: '', otherwise(_: UtiliaEvent<{ mine: string }>) {} });
    declare const added: UtiliaEventOf<'A_NEW_NAME'>;
    // @ts-expect-error Nothing is known of its fields.
    added.data.amountCents satisfies number;`;
  assert.equal(await typeErrors(t, program), '');
});

test('isUtiliaSample knows each mark, and nothing that only looks like one', () => {
  const samples = [{ livemode: false }, { meta: { test: true } }, { event: 'WEBHOOK_TEST' }];
  const others = [
    {},
    null,
    undefined,
    'text',
    { livemode: 0 },
    { meta: null },
    { meta: { test: 'true' } },
  ];
  assert.deepEqual([...samples, ...others].filter(isUtiliaSample), samples);
});
