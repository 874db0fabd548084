import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs';
import type { FileType } from '../../contracts/properties.js';
import type { SkipReason } from '../../contracts/scan-output.js';
import { sendHeartbeat } from '../../ipc/worker.js';
import { readTraversePermission } from '../../linux/acl.js';
import { addDirectoryWatch } from '../../linux/inotify.js';
import { toCString } from '../../linux/libc.js';
import type { TraversePermission } from '../../model/access.js';
import { formatStatLine } from '../../model/file-stat.js';
import { countSkip, type SkipCounts } from '../../model/scan-report.js';
import { getFileType, getStem, isPlainText } from '../../parser/file-type.js';
import {
  createVolumeFilter,
  getSetName,
  groupVolumeNames,
  mayBeVolumeName,
} from '../../parser/rar/volume-names.js';
import { type BytePath, getParentPath, joinPath, ROOT_PATH } from '../../util/byte-path.js';
import { isSerializedError, type SerializedError } from '../../util/serialized-error.js';
import { MAX_INLINE_STAT_FILES } from '../limits.js';
import { getMarkerTarget, isHiddenOrSystemName, isTemporaryName, MARKER_SUFFIXES } from '../name-filters.js';
import { compileIgnoreFiles, type IgnoreFile, readIgnoreFiles } from './ignore-files.js';
import { compileIgnorePatterns, type IgnoreMatcher } from './ignore-patterns.js';
import { readLinkTargets } from './read-links.js';
import { type StatRequest, type StatResult, statFile, toNodePath } from './stat-file.js';
import { type AncestorWatch, watchAncestors } from './watch-ancestors.js';

export interface ListRequest extends StatRequest {
  ignorePatterns: string[];
  /** The ignore files in the directory's ancestors, outermost first. */
  inheritedIgnoreFiles: IgnoreFile[];
  /** The inotify instance that should watch the directory. */
  inotifyFd?: number;
  /** Restricts the result to these names. */
  nameFilter?: Set<BytePath>;
  /** True if the directory or an ancestor has a download marker. If undefined, the worker checks. */
  isInDownload?: boolean;
  /** The catalog's stat lines for the directory. If its files match, only their count is returned. */
  expectedStatLines?: string;
}

export interface ListedFile {
  name: BytePath;
  type: FileType;
  /** Omitted in a large or slow directory, whose stat calls are distributed over the workers. */
  stat?: StatResult | SerializedError;
}

export interface DirectoryContents {
  device: number;
  /** The directory's own permission, ignoring its ancestors. */
  permission: TraversePermission;
  /** Null if adding the watch failed. */
  watchId?: number | null;
  /** Set for the root of a watched source. */
  ancestorWatches?: AncestorWatch[];
  /** True if it has no entries other than `lost+found`. */
  isEmpty: boolean;
  /** Sorted by `PROCESSING_ORDER`, then by name. */
  files: ListedFile[];
  /** Set if the files match `expectedStatLines`. `files` is then empty. */
  unchangedCount?: number;
  subdirectories: BytePath[];
  /** The text of each symbolic link by its name, if there is any. */
  linkTargets?: Map<BytePath, BytePath>;
  /** The volume names of each RAR set, in order. */
  archives: BytePath[][];
  /** The entries that have a download marker, or true if the whole directory is an incomplete download. */
  markedNames: BytePath[] | true;
  /** The names of all its videos, if it contains a `movie.nfo`. */
  movieNfoVideos?: BytePath[];
  /** The directory's own ignore files, if it has any. */
  ignoreFiles?: IgnoreFile[];
  skipCounts: SkipCounts;
}

export interface SkippedEntry {
  reason: SkipReason;
  /** The ignore file that excludes it, relative to the source root. */
  ignoreFile?: BytePath;
}

type EntryKind = Pick<Dirent, 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** NFO files and cue sheets describe the media files, so they come first. Sidecars need their owner, so they come last. */
const PROCESSING_ORDER: Record<FileType, number> = {
  nfo: 0,
  cue: 0,
  video: 1,
  audio: 1,
  disc: 1,
  subtitle: 2,
  artwork: 2,
  companion: 2,
};
const INLINE_STAT_BUDGET_MS = 10;

