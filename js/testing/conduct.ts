// How each sender treats an answer and a renewal. None of this bears on whether a delivery is genuine.
import type { Scheme } from '../schemes';

export interface Conduct {
  /** Whether it gives up after this answer. */
  givesUp(status: number | undefined): boolean;
  /** The answers that, during an overlap, make it resend at once with the other key. */
  resendsAfter: number[];
  canOverlap: boolean;
  defaultOverlapDays: number;
}

const BY_NAME = new Map<string, Partial<Conduct>>([
  [
    'utilia',
    { givesUp: (status) => status === 401, resendsAfter: [400, 401, 403], defaultOverlapDays: 7 },
  ],
  ['fullclass', { canOverlap: false }],
  ['github', { givesUp: () => true }],
]);

export function conductOf(scheme: Scheme): Conduct {
  const canOverlap = scheme.signature.separator !== null;
  return {
    givesUp: () => false,
    resendsAfter: [],
    canOverlap,
    defaultOverlapDays: 0,
    ...BY_NAME.get(scheme.name),
  };
}
