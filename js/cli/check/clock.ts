// Ages to probe with, in proportion to the sender's window.
import type { Kit } from './kit';

interface Age {
  ms: number;
  words: string;
}

const NUMBERS: Record<number, string> = { 2: 'two', 5: 'five', 10: 'ten' };

function age(seconds: number): Age {
  const [count, unit] =
    seconds < 120
      ? [seconds, 'seconds']
      : seconds < 7200
        ? [seconds / 60, 'minutes']
        : [seconds / 3600, 'hours'];
  const rounded = Math.round(count);
  return { ms: seconds * 1000, words: `${NUMBERS[rounded] ?? rounded} ${unit}` };
}

export function agesOf({ endpoint }: Kit): { window: Age; inside: Age; outside: Age } {
  const seconds = endpoint.scheme.toleranceSeconds;
  return {
    window: age(seconds),
    inside: age(seconds * 0.4),
    // Five minutes is a common choice even where the sender asks for less.
    outside: age(Math.max(seconds * 2, 600)),
  };
}
