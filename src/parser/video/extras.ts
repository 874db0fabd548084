import type { SourceHint } from '../../contracts/config-choices.js';
import type { ExtraType } from '../../contracts/properties.js';
import type { ParseResult } from '../parse-result.js';
import { isYearRange } from './dates.js';
import { type DirectoryContext, getDirectoryContext, includesTitle, isRelatedTitle } from './directories.js';
import { isEventName, type VideoFile } from './home-video.js';
import {
  EXTRA_DIRECTORIES,
  EXTRA_PHRASES,
  EXTRA_RELEASE_WORDS,
  EXTRA_SUFFIXES,
} from './keywords/directories.js';
import { type ParsedName, parseName } from './name.js';
import { isReleaseTag } from './tags.js';
import { formatTitle } from './title-format.js';
import { findMatch, normalizePhrase, sliceTokens, type Token } from './tokens.js';
import { buildTrie, followWord } from './trie.js';

const MAX_KEYWORD_LENGTH = 24;
const EXTRAS_SUFFIX = /[ ._-](?:extras|bonus|featurettes)$/i;
const AMBIGUOUS_SUFFIX_TYPES = new Set<ExtraType>(['interview', 'scene', 'short', 'other']);
const PHRASE_TRIE = buildTrie(EXTRA_PHRASES);

/** The number of directories from an extras directory down to its files, inclusive. */
const MAX_EXTRA_DEPTH = 3;

/** Parses bonus material. The result describes the owning movie or series; undefined if there is none. */
export function parseExtra(
  stem: string,
  file: VideoFile,
  directories: string[],
  context: DirectoryContext,
  hint?: SourceHint,
): ParseResult | undefined {
  return (
    matchDirectory(stem, file, directories, context, hint) ??
    matchSuffix(stem, context) ??
    matchPhrase(file, context)
  );
}

/** `Movie (1968)/Featurettes/Name`, `Series/Extras/Season 2/Name` */
function matchDirectory(
  stem: string,
  file: ParsedName,
  directories: string[],
  { season }: DirectoryContext,
  hint?: SourceHint,
): ParseResult | undefined {
  if (directories.length === 0) return undefined;
  const types = directories.map((directory, index) => getDirectoryType(directory, directories[index - 1]));
  // A special needs a number to be an episode.
  if (season === 0 && !file.episodes && !file.date && !file.year) types[types.length - 1] ??= 'other';
  const typeIndex = types.findLastIndex(Boolean);
  const type = types[typeIndex];
  const depth = directories.length - typeIndex;
  if (!type || depth > (file.episodes ? 2 : MAX_EXTRA_DEPTH) || file.season === 0) return undefined;
  const ownerDepth = types[typeIndex - 1] ? typeIndex - 1 : typeIndex;
  const context = getDirectoryContext(directories.slice(0, ownerDepth), hint);
  const ownerContext: DirectoryContext = season ? { ...context, category: 'shows', season } : context;
  const owner = inferOwner(context.titledParents[0], ownerContext);
  // `Movies/Animation/Shorts/Title (2010)` and `TV/Comedy/Extras/Extras S01E01` are not extras.
  const isStandalone = file.title !== undefined && (file.year !== undefined || file.notation === 'marked');
  if (
    (isStandalone || depth > 2) &&
    owner?.certainty !== 'confident' &&
    !isRelatedTitle(owner?.title, file.title)
  )
    return undefined;
  return owner && { ...owner, extra: { type, name: formatExtraName(stem) } };
}

/** Also matches a name that repeats the `parent` or names a disc or season: `Title Extras`, `Disc 2 - Bonus`. */
export function getDirectoryType(directory: string, parent = ''): ExtraType | undefined {
  const [, prefix, keyword = directory] =
    (EXTRAS_SUFFIX.test(directory) && /^(.*[\p{L}\d)])[ ._-]+(\w+)$/u.exec(directory)) || [];
  if (!prefix && directory.length > MAX_KEYWORD_LENGTH) return undefined;
  if (prefix && !/^(?:dis[ck]|dvd|season|s)\W?\d+$/i.test(prefix) && !includesTitle(parent, prefix))
    return undefined;
  return EXTRA_DIRECTORIES.get(normalizePhrase(keyword).replace(/(?<=dis[ck]|dvd|extras)\d$/, ''));
}

