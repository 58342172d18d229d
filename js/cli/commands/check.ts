import { readUrl } from '../../testing/transport';
import { checkReceiver, type Finding } from '../check/run';
import { COMMON_HELP, EXIT, readArguments, type ExitCode } from '../command';
import { readScheme, readSecrets } from '../inputs';
import { print, printJson, printMarked, printWrapped } from '../output';

export const HELP = `Usage: hookvouch check <url> --scheme NAME [options]

Tests your own receiver, written in any language: it must accept genuine deliveries and refuse
forged, altered, unsigned and stale ones. Sends about twenty requests, marked as samples where the
sender has such a mark, and follows no redirect. Exits with 1 if any fails; a warning does not.

${COMMON_HELP}
  --installation ID   send as this UTILIA installation

Example: hookvouch check http://localhost:3000/webhooks/utilia --scheme utilia`;

const COLOURS = { pass: 'green', warn: 'yellow', fail: 'red' } as const;

export async function run(args: string[]): Promise<ExitCode> {
  const { values, positionals } = readArguments(args, { installation: { type: 'string' } }, 1);
  const findings = await checkReceiver({
    url: readUrl(positionals[0]),
    scheme: readScheme(values.scheme),
    secret: readSecrets(values).find((secret) => secret.trim() !== '')!,
    installationId: values.installation?.trim(),
  });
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
