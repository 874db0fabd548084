import type { SourceHint } from '../../contracts/config-choices.js';
import type { ParseResult } from '../parse-result.js';
import { type DirectoryContext, getDirectoryContext, isSameTitle } from './directories.js';
import { formatExtraName, getDirectoryType, getPhraseType } from './extras.js';
import { AMBIGUOUS_CLIP_LABELS, UNIQUE_CLIP_LABELS } from './keywords/directories.js';
import { SPECIAL_WORDS } from './keywords/numbering.js';
import { type ParsedName, parseName } from './name.js';
import { getNumberEnd, isAtBoundary } from './number-sequences.js';
import { isReleaseTag } from './tags.js';
import { sliceTokens, type Token } from './tokens.js';

/** Parses a clip of a series that has a label instead of an episode number: `Title - NCOP1`, `Title - OVA`. */
export function parseClip(
  file: ParsedName,
  directories: string[],
  context: DirectoryContext,
  hint?: SourceHint,
): ParseResult | undefined {
  const { name } = file;
  const label = name.tokens.find((token) => isClipLabel(token, file));
  if (!label || context.category === 'movies') return undefined;
  const isInExtras = getDirectoryType(directories.at(-1) ?? '') !== undefined;
  const { titledParents, season } = isInExtras
    ? getDirectoryContext(directories.slice(0, -1), hint)
    : context;
  const [directory] = titledParents;
  const prefix = parseName(name.text.slice(0, label.bracketStart ?? label.start), {
    category: 'shows',
    isDirectory: true,
  });
  const isNamedByDirectory = !prefix.title || isSameTitle(prefix.title, directory?.title);
  const owner = isNamedByDirectory && directory ? directory : prefix;
  const isSeries = context.category === 'shows' || /^(?:nc(?:op|ed)|o[av][avd])$/.test(label.word);
  const isYearless = owner.year === undefined && file.year === undefined;
  const isLikelySeries =
    name.text.startsWith('[') ||
    (isNamedByDirectory && prefix.title && label.followsDash && !getPhraseType(label));
  if (!owner.title || !(isSeries || (isYearless && isLikelySeries))) return undefined;
  const { title, year, country, ids } = owner;
  const extra = { type: getPhraseType(label) ?? 'other', name: formatLabel(file, label) };
  // Season 0 has no extras directory of its own.
  return {
    kind: 'episode',
    title,
    year,
    country,
    ids,
    season: (prefix.season ?? season) || undefined,
    extra,
    certainty: 'likely',
  };
}

function isClipLabel(token: Token, { episodes, date, year, afterTitle }: ParsedName): boolean {
  const { word, next } = token;
  if (token.isNumber || token.tag) return false;
  if (UNIQUE_CLIP_LABELS.has(word)) return token.startsWord;
  const isSpecial = SPECIAL_WORDS.has(word) && !episodes && year === undefined;
  if (!(isSpecial || AMBIGUOUS_CLIP_LABELS.has(word)) || !token.startsWord || date) return false;
  // After an episode number, the label is part of the episode title.
  if (episodes && afterTitle.start < token.start) return false;
  const hasNumber = next.isNumber && !next.tag && next.digitCount < 3;
  if (word === 'clean' || word === 'nc') return AMBIGUOUS_CLIP_LABELS.has(next.word);
  // `Title IV` is a sequel.
  if (word === 'iv' && !(hasNumber && next.isAttached)) return false;
  if (episodes && next.followsDash) return false;
  const isAcronym = word.length < 4 && token.text === token.text.toUpperCase();
  const isDelimited = token.followsDash || token.opensBracket || token.previous.isSentinel || isAcronym;
  const last = hasNumber ? getNumberEnd(next) : token;
  return isDelimited && (isAtBoundary(last) || last.closesBracket || last.next.word.length === 1);
}

/** Returns the text from `first` to the release tags. */
function formatLabel({ name }: ParsedName, first: Token): string {
  const isEnd = (token: Token) => isReleaseTag(token) || token.separator.includes('[');
  const stop = sliceTokens(name, first.next, name.end).find(isEnd) ?? name.end;
  const text = name.text.slice(first.start, stop.previous.end);
  return formatExtraName(first.isBracketed || !stop.previous.isBracketed ? text : `${text})`);
}

/** Makes `S01E10.5` and `S01E10 Deleted Scenes` extras, so that they are not versions of the episode. */
export function addEpisodeExtra(episode: ParseResult | undefined, file: ParsedName): ParseResult | undefined {
  const { afterNumbering, afterTitle, isHalfEpisode } = file;
  if (!episode?.episodes || !afterNumbering) return episode;
  const hasDeletedScenes =
    afterNumbering.word === 'deleted' && getPhraseType(afterNumbering) && episode.season !== 0;
  if (!isHalfEpisode && !hasDeletedScenes) return episode;
  const type = hasDeletedScenes ? 'deleted-scene' : 'other';
  const name = formatLabel(file, afterTitle).replace(/(?<=^\S*\d) 5\b/, isHalfEpisode ? '.5' : '$&');
  return { ...episode, part: undefined, extra: { type, name } };
}
