import type { Properties } from '../contracts/properties.js';
import { getSeasonNumber } from '../model/item.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import { ALL_SEASONS, type SidecarRole } from '../model/sidecar-role.js';
import { getExtension, getStem } from '../parser/file-type.js';
import { padNumber } from './fields.js';
import { KIND_LAYOUTS } from './kinds.js';
import { type Layout, renderBasePath } from './layout.js';
import { NumberedPaths } from './numbered-paths.js';
import {
  buildSafeName,
  formatExtension,
  MAX_NAME_BYTES,
  sanitizeText,
  truncateToBytes,
} from './safe-name.js';

/** The video or track that a sidecar belongs to, with its path in the library. */
export interface SidecarOwner {
  path: string[];
  properties: Properties;
}

type Role<Type> = Extract<SidecarRole, { type: Type }>;

/**
 * Lists candidate paths, best first. For a subtitle the sequence is infinite, and its stems do not
 * depend on `extension`. Artwork and NFO files get only the names that media servers recognize.
 */
export function listSidecarPaths(
  owner: SidecarOwner,
  role: SidecarRole,
  extension: string,
  layout: Layout,
): Iterable<string[]> {
  // `.tbn` is Kodi's legacy extension for JPEG, which no other program recognizes.
  const suffix = formatExtension(extension === 'tbn' ? 'jpg' : extension);
  switch (role.type) {
    case 'subtitle':
    case 'audio':
      return listStreamPaths(owner, role, suffix, layout);
    case 'backdrop':
      return listBackdropPaths(owner, role, suffix, layout);
    case 'theme':
    case 'theme-video':
    case 'font':
      return listNamedPaths(owner, role, suffix, layout);
    case 'cue':
      return [
        role.name
          ? [...owner.path.slice(0, -1), buildSafeName(role.name, suffix)]
          : buildSiblingPath(owner, suffix),
      ];
    case 'text':
      // Kodi compares this extension case-sensitively.
      return [buildSiblingPath(owner, extension === 'vprj' ? '.Vprj' : suffix)];
    case 'chapters': {
      const videoSuffix = extension === 'xml' ? formatExtension(getExtension(owner.path.at(-1) ?? '')) : '';
      return [buildSiblingPath(owner, `${videoSuffix}.chapters${suffix}`)];
    }
    case 'artwork':
      return listArtworkPaths(owner, role, suffix, layout);
    case 'nfo':
      return listNfoPaths(owner, role, suffix, layout);
  }
}

function listStreamPaths(
  owner: SidecarOwner,
  role: Role<'subtitle' | 'audio'>,
  suffix: string,
  layout: Layout,
) {
  const { language, flags = [] } = role;
  const finalFlag = flags.find((flag) => flag === 'forced' || flag === 'sdh');
  const labels =
    layout.conventions.readsOneSubtitleFlag && role.type === 'subtitle'
      ? [flags.find((flag) => flag === 'commentary'), language, finalFlag]
      : [language, ...flags];
  const labeledSuffix = labels.map((label) => (label ? `.${label}` : '')).join('') + suffix;
  const title = role.type === 'audio' ? formatTitle(owner, role.title, labeledSuffix) : '';
  // The number comes first, since Plex reads the language from the end.
  return new NumberedPaths((number) =>
    buildSiblingPath(owner, `${number > 1 ? `.${number}` : ''}${title}${labeledSuffix}`),
  );
}

/** Truncates `title`, so that the owner's stem, a number and `suffix` still fit in the name. */
function formatTitle(owner: SidecarOwner, title: string | undefined, suffix: string): string {
  const maxBytes = MAX_NAME_BYTES - Buffer.byteLength(`${owner.path.at(-1)}.99.${suffix}`);
  const text = truncateToBytes(sanitizeText(title ?? '').replaceAll('.', ' '), maxBytes).trim();
  return text && `.${text}`;
}

function listBackdropPaths(owner: SidecarOwner, role: Role<'backdrop'>, suffix: string, layout: Layout) {
  const { backdropPrefix, readsCompanionDirectories } = layout.conventions;
  const directory = getWorkDirectory(owner, layout);
  return new NumberedPaths((number) => {
    const ending = `${role.index + number - 1}${suffix}`;
    if (!directory) return buildSiblingPath(owner, `-${backdropPrefix}${ending}`);
    return role.isInSubdirectory && readsCompanionDirectories
      ? [...directory, 'extrafanart', `fanart${ending}`]
      : [...directory, backdropPrefix + ending];
  });
}