/** `Name-featurette` */
function matchSuffix(stem: string, context: DirectoryContext): ParseResult | undefined {
  const dashIndex = stem.lastIndexOf('-');
  if (dashIndex < 0) return undefined;
  const prefix = stem.slice(0, dashIndex);
  const suffix = stem.slice(dashIndex + 1).replace(/\d$/, '');
  const type = EXTRA_SUFFIXES.get(suffix);
  const [directory] = context.titledParents;
  if (!type || isRelatedTitle(directory?.title, suffix)) return undefined;
  const parsed = parseName(prefix, { ...context, isDirectory: true });
  // These suffixes are also the last word of an episode title: `S01E02.The-interview`.
  if (parsed.episodes && AMBIGUOUS_SUFFIX_TYPES.has(type)) return undefined;
  const isOwnerName =
    parsed.year !== undefined && (directory?.year === undefined || directory.year === parsed.year);
  const owner = inferOwner(isOwnerName ? parsed : (directory ?? parsed), context);
  const name = formatExtraName(isOwnerName ? suffix : prefix || suffix);
  return owner && { ...owner, extra: { type, name } };
}

/** `Movie.1968.Trailer.2`, `Movie (1968)/Making of`, `Series.S02.Extras` */
function matchPhrase(file: ParsedName, context: DirectoryContext): ParseResult | undefined {
  if (file.notation === 'marked' && file.episodes) return undefined;
  if (file.date !== undefined) return undefined;
  const { name, afterTitle, afterNumbering } = file;
  const namesOwner = file.title !== undefined && (file.year !== undefined || file.season !== undefined);
  const directory = context.titledParents[0];
  const match = findMatch(namesOwner ? sliceTokens(name, afterTitle, name.end) : name.tokens, (first) => {
    const followsOwner = namesOwner && (first.previous.value === file.year || first === afterNumbering);
    const isRelease = followsOwner && EXTRA_RELEASE_WORDS.has(first.word) && !/[+&]/.test(first.separator);
    const type = isRelease ? 'other' : getPhraseType(first);
    return type && { first, type };
  });
  if (!match || (!namesOwner && isRelatedTitle(directory?.title, match.first.word))) return undefined;
  const owner = inferOwner(namesOwner ? file : directory, context);
  if (!owner) return undefined;
  // After an episode number, the phrase is part of the episode title.
  if (owner.kind === 'episode' && file.episodes && afterTitle.start < match.first.start) return undefined;
  if (!namesOwner && owner.certainty !== 'confident' && context.season === undefined) return undefined;
  const stop = sliceTokens(name, match.first, name.end).find(isReleaseTag) ?? name.end;
  const text = name.text.slice(namesOwner ? match.first.start : 0, stop.start);
  return { ...owner, extra: { type: match.type, name: formatExtraName(text) } };
}

/** Returns the type of the extras phrase that starts at `first`. */
export function getPhraseType(first: Token): ExtraType | undefined {
  let node = followWord(PHRASE_TRIE, first.word);
  for (let token = first.next; node && !node.value && !token.isSentinel; token = token.next)
    node = followWord(node, token.word);
  return node?.value;
}

export const formatExtraName = (text: string): string => formatTitle(text, text) || text;

/** Returns the movie or series that `parsed` identifies, or undefined if the evidence is too weak. */
export function inferOwner(
  parsed: ParsedName | undefined,
  { category, season, isHomeVideo }: DirectoryContext,
): ParseResult | undefined {
  if (parsed?.title === undefined || isHomeVideo) return undefined;
  if (category !== 'shows' && parsed.season === undefined && parsed.name.tokens.some(isYearRange))
    return undefined;
  const { title, year, country, edition, ids } = parsed;
  const isFansub = year === undefined && category !== 'movies' && parsed.name.text.startsWith('[');
  const isSeries = category === 'shows' || parsed.season !== undefined || isFansub;
  if (year === undefined && !parsed.isRelease && !category && !isSeries) return undefined;
  if (!category && isEventName(parsed)) return undefined;
  const certainty = year === undefined ? 'likely' : 'confident';
  return isSeries
    ? { kind: 'episode', title, year, country, season: parsed.season ?? season, ids, certainty }
    : { kind: 'movie', title, year, edition, ids, certainty };
}
