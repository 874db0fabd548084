import { InvalidArgumentError } from 'commander';

const MINUTES_PER_UNIT: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

/** Parses the value of an option, such as `7d`, to milliseconds. */
export function parseDuration(text: string): number {
  const [, count, unit = ''] = /^(\d*\.?\d+) ?([a-z])$/.exec(text.trim().toLowerCase()) ?? [];
  const minutes = MINUTES_PER_UNIT[unit];
  if (minutes === undefined)
    throw new InvalidArgumentError(
      'Expected a number of minutes, hours, days or weeks, such as 30m, 12h, 7d or 2w.',
    );
  return Number(count) * minutes * 60_000;
}
