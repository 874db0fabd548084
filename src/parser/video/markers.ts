import { isYear, isYearNumber } from './dates.js';
import {
  AMBIGUOUS_SEASON_WORDS,
  CHAPTER_WORDS,
  CROSS_LETTERS,
  EPISODE_LETTERS,
  EPISODE_PREFIXES,
  EPISODE_SUFFIXES,
  NUMBER_WORDS,
  OF_WORDS,
  ORDINAL_SUFFIXES,
  ORDINAL_WORDS,
  PART_WORDS,
  SEASON_PREFIXES,
  SEASON_SUFFIXES,
} from './keywords/numbering.js';
import { TAGS } from './keywords/tags.js';
import {
  getNumberEnd,
  isAtBoundary,
  isPlainNumber,
  type NumberSequence,
  parseSequence,
  splitSeason,
} from './number-sequences.js';
import { isReleaseTag } from './tags.js';
import {
  containsToken,
  findMatch,
  getEarliestToken,
  type Token,
  type TokenList,
  type TokenSpan,
} from './tokens.js';
import { isLatinTitleWord } from './unicode-scripts.js';

export interface Numbering extends TokenSpan {
  season?: number;
  episodes?: number[];
  absolute?: number[];
}

/** Finds season and episode numbers that have a marker: `S01E02`, `1x02`, `Staffel 2`, `第3話`. */
export function findMarker(name: TokenList): Numbering | undefined {
  const tokens = name.tokens.filter(mayStartMarker);
  const letterPair = findSeasonEpisode(tokens);
  const candidates = letterPair ? tokens.filter(({ start }) => start < letterPair.first.start) : tokens;
  const season = findSeason(candidates, name.end);
  const outsideSeason = season ? candidates.filter((token) => !containsToken(season, token)) : candidates;
  const episode = findMatch(outsideSeason, matchEpisode) ?? findMatch(outsideSeason, matchIndexOfTotal);
  const pair = letterPair ?? (episode && findDottedPair(tokens, episode));
  if (pair) {
    // The season or episode may also appear earlier: `Title Season 2 S02E03`, `Title - Episode 3 (S02E03)`.
    const repeats = [
      season?.season === pair.season && season,
      episode?.episodes?.[0] === pair.episodes?.[0] && episode,
    ];
    const starts = repeats.map((repeat) => (repeat ? repeat.first : undefined));
    return { ...pair, first: getEarliestToken(pair.first, ...starts) };
  }
  if (!season || !episode) return episode ?? (season && (matchNumberAfterSeason(season) ?? season));
  const first = getEarliestToken(season.first, episode.first);
  return { ...episode, season: episode.season ?? season.season, first };
}

/** Every marker starts with a number, or with the keyword before one. */
function mayStartMarker({ word, isNumber, tag, next }: Token): boolean {
  if (tag && next.tag) return false;
  if (isNumber || next.isNumber) return true;
  return NUMBER_WORDS.has(next.word) || NUMBER_WORDS.has(word) || ORDINAL_WORDS.has(word);
}

/** Prefers `S01E02` to `1x02`, which can occur in a title, unless `1x02` is first and follows a dash. */
function findSeasonEpisode(tokens: Token[]): Numbering | undefined {
  const letterMatch = findMatch(tokens, matchLetterNotation);
  const crossMatch = findMatch(tokens, matchCrossNotation) ?? findMatch(tokens, matchJoinedNotation);
  const isCrossFirst =
    letterMatch && crossMatch?.first.followsDash && crossMatch.last.start < letterMatch.first.start;
  return isCrossFirst ? crossMatch : (letterMatch ?? crossMatch);
}

/** `Episode 1.22`, `[2.10] Episode 210` */
function findDottedPair(tokens: Token[], episode: Numbering): Numbering | undefined {
  return findMatch(tokens, (season) => {
    const { previous, next: last } = season;
    if (season.digitCount !== 1 || last.digitCount !== 2 || last.separator !== '.') return undefined;
    const isAfterKeyword = previous === episode.first && season.separator === ' ' && isAtBoundary(last);
    if (!isAfterKeyword && !(season.opensBracket && last.closesBracket)) return undefined;
    return { first: isAfterKeyword ? previous : season, last, season: season.value, episodes: [last.value] };
  });
}

/** `S0215` */
function matchJoinedNotation(first: Token): Numbering | undefined {
  const number = first.next;
  if (first.word !== 's' || !first.startsWord || !number.isAttached || !number.endsWord) return undefined;
  if (number.digitCount !== 4 || isYearNumber(number)) return undefined;
  return { first, last: number, ...splitSeason(parseSequence(number)) };
}

/** In `港口 第2季 Harbour`, the season marker does not end the title. */
function findSeason(tokens: Token[], end: Token): Numbering | undefined {
  const season = findMatch(tokens, matchSeason);
  if (season?.first.word !== '第' || !isLatinTitleWord(season.last.next)) return season;
  const laterTokens = tokens.filter(({ start }) => start > season.last.start);
  return findMatch(laterTokens, matchSeason) ?? { ...season, first: end, last: end };
}

