import { SENDER_NAMES } from '../../../js/senders';
import { testEveryCommand } from '../../support/every-command';

for (const scheme of SENDER_NAMES) testEveryCommand(scheme);
