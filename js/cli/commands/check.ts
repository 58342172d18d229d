import { Kit } from '../check/kit';
import { checkReceiver, type Finding } from '../check/run';
import { COMMON_HELP, EXIT, readArguments, TEXT, type ExitCode } from '../command';
import { DESTINATION_HELP, DESTINATION_OPTIONS, readDestination } from '../destination';
import { readSecrets, readVerifyToken } from '../keys';
import { print, printJson, printMarked, printWrapped } from '../output';

export const HELP = `Usage: hookvouch check <url> --scheme NAME [options]

Tests your own receiver, written in any language. It must accept genuine deliveries in time, answer
the sender's handshakes, and refuse forged, altered, unsigned and stale requests. Sends about twenty,
marked as samples where the sender has such a mark, and follows no redirect. Exits with 1 if any
fails; a warning does not. A handshake's token comes from HOOKVOUCH_VERIFY_TOKEN.

${COMMON_HELP}
${DESTINATION_HELP}
  --tenant ID         send as this account, for a sender that names one in the body
  --installation ID   the same as --tenant

Example: hookvouch check http://localhost:3000/webhooks --scheme NAME`;

const OPTIONS = { ...DESTINATION_OPTIONS, tenant: TEXT, installation: TEXT };
const COLOURS = { pass: 'green', warn: 'yellow', fail: 'red' } as const;

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, OPTIONS, 1);
  const kit = new Kit(readDestination(positionals[0], values), {
    secret: readSecrets(values).find((secret) => secret.trim() !== '')!,
    verifyToken: readVerifyToken(),
    tenant: (values.tenant ?? values.installation)?.trim(),
  });
  const findings = await checkReceiver(kit);
  const ok = findings.every(({ result }) => result !== 'fail');
  if (values.json) printJson({ ok, findings });
  else show(findings);
  return ok ? EXIT.fine : EXIT.failed;
}

function show(findings: Finding[]): void {
  const width = Math.max(...findings.map(({ name }) => name.length));
  print(`      ${'Delivery'.padEnd(width)}  Must    Answer`);
  for (const { result, name, must, status, fix } of findings) {
    printMarked(
      COLOURS[result],
      result.padEnd(5),
      `${name.padEnd(width)}  ${must}  ${status ?? 'none'}`,
    );
    if (fix !== undefined) printWrapped(fix, 8);
  }
  const count = (wanted: Finding['result']): number =>
    findings.filter(({ result }) => result === wanted).length;
  print('');
  print(`${count('pass')} passed, ${count('warn')} warned, ${count('fail')} failed.`);
}
