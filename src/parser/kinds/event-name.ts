import { parseYear } from '../values.js';
import { tokenizeWithTags } from '../video/tags.js';
import { capitalizeTitle } from '../video/title-format.js';
import { normalizePhrase } from '../video/tokens.js';
import { buildTrie, followWord } from '../video/trie.js';
import { normalizeSpaces, splitAtDate, splitAtTags, trimSeparators } from './names.js';
import { COMPETITIONS, SESSION } from './sport-keywords.js';

/** What one file name or directory name says about an event. */
export interface EventName {
  /** A competition in `COMPETITIONS`. */
  competition?: string;
  /** The text before the date or year, if no known competition starts the name. */
  prefix: string;
  event: string;
  /** The event follows the year or date, where the name of a movie has only tags. */
  hasTextAfterYear: boolean;
  year?: number;
  date?: string;
  resolution?: string;
}

const MAX_COMPETITION_WORDS = 5;
/** A sort index, a release group, a date or the name of the sport may precede the competition. */
const PREFIX =
  /^(?:\d{1,2}[ ._-]+(?=\p{L})|\[[^\]]*\]|(?<date>(?:19|20)\d\d(?:[-. ]?\d\d){0,2}[ ._-])|(?:football|soccer|tennis|golf|cricket|rugby|cycling|basketball|hockey|mma)[ ._-](?!world))[ ._-]*/iu;
/** A year, a season such as `2023-24`, or a season and round such as `S2024E12`. */
const YEAR = /[([]?\b(?:season |s)?((?:19|20)\d\d)(?:[-–](?:20)?\d\d|[ex](\d{1,3}))?\b[)\]]?/i;
const BROADCASTER =
  /\b(?:sky ?(?:sports?)? ?(?:f1)? ?u?(?:hd)?|f1 ?tv|espn|dazn|eurosport|bt ?sport(?:hd)?|tnt sports)$/i;
const COMPETITION_TRIE = buildTrie(COMPETITIONS);

/** Finds the longest competition name that starts `name`. */
export function matchCompetition(name: string): { competition: string; rest: string } | undefined {
  const prefix = PREFIX.exec(name);
  const text = name.slice(prefix?.[0].length);
  const firstWord = /^[a-z\d]+/i.exec(text)?.[0];
  if (!firstWord || !followWord(COMPETITION_TRIE, firstWord.toLowerCase())) return undefined;
  const wordEnds = text
    .matchAll(/[\p{L}\p{N}]+/gu)
    .take(MAX_COMPETITION_WORDS)
    .map((word) => word.index + word[0].length);
  for (const end of wordEnds.toArray().reverse()) {
    const competition = COMPETITIONS.get(normalizePhrase(text.slice(0, end)));
    if (competition) return { competition, rest: `${prefix?.groups?.date ?? ''}${text.slice(end)}` };
  }
  return undefined;
}

/** Parses a file name or a directory name. */
export function parseEventName(name: string): EventName {
  const { competition, rest = name } = matchCompetition(name) ?? {};
  const { title, tags, resolution } = splitAtTags(rest.replace(/\bppv\b/i, ''));
  const { before = title, date, after = '' } = splitAtDate(title) ?? {};
  const restoreSpaces = (text: string) => normalizeSpaces(text.replaceAll('.', ' '));
  const text = restoreSpaces(date ? `${before}\0${after}` : title);
  const [yearText = '\0', year, round] = YEAR.exec(text) ?? [];
  const [first = '', ...others] = text.replace(yearText, '\0').split('\0');
  const hasPrefix = !competition && others.length > 0;
  const event = formatEvent([hasPrefix ? '' : first, ...others].join(' '));
  // Some groups put the session after the tags.
  const session = SESSION.test(event) ? '' : (SESSION.exec(restoreSpaces(tags))?.[0] ?? '');
  return {
    competition,
    prefix: hasPrefix ? formatEvent(first) : '',
    event: `${event || (round ? `Event ${round}` : '')} ${session}`.trim(),
    hasTextAfterYear: tokenizeWithTags(formatEvent(others.join(' '))).tokens.some(({ tag }) => !tag),
    year: parseYear(date ?? year),
    date,
    resolution,
  };
}

/** Removes the tags and the broadcaster at the end, and separates `Round05`. */
function formatEvent(text: string): string {
  const lastWord = tokenizeWithTags(text).tokens.findLast(({ tag }) => tag?.kind !== 'common');
  const end = lastWord?.next.isSentinel ? text.length : (lastWord?.end ?? 0);
  const event = trimSeparators(trimSeparators(text.slice(0, end)).replace(BROADCASTER, ''));
  return capitalizeTitle(event.replace(/\b(round|stage|game|week|day)(?=\d)/gi, '$1 ')).replace(
    / Vs /g,
    ' vs ',
  );
}
