import type { SourceHint } from '../../contracts/config-choices.js';
import type { ParseResult } from '../parse-result.js';
import { extractAnnotations } from './annotations.js';
import { parseCanonicalTitle } from './canonical-title.js';
import { findCategory, getDirectoryCategory, INDEX_PREFIX } from './directories.js';
import { getPhraseType } from './extras.js';
import { EXTRA_RELEASE_WORDS, EXTRA_SUFFIXES, SAMPLE_WORDS } from './keywords/directories.js';
import { CAMERA_EXTENSIONS } from './keywords/home-video.js';
import { parseName } from './name.js';
import type { PathComponents } from './path.js';
import { tokenizeWithTags } from './tags.js';
import { normalizePhrase, type Token } from './tokens.js';

const SEASON_DIRECTORY = /^Season (\d{1,4})$/;
/** `Collection/001 Title (1994)/`. Outside a collection, such a number may start the title. */
const PADDED_INDEX = /^(?!007|00 )0\d{1,2} (?=[^\s-])/;
const PLACEHOLDER_TITLE = 'Title';

/**
 * Parses a path whose file name repeats its directory name, as in an organized library. The title is
 * kept verbatim, so no part of it can be mistaken for a tag, an episode number or a category.
 */
export function parseCanonicalPath(path: PathComponents, hint?: SourceHint): ParseResult | undefined {
  const { directories, stem } = path;
  const season = SEASON_DIRECTORY.exec(directories.at(-1) ?? '')?.[1];
  const depth = season === undefined ? -1 : -2;
  const directoryName = directories.at(depth);
  // Fast path: most names are rejected here, before any parsing.
  if (!directoryName || directoryName.charAt(0) !== stem.charAt(0)) return undefined;
  const directory = extractAnnotations(directoryName.replace(INDEX_PREFIX, ''));
  const file = extractAnnotations(stem.replace(INDEX_PREFIX, ''));
  const suffix = file.text.slice(directory.text.length).replace(/^ +/, ' ');
  if (!file.text.startsWith(directory.text) || (suffix !== '' && !suffix.startsWith(' - '))) return undefined;
  const category = season === undefined ? (getDirectoryCategory(directories.at(-2)) ?? hint) : 'shows';
  const parsedTitle = parseCanonicalTitle(directory.text, category === 'shows');
  if (!parsedTitle || (parsedTitle.year === undefined && category !== 'movies' && season === undefined))
    return undefined;

  const parsedSuffix = parseName(`${PLACEHOLDER_TITLE} (2000)${suffix}`, {
    category: category === 'movies' || category === 'shows' ? category : undefined,
    season: season === undefined ? undefined : Number(season),
  });
  const { episodes, absolute, date, part, resolution } = parsedSuffix;
  if (parsedSuffix.isHalfEpisode || EXTRA_SUFFIXES.has(/-([a-z]+)$/.exec(suffix)?.[1] ?? ''))
    return undefined;
  const ids = (directory.ids ?? file.ids) && { ...directory.ids, ...file.ids };
  const common = { ...parsedTitle, part, resolution, ids, crc32: file.crc32 };
  if (episodes || date) {
    if (parsedSuffix.season === undefined && season === undefined && !date) return undefined;
    const seasonNumber = parsedSuffix.season ?? (episodes && Number(season ?? 1));
    const seriesTitle = parseCanonicalTitle(directory.text, true);
    return {
      kind: 'episode',
      ...common,
      ...seriesTitle,
      season: seasonNumber,
      episodes,
      absolute,
      date,
      certainty: 'confident',
    };
  }
  const labels = suffix.split(' - ').slice(1);
  if (category === 'shows' || labels.some(isExtraLabel)) return undefined;
  if (CAMERA_EXTENSIONS.has(path.extension) && findCategory(directories.slice(0, -1), hint) === 'home')
    return undefined;
  const edition = file.edition ?? directory.edition ?? labels.find(isEditionLabel) ?? parsedSuffix.edition;
  const certainty = parsedTitle.year === undefined ? 'likely' : 'confident';
  const isInCollection = directories.length > 1 && !getDirectoryCategory(directories.at(-2));
  const title = isInCollection ? common.title.replace(PADDED_INDEX, '') : common.title;
  return { kind: 'movie', ...common, title, edition, certainty };
}

function isExtraLabel(label: string): boolean {
  const phrase = normalizePhrase(label.slice(label.lastIndexOf('-') + 1)).replace(/\d$/, '');
  const isKeyword = [EXTRA_SUFFIXES, EXTRA_RELEASE_WORDS, SAMPLE_WORDS].some((words) => words.has(phrase));
  return isKeyword || tokenizeWithTags(label).tokens.some(getPhraseType);
}

/** Matches a capitalized label with no numbers or technical tags: `Black and Chrome`. */
function isEditionLabel(label: string): boolean {
  const name = tokenizeWithTags(label);
  const isEditionWord = ({ tag, isNumber }: Token) => (tag ? tag.kind === 'edition' : !isNumber);
  return /^\p{Lu}/u.test(label) && name.tokens.every(isEditionWord) && !name.tokens.every(({ tag }) => tag);
}
