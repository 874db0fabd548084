import type { ExtraType, Properties } from '../contracts/properties.js';
import type { VersionLabels } from '../model/classification.js';
import { getExtension, getStem } from '../parser/file-type.js';
import { getNameKey } from '../parser/keys.js';
import { type BasePath, type Layout, MAX_STEM_BYTES, renderBasePath } from './layout.js';
import { NumberedPaths } from './numbered-paths.js';
import {
  buildSafeName,
  formatExtension,
  sanitizeName,
  sanitizeNameWithLabel,
  sanitizeText,
  truncateToBytes,
} from './safe-name.js';
import { hasField } from './template.js';

export interface PlacementInput {
  properties: Properties;
  extension: string;
  /** A short string derived from the content. It labels a version once the numbers are used up. */
  contentTag: string;
  versionLabels?: VersionLabels;
  /** The name that a cue sheet gives this audio file. */
  cueFileName?: string;
  /** The movie has both a disc and a video file, and its directory is for the other one. */
  needsOwnDirectory?: boolean;
}

const EXTRA_DIRECTORIES: Record<Exclude<ExtraType, 'other'>, string> = {
  'behind-the-scenes': 'Behind The Scenes',
  'deleted-scene': 'Deleted Scenes',
  featurette: 'Featurettes',
  interview: 'Interviews',
  scene: 'Scenes',
  short: 'Shorts',
  trailer: 'Trailers',
};

const MAX_NUMBERED_VERSION = 9;
const MAX_LABEL_BYTES = 24;

/** Yields an infinite sequence of paths, best first. No two are equal after case folding. */
export function* listCandidatePaths(input: PlacementInput, layout: Layout): Iterable<string[]> {
  const { properties, extension } = input;
  const base = renderBasePath(properties, layout);
  const { extra, part, discPath, kind } = properties;
  const directories = extra ? getExtraDirectories(extra.type, base, layout) : base.directories;
  const discNames = discPath ? splitIntoSafeNames(discPath) : undefined;
  const hasResolutionField = hasField(layout.templates[kind].file, 'resolution');
  const resolution = hasResolutionField ? undefined : properties.resolution;
  const { stereoFormat, preRelease } = input.versionLabels ?? {};
  const seenKeys = new Set<string>();
  if (kind === 'movie' && extra?.type === 'trailer' && !discPath && layout.conventions.hasTrailerBesideMovie)
    yield [...base.directories, `${base.formatStem()}-trailer${formatExtension(extension)}`];
  const isInMovieDirectory = kind === 'movie' && !extra && base.workDepth === directories.length;

  for (const label of generateVersionLabels(preRelease ?? resolution, input)) {
    // Players need the 3D format, even if there is no other version.
    const version = (stereoFormat ? formatLabel(stereoFormat) + label : label) || formatDiscLabel(input);
    // The part label comes last, where media servers expect it.
    const labels = part === undefined ? version : `${version} - part${part}`;
    const stem = extra ? buildSafeName(extra.name, labels, MAX_STEM_BYTES) : base.formatStem(labels);
    if (seenKeys.has(getNameKey(stem))) continue;
    seenKeys.add(getNameKey(stem));
    const names = discNames ?? [stem + formatExtension(extension)];
    // Jellyfin lists only the disc of a directory that has one, and no disc in a subdirectory but a part.
    const siblingDirectory =
      isInMovieDirectory &&
      (discNames ? part === undefined : input.needsOwnDirectory) &&
      stem.startsWith(directories.at(-1) ?? '');
    if (input.cueFileName && base.workDepth > 0)
      yield buildImagePath(input, input.cueFileName, directories, version && stem);
    else if (!siblingDirectory)
      yield [...directories, ...(discNames && stem !== directories.at(-1) ? [stem] : []), ...names];
    else if (discNames || stem !== directories.at(-1)) yield [...directories.slice(0, -1), stem, ...names];
  }
}

function formatDiscLabel({
  properties: { discPath, part, kind },
  needsOwnDirectory,
}: PlacementInput): string {
  if (!needsOwnDirectory || !discPath || part !== undefined || kind !== 'movie') return '';
  return /^BDMV/i.test(discPath) ? ' - Blu-ray' : ' - DVD';
}

/** An album image keeps the name in its cue sheet, so discs and versions differ in their directory. */
function buildImagePath(input: PlacementInput, fileName: string, directories: string[], versionName: string) {
  const { extension, properties } = input;
  // A ripper writes the sheet for a WAV file, which is then compressed.
  const name =
    getExtension(fileName) === extension
      ? sanitizeName(fileName)
      : buildSafeName(getStem(fileName), formatExtension(extension));
  const subdirectories = [versionName, properties.disc === undefined ? '' : `Disc ${properties.disc}`];
  return [...directories, ...subdirectories.filter(Boolean), name];
}

/** Returns an infinite sequence of distinct paths that mirror the file's `path` in its source. */
export function listUnclassifiedPaths(
  topDirectory: 'Unsorted' | 'Incomplete',
  sourceName: string,
  path: string,
): Iterable<string[]> {
  const names = splitIntoSafeNames(path);
  const name = names.pop() ?? sanitizeName('');
  const directories = [topDirectory, sanitizeName(sourceName), ...names];
  const addNumber = (number: number) => sanitizeNameWithLabel(name, ` - ${number}`);
  return new NumberedPaths((number) => {
    if (number === 1) return [...directories, name];
    // A name of maximum length may already end in a label, which is then skipped.
    const ownNumber = Number(/ - (\d+)(?:\.[^.]*)?$/.exec(name)?.[1]);
    const isSkipped =
      ownNumber > 1 && number >= ownNumber && getNameKey(addNumber(ownNumber)) === getNameKey(name);
    return [...directories, addNumber(isSkipped ? number + 1 : number)];
  });
}

function* generateVersionLabels(quality: string | undefined, input: PlacementInput): Iterable<string> {
  yield '';
  if (quality) yield formatLabel(quality);
  for (let version = 2; version <= MAX_NUMBERED_VERSION; version++) yield ` - ${version}`;
  const { contentTag } = input;
  yield formatLabel(contentTag);
  for (let version = 2; ; version++) yield `${formatLabel(contentTag)}-${version}`;
}

function formatLabel(text: string): string {
  return ` - ${sanitizeName(truncateToBytes(sanitizeText(text), MAX_LABEL_BYTES))}`;
}

function getExtraDirectories(type: ExtraType, base: BasePath, { conventions }: Layout): string[] {
  const { groupsExtrasByType, defaultExtrasDirectory } = conventions;
  const name = groupsExtrasByType && type !== 'other' ? EXTRA_DIRECTORIES[type] : defaultExtrasDirectory;
  // If the template has no directory per movie, add one to keep each movie's extras separate.
  return base.workDepth > 0 ? [...base.directories, name] : [...base.directories, base.formatStem(), name];
}

function splitIntoSafeNames(path: string): string[] {
  return path.split('/').map(sanitizeName);
}
