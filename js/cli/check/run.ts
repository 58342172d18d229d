import type { TestAttempt } from '../../api';
import { isAccepted } from '../../testing/transport';
import { noAnswer } from '../command';
import { FORGED } from './forged';
import { GENUINE } from './genuine';
import { Kit, type Probe, type Target } from './kit';

export interface Finding {
  name: string;
  must: 'accept' | 'refuse';
  status: number | undefined;
  result: 'pass' | 'warn' | 'fail';
  fix?: string;
}

type Judgement = Pick<Finding, 'result' | 'fix'>;

export async function checkReceiver(target: Target): Promise<Finding[]> {
  const kit = new Kit(target);
  const findings: Finding[] = [];
  const groups = [
    { must: 'accept', probes: GENUINE, judge: judgeGenuine },
    { must: 'refuse', probes: FORGED, judge: judgeForged },
  ] as const;
  for (const { must, probes, judge } of groups) {
    for (const probe of probes.filter(({ appliesTo }) => appliesTo?.(kit.scheme) ?? true)) {
      const attempts = [await probe.send(kit)].flat();
      const { status, reply } = attempts.at(-1)!;
      if (status === undefined && findings.length === 0) throw noAnswer(reply);
      findings.push({ name: probe.name, must, status, ...judge(probe, attempts) });
    }
  }
  return findings;
}

const NO_ANSWER =
  'The receiver gave no answer: it may have crashed or hung. Catch every error in the route.';

function judgeGenuine({ fix, isOnlyWarning }: Probe, attempts: TestAttempt[]): Judgement {
  const { status } = attempts.at(-1)!;
  if (isAccepted({ status })) {
    return attempts.length === 1
      ? { result: 'pass' }
      : { result: 'warn', fix: `It took the sender's one resend. ${fix}` };
  }
  if (isOnlyWarning?.(status)) return { result: 'warn', fix };
  if (status === undefined) return { result: 'fail', fix: NO_ANSWER };
  return {
    result: 'fail',
    fix: status < 400 ? 'Senders follow no redirect. Give them the final URL.' : fix,
  };
}

function judgeForged({ fix }: Probe, attempts: TestAttempt[]): Judgement {
  const { status } = attempts.at(-1)!;
  if (status === undefined) return { result: 'fail', fix: NO_ANSWER };
  if (isAccepted({ status })) return { result: 'fail', fix };
  if (status >= 400 && status < 500) return { result: 'pass' };
  return {
    result: 'warn',
    fix: 'It was not accepted, but answer 401 or 400: any other status looks like a fault of yours.',
  };
}
