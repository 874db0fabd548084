import type { ProviderIds } from '../../contracts/properties.js';
import { TOP_LEVEL_DOMAINS } from './keywords/titles.js';

/** The values that have a fixed syntax, such as `{tmdb-12}`. `text` is the name without them. */
export interface Annotations {
  text: string;
  ids?: ProviderIds;
  edition?: string;
  crc32?: string;
}

const PROVIDER_ID = /[[{(](imdb|tmdb|tvdb)(?:id)?[-=: ](tt\d{5,10}|\d{1,10})[\]})]/gi;
const BARE_IMDB_ID = /[[{(]?(?<![a-z\d])(tt\d{7,9})(?![a-z\d])[\]})]?/;
const UUID = /^(?=.*\d[a-f])(?:[\da-z]{4,12}-){3,4}[\da-f]{6,12}$/i;
const EDITION = /\{edition-([^{}]{1,100})\}/i;
const CHECKSUM = /[[(]([\da-f]{8})[\])]/gi;
const COMPACT_DATE = /^(?:19|20)\d\d[01]\d[0-3]\d$/;

const WEB_ADDRESS = /^w{2,3}[., ][\w-]{1,40}[. ](?:(?:com?|net|org)\.)?[a-z]{2,8}[ ._]{0,9}-[ ._]{0,9}/i;
const BARE_DOMAIN = new RegExp(
  `^(?:www\\.)?[\\w-]{1,40}(?:\\.(?:com?|net|org))?\\.(?:${[...TOP_LEVEL_DOMAINS].join('|')})[ _]{1,9}-[ _]`,
);
const DOTTED_ADDRESS = /^(?:www\.[\w-]{1,40}\.[a-z]{2,4}|[a-z\d-]{4,40}\.(?:com|org)(?=_))[ ._]/i;
/** `09.03.08.Title.(1991)`: the date of the upload. */
const UPLOAD_DATE = /^(?:\d\d\.){3}(?=\D.*\(\d{4}\))/;
const CHAT_CHANNEL = /^@\w{3,40} - /;
/** This documentary group starts every name with the broadcaster. */
const BROADCASTER = /^(?:BBC|PBS|ITV|NHK|Ch[45])[. ](?=.*MVGroup)/;

/** Prefixes that websites and uploaders add to file names. A UUID is the whole name. */
const PREFIXES = [WEB_ADDRESS, BARE_DOMAIN, DOTTED_ADDRESS, UPLOAD_DATE, CHAT_CHANNEL, BROADCASTER, UUID];

const FULL_WIDTH = /[０-９＃]/g;
const toAscii = (character: string): string => character.normalize('NFKC');

/** Fixes for typos that would prevent an episode marker, a year or a tag from being tokenized. */
const TYPO_FIXES: [RegExp, string][] = [
  [/S\d\dE\d\d(?<=[a-zA-Z]{2}.{6})(?![a-zA-Z\d])/, ' $&'],
  [/s\d\de\d\d(?<=[a-z]{2}.{6})/, ' $&'],
  [/\bSO(?=\dE\d)/, 'S0'],
  [/%20/g, ' '],
  [/^\[(?=\[[^\]]*\][^\]]*$)/, ''],
  [/[ ._(](?:19|20)\d\d(?=dvd|b[dr]rip|bluray|hdrip|web|(?:720|1080|2160)p)/i, '$& '],
  [/(?:19|20)\d\d[ ._](?<=[ ._][A-Za-z][a-z]{2,20}.{5})/, ' $&'],
];

/** Most names need no change, and one test is much faster than a replacement for each pattern. */
const ANY_VALUE = /\{|db[-=:i ]|tt\d|[[(][\da-f]{8}[\])]/i;
const ANY_PREFIX = new RegExp(`^(?:${PREFIXES.map(({ source }) => source).join('|')})`, 'i');

export function extractAnnotations(name: string): Annotations {
  const result = ANY_VALUE.test(name) ? extractValues(name) : { text: name };
  let { text } = result;
  const prefix = ANY_PREFIX.test(text) && PREFIXES.find((pattern) => pattern.test(text));
  if (prefix) text = text.replace(prefix, '');
  text = text.replace(FULL_WIDTH, toAscii);
  for (const [typo, fix] of TYPO_FIXES) if (typo.test(text)) text = text.replace(typo, fix);
  result.text = text.trim();
  return result;
}

function extractValues(name: string): Annotations {
  const result: Annotations = { text: name };
  const extractMatches = (pattern: RegExp, onMatch: (first: string, second: string) => void) => {
    result.text = result.text.replace(pattern, (_, first: string, second: string) => {
      onMatch(first, second);
      return '';
    });
  };
  extractMatches(PROVIDER_ID, (provider, id) => {
    result.ids = { ...result.ids, [provider.toLowerCase()]: id.toLowerCase() };
  });
  extractMatches(BARE_IMDB_ID, (imdb) => {
    result.ids = { imdb, ...result.ids };
  });
  extractMatches(EDITION, (edition) => {
    result.edition = edition.trim() || undefined;
  });
  result.text = result.text.replace(CHECKSUM, (match, digits: string) => {
    if (COMPACT_DATE.test(digits)) return match;
    result.crc32 = digits.toLowerCase();
    return '';
  });
  return result;
}