/** Lists the paths of a file that keeps its name, in a subdirectory of the work's directory. */
function listNamedPaths(
  owner: SidecarOwner,
  role: Role<'theme' | 'theme-video' | 'font'>,
  suffix: string,
  layout: Layout,
) {
  const directory = getWorkDirectory(owner, layout);
  if (!directory) return [];
  const name = buildSafeName(role.name ?? 'theme', suffix);
  if (role.type === 'theme-video') return [[...directory, 'backdrops', name]];
  // Jellyfin does not treat a directory as one movie if it has an unknown subdirectory, and it ignores `Subs`.
  if (role.type === 'font')
    return [[...directory, ...(owner.properties.kind === 'movie' ? ['Subs'] : []), 'Fonts', name]];
  const nestedPath = [...directory, 'theme-music', name];
  return role.name && layout.conventions.readsCompanionDirectories
    ? [nestedPath]
    : [[...directory, `theme${suffix}`], nestedPath];
}

function listArtworkPaths(owner: SidecarOwner, role: Role<'artwork'>, suffix: string, layout: Layout) {
  const { kind, extra } = owner.properties;
  const { structure } = MEDIA_KINDS[kind];
  const workDirectory = getWorkDirectory(owner, layout);
  const type = structure === 'album' && role.artwork === 'poster' ? 'cover' : role.artwork;
  const isThumbnail = structure === 'series' && role.scope === 'file' && type === 'poster';
  const filePath = buildSiblingPath(owner, `-${isThumbnail ? 'thumb' : type}${suffix}`);
  if (!workDirectory) return [filePath];
  const season = role.season ?? getSeasonNumber(owner.properties);
  if (season === ALL_SEASONS) return [[...workDirectory, `season-all-${type}${suffix}`]];
  if (role.scope === 'season' && structure === 'series' && season !== undefined) {
    const label = season === 0 ? 'season-specials' : `season${padNumber(season)}`;
    const directory =
      layout.conventions.hasArtworkInSeasonDirectory && getSeasonDirectory(owner, season, layout);
    if (!directory) return [[...workDirectory, `${label}-${type}${suffix}`]];
    const name = type === 'poster' && season > 0 ? `Season${padNumber(season)}` : `${label}-${type}`;
    return [[...directory, name + suffix]];
  }
  const workPath = [...workDirectory, type + suffix];
  if (role.scope !== 'file') return [workPath];
  // All media servers read a movie's `poster.jpg`; only some read `<stem>-poster.jpg`.
  return KIND_LAYOUTS[kind].sharesFileArtwork && !extra ? [workPath, filePath] : [filePath];
}

function listNfoPaths(owner: SidecarOwner, role: Role<'nfo'>, suffix: string, layout: Layout): string[][] {
  if (role.scope === 'season') {
    const directory = getSeasonDirectory(owner, role.season ?? getSeasonNumber(owner.properties), layout);
    return directory ? [[...directory, `season${suffix}`]] : [];
  }
  const { kind, discPath } = owner.properties;
  const isSingle = MEDIA_KINDS[kind].structure === 'single';
  // A disc has no file stem to share, so media servers look for `movie.nfo` next to it.
  const isWorkLevel = role.scope === 'work' || (isSingle && discPath);
  const workDirectory = isWorkLevel && getWorkDirectory(owner, layout);
  if (workDirectory) return [[...workDirectory, KIND_LAYOUTS[kind].workNfoStem + suffix]];
  return role.scope === 'file' || isSingle ? [buildSiblingPath(owner, suffix)] : [];
}

/** Appends `suffix` to the owner's stem. For a disc, the stem is the name of the disc root's parent. */
export function buildSiblingPath({ path, properties: { discPath } }: SidecarOwner, suffix: string): string[] {
  const directories = path.slice(0, Math.max(1, path.length - (discPath?.split('/').length ?? 1)));
  const stem = discPath ? directories.at(-1) : getStem(path.at(-1) ?? '');
  return [...directories, buildSafeName(stem ?? '', suffix)];
}

/** Uses the owner's actual path, whose spelling may come from another file or an earlier preset. */
export function getWorkDirectory({ path, properties }: SidecarOwner, layout: Layout): string[] | undefined {
  const { workDepth } = renderBasePath(properties, layout);
  return workDepth > 0 && workDepth < path.length ? path.slice(0, workDepth) : undefined;
}

export function getSeasonDirectory(owner: SidecarOwner, season: number | undefined, layout: Layout) {
  const workDirectory = getWorkDirectory(owner, layout);
  const { directories, workDepth, seasonDepth } = renderBasePath({ ...owner.properties, season }, layout);
  if (!workDirectory || seasonDepth <= workDepth) return undefined;
  return [...workDirectory, ...directories.slice(workDepth, seasonDepth)];
}
