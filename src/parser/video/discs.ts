import type { SourceHint } from '../../contracts/config-choices.js';
import { getFileType } from '../file-type.js';
import type { ParseResult } from '../parse-result.js';
import { type DirectoryContext, getDirectoryContext } from './directories.js';
import { formatExtraName, getDirectoryType, inferOwner } from './extras.js';
import { isCollection } from './movie.js';
import type { PathComponents } from './path.js';

/** `S02D01`, `S2_D1` */
const SEASON_DISC = /(?<![a-z])s\d{1,2}[ ._-]?d(\d{1,2})(?!\d)/i;

/** File names in a disc structure carry no title, so only the directories above it are parsed. */
export function parseDiscPath(path: PathComponents, hint?: SourceHint): ParseResult | undefined {
  const { directories, fileName } = path;
  const discRootIndex = directories.findIndex((directory) => getFileType(`${directory}/`) === 'disc');
  if (discRootIndex < 0) return undefined;
  const parents = directories.slice(0, discRootIndex);
  const discPath = [...directories.slice(discRootIndex), fileName].join('/');
  return { ...(parseBonusDisc(parents, hint) ?? parseMainDisc(parents, hint)), discPath };
}

/** `Movie (1968)/Bonus Disc/VIDEO_TS`, `Movie (1968)/Extras/Name/VIDEO_TS` */
function parseBonusDisc(parents: string[], hint?: SourceHint): ParseResult | undefined {
  const types = parents.map((directory, index) => getDirectoryType(directory, parents[index - 1]));
  const typeIndex = types.findLastIndex(Boolean);
  const type = types[typeIndex];
  if (!type || typeIndex < parents.length - 2) return undefined;
  const context = getDirectoryContext(parents.slice(0, typeIndex), hint);
  const owner = inferOwner(context.titledParents[0], context);
  if (owner?.certainty !== 'confident') return undefined;
  return { ...owner, extra: { type, name: formatExtraName(parents.at(-1) ?? '') } };
}

function parseMainDisc(parents: string[], hint?: SourceHint): ParseResult {
  const context = getDirectoryContext(parents, hint);
  const [nearest] = context.titledParents;
  const directory = selectWorkDirectory(context);
  const owner = inferOwner(directory, context);
  const discNumber = SEASON_DISC.exec(parents.at(-1) ?? '')?.[1];
  const part = context.part ?? nearest?.part ?? (discNumber === undefined ? undefined : Number(discNumber));
  const common = { part, resolution: nearest?.resolution };
  if (!owner) return { kind: 'movie', title: directory?.title, certainty: 'guess', ...common };
  const numbered = context.episodeDirectory ?? nearest;
  if (!numbered?.episodes || numbered.notation !== 'marked') return { ...owner, ...common };
  const season = numbered.season ?? context.season;
  return {
    ...owner,
    ...common,
    kind: 'episode',
    season,
    episodes: numbered.episodes,
    certainty: 'confident',
  };
}

/** Skips the volume label that a ripper adds: `Movie (1968)/MOVIE_WS`, `Series/Season 1/SERIES_D1`. */
function selectWorkDirectory({ titledParents: [nearest, parent] }: DirectoryContext) {
  if (!nearest || !parent || nearest.year !== undefined || isCollection(parent)) return nearest;
  const isLabel = /^[A-Z\d_]+$/.test(nearest.text) || nearest.part !== undefined;
  return isLabel && (parent.hasBracketedYear || parent.isRelease || parent.hasSeasons) ? parent : nearest;
}
