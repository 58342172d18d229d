import { test } from 'node:test';
import { signedAs } from '../ecosystem/senders/deliveries';
import { receiveFromSevenSenders } from '../support/one-app';

// The Python suite runs this again with a delivery from UTILIA's own SDK.
test('one Express app receives from UTILIA, Stripe, Twilio, SendGrid, Discord, Zoom and Meta', (t) =>
  receiveFromSevenSenders(t, (body, key) => signedAs('utilia', body, { key })));
