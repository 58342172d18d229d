// Names the columns of the rows in which a delivery's events cross.
import type { Admission, AdmittedEvent, Failure, Route } from './answers';
import { fromJson, type Json } from './binding';

type Events = Extract<Admission, { kind: 'events' }>;

/** For the numbers -1, -2 and -3. */
const NAMED_ROUTES: Route[] = ['otherwise', 'ignored', 'sample'];

/** The engine calls this for each event, with what it gave for the one before. */
export function addEvent(
  admission: Events | undefined,
  secretIndex: number,
  signedAt: number | undefined,
  tenant: string | undefined,
  signedTenant: string | undefined,
  route: number,
  id?: string,
  type?: string,
  scope?: string,
  key?: string,
  fingerprint?: string,
  text?: string,
  isTimed?: 1,
  isLastChance?: 1,
  start?: number,
  end?: number,
  failure?: Json<Failure>,
  pin?: string,
  formerKey?: string,
  ...links: string[]
): Events {
  const event: AdmittedEvent = {
    id,
    type,
    route: route < 0 ? NAMED_ROUTES[-route - 1]! : route,
    marks:
      scope === undefined
        ? undefined
        : {
            scope,
            key,
            fingerprint,
            isTimed: isTimed && true,
            links: links.length > 0 ? links : undefined,
            formerKey,
            pin,
          },
    text,
    range: start === undefined ? undefined : [start, end!],
    isLastChance: isLastChance && true,
    failure: failure && fromJson(failure),
  };
  if (admission === undefined)
    return {
      kind: 'events',
      genuine: { secretIndex, signedAt, tenant, signedTenant },
      events: [event],
    };
  admission.events.push(event);
  return admission;
}