const matchSeason = (token: Token) => matchSeasonSuffix(token) ?? matchSeasonPrefix(token);
const matchEpisode = (token: Token) => matchEpisodeSuffix(token) ?? matchEpisodePrefix(token);

function createNumbering(first: Token, { last, numbers }: NumberSequence, season?: number): Numbering {
  return { first, last, season, episodes: numbers };
}

const isSeasonNumber = (token: Token): boolean =>
  isPlainNumber(token) && (token.value < 1000 || isYearNumber(token));
const isEpisodeWord = ({ word }: Token): boolean => word === 'e' || EPISODE_PREFIXES.has(word);

const isEpisodeLetter = ({ word, isAttached, next }: Token): boolean =>
  /^xe?$/.test(word) || (EPISODE_LETTERS.has(word) && isAttached && next.isAttached && next.endsWord);

/** `x264-S4` */
const isGroupName = ({ separator, previous }: Token): boolean =>
  separator === '-' && previous.tag !== undefined;

/** `S01E02`, `S01.E02`, `S01xE02`, `Series 1 Episode 2` */
function matchLetterNotation(first: Token): Numbering | undefined {
  if (!AMBIGUOUS_SEASON_WORDS.has(first.word)) return undefined;
  const { next: number } = first;
  const { next: letter } = number;
  const isWord = first.word.length > 2;
  const season = isSeasonNumber(number) ? number.value : isWord ? NUMBER_WORDS.get(number.word) : undefined;
  if (season === undefined || letter.tag || !letter.next.isNumber || letter.next.digitCount > 5)
    return undefined;
  if (!first.startsWord && !(number.isAttached && letter.isAttached && number.digitCount === 2))
    return undefined;
  if (isWord && (first.previous.isSentinel || number.digitCount > 2 || number.followsDash)) return undefined;
  const isMarked = isEpisodeWord(letter) || (isWord ? PART_WORDS.has(letter.word) : isEpisodeLetter(letter));
  return isMarked ? createNumbering(first, parseEpisodeSequence(letter.next, season), season) : undefined;
}

/** The season number may be repeated before the episode number: `S01 EP 1.2`. */
function parseEpisodeSequence(number: Token, season: number): NumberSequence {
  const { next } = number;
  const isRepeat =
    !number.isAttached && number.value === season && number.digitCount === 1 && next.separator === '.';
  return parseSequence(isRepeat && isPlainNumber(next) && next.digitCount < 3 ? next : number, season);
}

/** `1x02`, `01E02` */
function matchCrossNotation(season: Token): Numbering | undefined {
  if (!isSeasonNumber(season) || season.digitCount === 3) return undefined;
  const episode = season.next.separator === '×' ? season.next : season.next.next;
  if (!isPlainNumber(episode) || episode.digitCount > 4 || !isCrossNotation(season, episode))
    return undefined;
  // `4x4 (2019)` and `3x3 Eyes` are titles, and `AAC 2x2.0` is two audio tracks.
  const isAtStart = season.previous.isSentinel;
  const isAmbiguous = episode.digitCount === 1 && !episode.next.followsDash && !episode.next.isSentinel;
  if (isAtStart && isYear(episode.next)) return undefined;
  if (isAmbiguous && (isAtStart || isYear(episode.next) || isReleaseTag(season.previous))) return undefined;
  const first = season.previous.word === 'ep' ? season.previous : season;
  return createNumbering(first, parseSequence(episode, season.value), season.value);
}

function isCrossNotation(season: Token, episode: Token): boolean {
  const letter = season.next;
  if (letter === episode) return true;
  const isUnspaced = letter.isAttached && episode.isAttached;
  const isWholeWord = season.startsWord && getNumberEnd(episode).endsWord && season.digitCount < 3;
  if (!CROSS_LETTERS.has(letter.word)) return isEpisodeWord(letter) && isUnspaced && isWholeWord;
  if (isUnspaced) return (season.startsWord || episode.digitCount === 2) && !TAGS.has(`x${episode.word}`);
  return isWholeWord && letter.separator === episode.separator && episode.digitCount === 2;
}

/** Returns the token after a number, skipping an ordinal suffix: `2nd Season`, `5-й сезон`. */
function getKeywordAfter({ next }: Token): Token {
  return ORDINAL_SUFFIXES.has(next.word) && (next.isAttached || next.separator === '-') ? next.next : next;
}

const includeOrdinalPrefix = (number: Token): Token =>
  number.previous.word === '第' ? number.previous : number;
function getNumericValue(token: Token): number | undefined {
  if (isPlainNumber(token)) return token.value;
  return token.previous.word === '第' ? NUMBER_WORDS.get(token.word) : undefined;
}

/** `2nd Season`, `2 сезон`, `第2期` */
function matchSeasonSuffix(number: Token): Numbering | undefined {
  const keyword = getKeywordAfter(number);
  if (!SEASON_SUFFIXES.has(keyword.word) || keyword.followsDash) return undefined;
  const season = getNumericValue(number) ?? ORDINAL_WORDS.get(number.word);
  if (season === undefined || season > 99) return undefined;
  const isOrdinal = keyword !== number.next || keyword.isAttached || !number.isNumber;
  // In `Title 5 Season 2`, the keyword applies to the number after it.
  const isPrefixOfNext =
    isPlainNumber(keyword.next) && !isYear(keyword.next) && !matchEpisodeSuffix(keyword.next);
  if (!isOrdinal && (isPrefixOfNext || keyword.word === 'season')) return undefined;
  return { first: includeOrdinalPrefix(number), last: keyword, season };
}

