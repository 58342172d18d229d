// One sender of each kind. __test__/slow/command takes all of them.
import { testEveryCommand } from '../support/every-command';

for (const scheme of [
  'utilia',
  'fullclass',
  'slack',
  'discord',
  'sendgrid',
  'twilio',
  'hubspot',
  'linear',
  'meta',
])
  testEveryCommand(scheme);
