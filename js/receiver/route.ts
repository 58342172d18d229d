// Decides what to do with a genuine delivery, reading as little of its body as it can.
import { Delivery } from '../delivery';
import { BODY_INVALID, toLabel } from '../json';
import type { Scheme } from '../schemes';
import { isUtiliaSample } from '../utilia/sample';
import { INSTALLATION_MISMATCH } from './failures';
import { rememberFingerprint, runOnce } from './run-once';
import type { Result, Verified } from './result';
import type { Settings } from './settings';

export type Router = (verified: Verified) => Result | Promise<Result>;

export function createRouter(settings: Settings): Router {
  const { scheme } = settings;
  const { challenge, samples } = scheme.habits;
  const readFacts = factsReader(scheme);

  return ({ delivery, installationId: claimedInstallation }) => {
    const facts = readFacts(delivery);
    const verified = { delivery, installationId: facts?.installationId };
    if (facts === undefined) return { verified, failure: BODY_INVALID };
    if (claimedInstallation !== undefined && claimedInstallation !== facts.installationId) {
      return { verified, failure: INSTALLATION_MISMATCH };
    }
    if (samples && facts.isSample && !settings.samples) return { verified, outcome: 'sample' };
    if (challenge !== null && delivery.type === challenge.type) {
      const text = delivery.json<Record<string, unknown>>()[challenge.field];
      return {
        verified,
        outcome: 'handled',
        challenge: typeof text === 'string' ? text : undefined,
      };
    }

    const handler = settings.findHandler(delivery.type);
    if (handler !== undefined) return runOnce(settings, verified, handler);
    // With an unsigned type, this request could come back as a type that has a handler.
    return scheme.type?.field
      ? { verified, outcome: 'ignored' }
      : rememberFingerprint(settings, verified, 'ignored');
  };
}

interface Facts {
  installationId: string | undefined;
  isSample: boolean;
}

/** One pass over the body for every field that routing needs. `undefined` if it is not an event. */
function factsReader(scheme: Scheme): (delivery: Delivery) => Facts | undefined {
  const { installation, samples } = scheme.habits;
  const paths = [
    scheme.id?.field,
    scheme.type?.field,
    installation?.field,
    ...(samples ? ['livemode', 'meta.test'] : []),
  ];
  if (!paths.some(Boolean)) return () => ({ installationId: undefined, isSample: false });
  const joined = paths.join('\0');

  return (delivery) => {
    const lines = scheme.native.fields(delivery.body, joined)?.split('\n');
    if (lines === undefined) return undefined;
    const [id = '', type = '', installationId = '', livemode, test] = lines;
    Delivery.label(delivery, id, type);
    const marks = {
      event: delivery.type,
      livemode: livemode !== 'false',
      meta: { test: test === 'true' },
    };
    return { installationId: toLabel(installationId), isSample: isUtiliaSample(marks) };
  };
}