/** `Season 2`, `Season Two`, `S02` */
function matchSeasonPrefix(keyword: Token): Numbering | undefined {
  const number = keyword.next;
  if (!keyword.startsWord) return undefined;
  if (keyword.word === 's') {
    const isSeason =
      number.isAttached && isSeasonNumber(number) && (number.endsWord || number.next.word === 'd');
    return isSeason && !isGroupName(keyword)
      ? { first: keyword, last: number, season: number.value }
      : undefined;
  }
  // `Title_Series_2_-_01._Name`, as get_iplayer writes it.
  const isBritishSeason = keyword.word === 'series' && number.next.next.separator === '._';
  if (!(isBritishSeason || SEASON_PREFIXES.has(keyword.word)) || number.followsDash) return undefined;
  if (isYearNumber(number) && !keyword.previous.isSentinel && !isEpisodeWord(number.next)) return undefined;
  const season = isSeasonNumber(number) ? number.value : NUMBER_WORDS.get(number.word);
  return season === undefined ? undefined : { first: keyword, last: number, season };
}

/** `3. Bölüm`, `第3話` */
function matchEpisodeSuffix(number: Token): Numbering | undefined {
  const keyword = getKeywordAfter(number);
  if (!EPISODE_SUFFIXES.has(keyword.word) || isYearNumber(number)) return undefined;
  const episode = getNumericValue(number);
  if (episode === undefined) return undefined;
  return { first: includeOrdinalPrefix(number), last: keyword, episodes: [episode] };
}

/** `Episode 3`, `E03`, `Cap.408` */
function matchEpisodePrefix(keyword: Token): Numbering | undefined {
  const number = keyword.next;
  const followsSeason = keyword.previous.isNumber && SEASON_PREFIXES.has(keyword.previous.previous.word);
  if (!(keyword.startsWord || followsSeason) || !isEpisodeWord(keyword)) return undefined;
  if (!isPlainNumber(number)) return matchEpisodeInWords(keyword);
  const isChapter = CHAPTER_WORDS.has(keyword.word);
  if (
    keyword.word === 'e'
      ? !number.isAttached || isGroupName(keyword)
      : isYear(number) && !(isChapter && keyword.opensBracket)
  )
    return undefined;
  const sequence = parseSequence(number);
  if (!sequence.last.endsWord && !sequence.last.next.tag) return undefined;
  if (isChapter && number.digitCount > 2) return parseChapters(keyword, number);
  return createNumbering(keyword, sequence);
}

/** `Episode Seven`. Roman numerals are excluded, because movie titles use them. */
function matchEpisodeInWords(keyword: Token): Numbering | undefined {
  const { next } = keyword;
  const episode = keyword.word === 'episode' && !/^[ivx]+$/.test(next.word) && NUMBER_WORDS.get(next.word);
  return episode ? { first: keyword, last: next, episodes: [episode] } : undefined;
}

/** `Cap.305`, `Cap.305_307` */
function parseChapters(keyword: Token, number: Token): Numbering {
  const episodeCount = number.next.separator === '_' ? number.next.value - number.value + 1 : 0;
  const sequence = parseSequence(number);
  if (episodeCount > 1 && episodeCount < 30)
    sequence.numbers = Array.from({ length: episodeCount }, (_, index) => number.value + index);
  return { first: keyword, last: sequence.last, ...splitSeason(sequence) };
}

/** `3 of 8`, `Series 2 3of8` */
function matchIndexOfTotal(number: Token): Numbering | undefined {
  const total = number.next.next;
  if (!OF_WORDS.has(number.next.word) || !number.startsWord) return undefined;
  if (!(number.value <= total.value && total.digitCount < 4)) return undefined;
  const { previous } = number;
  if (previous.tag || /^(?:cd|dis[ck])$/.test(previous.word)) return undefined;
  const first = PART_WORDS.has(previous.word) ? previous : number;
  const match = { first, last: total, episodes: [number.value] };
  const season = first.previous;
  const isInSeries =
    season.value < 100 && AMBIGUOUS_SEASON_WORDS.has(season.previous.word) && season.previous.startsWord;
  return isInSeries ? { ...match, first: season.previous, season: season.value } : match;
}

/** `S02.07`, `S2 - 07`, `2nd Season 07` */
function matchNumberAfterSeason({ first, last, season }: Numbering): Numbering | undefined {
  const number = last.next;
  if (!isPlainNumber(number) || number.digitCount > 4) return undefined;
  if (isYearNumber(number) || !getNumberEnd(number).endsWord) return undefined;
  // `Season 1-4` is a range of seasons.
  if (number.digitCount === 1 && number.separator.includes('-') && !number.followsDash) return undefined;
  return createNumbering(first, parseSequence(number), season);
}