export function readEntries(directory: BytePath): [BytePath, EntryKind][] {
  try {
    const entries = readdirSync(toNodePath(directory), { encoding: 'latin1', withFileTypes: true });
    return entries.map((entry) => [entry.name as BytePath, entry]);
  } catch {
    // If the file system returns no entry types, Node stats each entry, which fails for non-ASCII names.
    return (readdirSync(toNodePath(directory), 'latin1') as BytePath[]).flatMap((name) => {
      sendHeartbeat();
      const stats = lstatSync(toNodePath(joinPath(directory, name)), { throwIfNoEntry: false });
      return stats ? [[name, stats] as [BytePath, EntryKind]] : [];
    });
  }
}

export function classifyDirectoryEntry(
  directory: BytePath,
  name: BytePath,
  kind: EntryKind,
  isIgnored: IgnoreMatcher,
): FileType | 'directory' | 'volume' | { reason: SkipReason } {
  const path = joinPath(directory, name);
  if (isHiddenOrSystemName(name) || isIgnored(path)) return { reason: 'ignored' };
  if (isTemporaryName(name, kind.isDirectory()) || (kind.isFile() && getMarkerTarget(name)))
    return { reason: 'temporary' };
  if (kind.isDirectory()) return 'directory';
  if (!kind.isFile()) return { reason: kind.isSymbolicLink() ? 'link' : 'special' };
  return getFileType(path) ?? (mayBeVolumeName(name) ? 'volume' : { reason: 'other' });
}

/** Returns a function that classifies the `entries` of one directory, and the ignore files among them. */
export async function createEntryClassifier(
  request: Pick<ListRequest, 'root' | 'path' | 'ignorePatterns' | 'inheritedIgnoreFiles'>,
  entries: [BytePath, EntryKind][],
) {
  const names = entries.map(([name]) => name);
  const isIgnored = await compileIgnorePatterns(request.ignorePatterns);
  const ignoreFiles = await readIgnoreFiles(request.root, request.path, names);
  const findIgnoreFile = await compileIgnoreFiles([...request.inheritedIgnoreFiles, ...ignoreFiles]);
  const isMedia = (name: BytePath) => ['video', 'audio'].includes(getFileType(name) ?? '');
  let mediaStems: Set<string> | undefined;

  function classifyEntry(name: BytePath, kind: EntryKind): FileType | 'directory' | 'volume' | SkippedEntry {
    const ignoreFile = findIgnoreFile(joinPath(request.path, name), kind.isDirectory());
    if (ignoreFile && !isHiddenOrSystemName(name)) return { reason: 'ignored', ignoreFile };
    const type = classifyDirectoryEntry(request.path, name, kind, isIgnored);
    if (typeof type === 'string' || type.reason !== 'other' || !isPlainText(name)) return type;
    mediaStems ??= new Set(names.filter(isMedia).map((mediaName) => getStem(mediaName).toLowerCase()));
    return mediaStems.has(getStem(name).toLowerCase()) ? 'companion' : type;
  }
  return { classifyEntry, ignoreFiles };
}

function hasMarkedAncestor({ root, path }: ListRequest): boolean {
  for (let directory = path; directory !== ROOT_PATH; directory = getParentPath(directory)) {
    const markers = MARKER_SUFFIXES.map((suffix) => (joinPath(root, directory) + suffix) as BytePath);
    if (markers.some((marker) => existsSync(toNodePath(marker)))) return true;
  }
  return false;
}

function tryAddWatch(inotifyFd: number, directory: BytePath): number | null {
  try {
    return addDirectoryWatch(inotifyFd, directory);
  } catch {
    return null;
  }
}

function statFilesInline(files: ListedFile[], { root, path, fileSystemType }: ListRequest): void {
  const deadline = performance.now() + INLINE_STAT_BUDGET_MS;
  for (const file of files.slice(0, MAX_INLINE_STAT_FILES)) {
    file.stat = statFile({ root, path: joinPath(path, file.name), fileSystemType });
    if (performance.now() > deadline) return;
  }
}

