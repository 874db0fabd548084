import { MONTHS, ORDINAL_SUFFIXES } from './keywords/numbering.js';
import { isReleaseTag } from './tags.js';
import { findMatch, type Token, type TokenList, type TokenSpan } from './tokens.js';

export interface DateSpan extends TokenSpan {
  date: string;
}

// Constants, so that results do not depend on the current date. Larger numbers are part of the title.
const MIN_YEAR = 1888;
const MAX_YEAR = 2039;

export const isYearNumber = ({ digitCount, value }: Token): boolean =>
  digitCount === 4 && value >= MIN_YEAR && value <= MAX_YEAR;

export const isYear = (token: Token): boolean =>
  isYearNumber(token) && token.startsWord && (token.endsWord || token.next.word === 'г') && !token.tag;

/** `1995-2010` */
export const isYearRange = (token: Token): boolean =>
  isYear(token) && token.next.separator === '-' && isYear(token.next);

/** Finds the release year in `tokens`, skipping years that are part of the title. */
export function findYear(tokens: Token[]): Token | undefined {
  const years = tokens.filter(isYear);
  const [first] = years;
  if (!first) return undefined;
  const bracketedYear = years.find((year) => year.opensBracket && year.closesBracket);
  if (bracketedYear) return bracketedYear;
  if (tokens.some((token) => token.start < first.start && isReleaseTag(token))) return first;
  if (isYearRange(first) && first.separator !== '-') return first;
  const tag = tokens.find((token) => token.start > first.start && token.tag);
  return years.findLast((year) => !tag || year.start < tag.start);
}

export function findDate({ tokens }: TokenList): DateSpan | undefined {
  return findMatch(tokens, (token) => {
    if (!token.startsWord || token.tag) return undefined;
    if (!token.isNumber) return token.next.isNumber ? matchMonthNameThenDay(token) : undefined;
    const match = matchYearFirst(token) ?? matchYearLast(token) ?? matchCompactDate(token);
    return match ?? matchDayThenMonthName(token) ?? matchTwoDigitYear(token);
  });
}

function buildDate(
  first: Token,
  last: Token,
  year: number,
  month: number,
  day: number,
): DateSpan | undefined {
  if (!(year >= MIN_YEAR && year <= MAX_YEAR && month >= 1 && month <= 12) || !last.endsWord)
    return undefined;
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCDate() === day ? { first, last, date: date.toISOString().slice(0, 10) } : undefined;
}

const isShortNumber = ({ digitCount }: Token): boolean => digitCount === 1 || digitCount === 2;
const expandYear = ({ value }: Token) => value + (value + 2000 > MAX_YEAR ? 1900 : 2000);
const skipOrdinalSuffix = ({ next }: Token): Token =>
  next.isAttached && ORDINAL_SUFFIXES.has(next.word) ? next.next : next;

/** `2020.01.31`, `2020 Jan 31`, and `2020.31.01` if year-month-day is invalid. */
function matchYearFirst(year: Token): DateSpan | undefined {
  if (year.digitCount !== 4) return undefined;
  const month = year.next.word === 'x' ? year.next.next : year.next;
  const day = month.next;
  const namedMonth = MONTHS.get(month.word);
  if (namedMonth && day.digitCount === 2) return buildDate(year, day, year.value, namedMonth, day.value);
  const isEvenlySpaced = month !== year.next || month.separator === day.separator;
  if (!isShortNumber(month) || !isShortNumber(day) || !isEvenlySpaced || day.separator.length > 2)
    return undefined;
  // `2010.5.1` is a year and a channel count.
  if (month.digitCount + day.digitCount < 4 && !(month.separator === '-' && day.separator === '-'))
    return undefined;
  return (
    buildDate(year, day, year.value, month.value, day.value) ??
    buildDate(year, day, year.value, day.value, month.value)
  );
}

/** `31.01.2020`, and `01.31.2020` if day-month-year is invalid. */
function matchYearLast(day: Token): DateSpan | undefined {
  const month = day.next;
  const year = month.next;
  if (!isShortNumber(day) || !isShortNumber(month)) return undefined;
  if (year.digitCount !== 4 || month.separator !== year.separator) return undefined;
  // `Title.2.5.2010` has a number in its title.
  if (day.digitCount + month.digitCount < 4 && (month.separator !== '-' || day.separator === '-'))
    return undefined;
  return (
    buildDate(day, year, year.value, month.value, day.value) ??
    buildDate(day, year, year.value, day.value, month.value)
  );
}

/** `20200131`, and `200131` inside a release name. */
function matchCompactDate(token: Token): DateSpan | undefined {
  const { digitCount, value, isPadded, previous, separator } = token;
  const isShortForm =
    digitCount === 6 && !isPadded && !previous.isSentinel && (separator === '.' || isReleaseTag(token.next));
  if (digitCount !== 8 && !isShortForm) return undefined;
  const year = Math.floor(value / 10_000) + (isShortForm ? 2000 : 0);
  return buildDate(token, token, year, Math.floor(value / 100) % 100, value % 100);
}

/** `31st Jan 2020`, `31-Jan-20` */
function matchDayThenMonthName(day: Token): DateSpan | undefined {
  const after = skipOrdinalSuffix(day);
  const name = after.word === 'of' ? after.next : after;
  const month = MONTHS.get(name.word);
  if (!month || !isShortNumber(day)) return undefined;
  const year = name.next;
  const isShortYear = year.digitCount === 2 && year.separator === '-' && name.separator === '-';
  return buildDate(day, year, isShortYear ? expandYear(year) : year.value, month, day.value);
}

/** `January 31, 2020` */
function matchMonthNameThenDay(name: Token): DateSpan | undefined {
  const month = MONTHS.get(name.word);
  if (!month || !isShortNumber(name.next)) return undefined;
  const year = skipOrdinalSuffix(name.next);
  return buildDate(name, year, year.value, month, name.next.value);
}

/** Tries the orders `01-31-20`, `31.01.20` and `20.01.31`, and returns the first valid date. */
function matchTwoDigitYear(first: Token): DateSpan | undefined {
  const second = first.next;
  const third = second.next;
  if ([first, second, third].some(({ digitCount }) => digitCount !== 2)) return undefined;
  if (second.separator !== third.separator || !/^[-.]$/.test(second.separator) || first.previous.isNumber)
    return undefined;
  // `01-02-03` is a sequence of episodes.
  if (second.value === first.value + 1 && third.value === second.value + 1) return undefined;
  const tryOrder = (year: Token, month: Token, day: Token) =>
    buildDate(first, third, expandYear(year), month.value, day.value);
  return tryOrder(third, first, second) ?? tryOrder(third, second, first) ?? tryOrder(first, second, third);
}
