import type { SchemeDefinition } from '../../definition';
import { isAccepted, isSuccess } from '../../testing/conduct';
import type { TestAttempt, TestHandshake } from '../../testing/types';
import { noAnswer } from '../command';
import { NO_VERIFY_TOKEN } from '../keys';
import { forgedProbes } from './forged';
import { genuineProbes } from './genuine';
import { forgedHandshakeProbes, handshakeName, handshakeProbes, untried } from './handshakes';
import type { Kit, Probe } from './kit';

export interface Finding {
  name: string;
  must: 'accept' | 'refuse';
  status: number | undefined;
  result: 'pass' | 'warn' | 'fail';
  fix?: string;
}

type Judgement = Pick<Finding, 'result' | 'fix'>;

export async function checkReceiver(kit: Kit): Promise<Finding[]> {
  const findings: Finding[] = [];
  const groups = [
    ['accept', judgeGenuine, [...genuineProbes(kit), ...handshakeProbes(kit)]],
    ['refuse', judgeForged, [...forgedProbes(kit), ...forgedHandshakeProbes(kit)]],
  ] as const;
  for (const [must, judge, probes] of groups) {
    for (const probe of probes.filter(({ applies = true }) => applies)) {
      const attempts = [await probe.send()].flat();
      const { status, reply, problem } = attempts.at(-1)!;
      const isUnreachable = status === undefined && findings.length === 0;
      if (isUnreachable && problem === undefined) throw noAnswer(reply);
      findings.push({ name: probe.name, must, status, ...judge(probe, attempts, kit.definition) });
      // Each further probe would wait as long, and show nothing new.
      if (isUnreachable) return findings;
    }
  }
  for (const name of untried(kit).map(handshakeName)) {
    const fix = `Not sent. ${NO_VERIFY_TOKEN}`;
    findings.push({ name, must: 'accept', status: undefined, result: 'warn', fix });
  }
  return findings;
}

const NO_ANSWER =
  'The receiver gave no answer: it may have crashed or hung. Catch every error in the route.';

function judgeGenuine(
  { fix, isOnlyWarning }: Probe,
  attempts: (TestAttempt | TestHandshake)[],
  definition: SchemeDefinition,
): Judgement {
  const last = attempts.at(-1)!;
  const { status, problem } = last;
  if ('accepted' in last ? last.accepted : isAccepted(definition, status)) {
    if (attempts.length > 1)
      return { result: 'warn', fix: `It took the sender's one resend. ${fix}` };
    return problem === undefined ? { result: 'pass' } : { result: 'warn', fix: problem };
  }
  if (isOnlyWarning?.(status)) return { result: 'warn', fix: problem ?? fix };
  if (status === undefined || problem !== undefined)
    return { result: 'fail', fix: problem ?? NO_ANSWER };
  return {
    result: 'fail',
    fix: status < 400 ? 'Senders follow no redirect. Give them the final URL.' : fix,
  };
}

function judgeForged({ fix }: Probe, attempts: TestAttempt[]): Judgement {
  const { status } = attempts.at(-1)!;
  if (status === undefined) return { result: 'fail', fix: NO_ANSWER };
  if (isSuccess(status)) return { result: 'fail', fix };
  if (status >= 400 && status < 500) return { result: 'pass' };
  return {
    result: 'warn',
    fix: 'It was not accepted, but answer 401 or 400: any other status looks like a fault of yours.',
  };
}