function matchesStatLines(files: ListedFile[], expectedStatLines: string | undefined): boolean {
  if (expectedStatLines === undefined) return false;
  let lines = '';
  for (const { name, stat } of files) {
    if (!stat || isSerializedError(stat) || stat.isSparse) return false;
    lines += formatStatLine(name, stat);
  }
  return lines === expectedStatLines;
}

export async function listDirectory(request: ListRequest): Promise<DirectoryContents | SerializedError> {
  const directory = joinPath(request.root, request.path);
  const stats = lstatSync(toNodePath(directory), { bigint: true });
  if (!stats.isDirectory())
    return { errorCode: 'internal', systemCode: 'ENOTDIR', summary: 'not a directory' };
  // Add the watch before listing, so that no change between the two is missed.
  const watchId = request.inotifyFd === undefined ? undefined : tryAddWatch(request.inotifyFd, directory);
  const entries = readEntries(directory);
  const { classifyEntry, ignoreFiles } = await createEntryClassifier(request, entries);

  const files: ListedFile[] = [];
  const subdirectories: BytePath[] = [];
  const markedNames: BytePath[] = [];
  const videoNames: BytePath[] = [];
  const linkNames: BytePath[] = [];
  const volumeNames: BytePath[] = [];
  const isRequestedVolume = request.nameFilter && createVolumeFilter(request.nameFilter);
  const skipCounts: SkipCounts = {};
  const hasMovieNfo = entries.some(([name, kind]) => /^movie\.nfo$/i.test(name) && kind.isFile());
  for (const [name, kind] of entries) {
    const markerTarget = getMarkerTarget(name);
    if (markerTarget) markedNames.push(markerTarget);
    const isRequested = (request.nameFilter?.has(name) ?? true) || isRequestedVolume?.(name);
    if (!isRequested && !hasMovieNfo) continue;
    const type = classifyEntry(name, kind);
    if (type === 'video') videoNames.push(name);
    // The name of a set stands for its members, which are not known yet.
    if (type === 'volume' && hasMovieNfo) videoNames.push(`${getSetName(name)}.mkv` as BytePath);
    if (!isRequested) continue;
    if (typeof type === 'object' && type.reason === 'link') linkNames.push(name);
    if (type === 'directory') subdirectories.push(name);
    else if (type === 'volume') volumeNames.push(name);
    else if (typeof type === 'string') files.push({ name, type });
    else countSkip(skipCounts, type.reason);
  }
  const archives = volumeNames.length > 0 ? groupVolumeNames(volumeNames) : [];
  const strayCount = volumeNames.length - archives.flat().length;
  if (strayCount > 0) countSkip(skipCounts, 'other', strayCount);
  files.sort((left, right) => (left.name < right.name ? -1 : 1));
  statFilesInline(files, request);
  const isInDownload = request.isInDownload ?? hasMarkedAncestor(request);
  const isUnchanged =
    !isInDownload && markedNames.length === 0 && matchesStatLines(files, request.expectedStatLines);

  return {
    device: Number(stats.dev),
    permission: readTraversePermission(toCString(directory), stats),
    watchId,
    ancestorWatches:
      request.path === ROOT_PATH && request.inotifyFd !== undefined
        ? watchAncestors(request.inotifyFd, request.root)
        : undefined,
    isEmpty: entries.every(([name]) => name === 'lost+found'),
    files: isUnchanged
      ? []
      : files.sort((left, right) => PROCESSING_ORDER[left.type] - PROCESSING_ORDER[right.type]),
    unchangedCount: isUnchanged ? files.length : undefined,
    subdirectories: subdirectories.sort(),
    linkTargets: linkNames.length > 0 ? readLinkTargets(directory, linkNames) : undefined,
    archives,
    markedNames: isInDownload || markedNames,
    movieNfoVideos: hasMovieNfo ? videoNames : undefined,
    ignoreFiles: ignoreFiles.length > 0 ? ignoreFiles : undefined,
    skipCounts,
  };
}
