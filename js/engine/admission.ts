// Names the columns of the rows in which a delivery's events cross.
import type { Admission, AdmittedEvent, Failure, Marks, Route } from './answers';

type MarksRow = [
  scope: string,
  key: string | null,
  fingerprint: string | null,
  isTimed: boolean,
  links: string[] | null,
  formerKey: string | null,
  pin: string | null,
];

type EventRow = [
  id: string | null,
  type: string | null,
  route: Route,
  marks: MarksRow | null,
  range: [start: number, end: number] | null,
  isLastChance: boolean,
  failure: Failure | null,
];

type EventsRow = [
  secretIndex: number,
  signedAt: number | null,
  tenant: string | null,
  signedTenant: string | null,
  events: EventRow[],
];

export type WrittenAdmission = EventsRow | Exclude<Admission, { kind: 'events' }>;

export function readAdmission(written: WrittenAdmission): Admission {
  if (!Array.isArray(written)) return written;
  const [secretIndex, signedAt, tenant, signedTenant, events] = written;
  return {
    kind: 'events',
    genuine: {
      secretIndex,
      signedAt: signedAt ?? undefined,
      tenant: tenant ?? undefined,
      signedTenant: signedTenant ?? undefined,
    },
    events: events.map(readEvent),
  };
}

function readEvent([
  id,
  type,
  route,
  marks,
  range,
  isLastChance,
  failure,
]: EventRow): AdmittedEvent {
  return {
    id: id ?? undefined,
    type: type ?? undefined,
    route,
    marks: marks === null ? undefined : readMarks(marks),
    range: range ?? undefined,
    isLastChance: isLastChance || undefined,
    failure: failure ?? undefined,
  };
}

function readMarks([scope, key, fingerprint, isTimed, links, formerKey, pin]: MarksRow): Marks {
  return {
    scope,
    key: key ?? undefined,
    fingerprint: fingerprint ?? undefined,
    isTimed: isTimed || undefined,
    links: links ?? undefined,
    formerKey: formerKey ?? undefined,
    pin: pin ?? undefined,
  };
}
