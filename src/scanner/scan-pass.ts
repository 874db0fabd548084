import type { MountInfo } from '../linux/mount-table.js';
import { toFlag } from '../model/flag.js';
import { addSkipCounts, countSkip } from '../model/scan-report.js';
import type { Directory } from '../model/source.js';
import { type BytePath, decodePath, getParentPath, getRelativePath, ROOT_PATH } from '../util/byte-path.js';
import { MidfsError } from '../util/errors.js';
import {
  getErrorReason,
  isMissingFileError,
  isPermissionError,
  isSerializedError,
  isTimeoutError,
  type SerializedError,
} from '../util/serialized-error.js';
import { ArchiveScanner, findMissingArchives, loadKnownArchives } from './archive-scanner.js';
import { DirectoryFileScanner, type DirectoryScanState } from './directory-file-scanner.js';
import {
  type DirectoryListing,
  DirectoryWalker,
  type ListingFailure,
  type WalkNode,
} from './directory-walker.js';
import { type DirtyDirectory, DirtyDirectorySet } from './dirty-directory-set.js';
import { MAX_QUEUED_EVENTS } from './limits.js';
import { findMissingPaths, listSubtree, loadKnownFiles, type MissingPaths } from './missing-paths.js';
import type { PassContext } from './pass-context.js';
import { isSingleMovie } from './single-movie.js';

/** One traversal of a source, or of its dirty directories. */
export class ScanPass {
  private readonly startNodes: WalkNode[];
  private readonly walker: DirectoryWalker;
  /** Dirty directories that have not been visited yet, directly or through an ancestor. */
  private readonly pendingPaths: Set<BytePath>;
  private readonly hasStoredLinks: boolean;

  /** `onRootVerified` is called once the source root is listed and known to be available. */
  constructor(
    private readonly context: PassContext,
    dirtyDirectories: DirtyDirectory[] | undefined,
    private readonly onRootVerified: () => void,
  ) {
    this.startNodes = dirtyDirectories
      ? this.mapToKnownDirectories(dirtyDirectories).map((dirty): WalkNode => ({ path: dirty.path, dirty }))
      : [{ path: ROOT_PATH }];
    this.pendingPaths = new Set(this.startNodes.map(({ path }) => path));
    this.hasStoredLinks = context.catalog.symbolicLinks.hasAnyLink();
    this.walker = new DirectoryWalker(context, this.startNodes);
  }

  /** Throws code `unreachable` if the source is offline. Rethrows any error of the event sink. */
  async run(): Promise<void> {
    const { eventQueue } = this.context;
    try {
      for (const startNode of this.startNodes)
        if (this.pendingPaths.has(startNode.path)) await this.visitDirectory(startNode);
      await eventQueue.waitForLength(0);
    } catch (error) {
      eventQueue.abort(error);
      throw error;
    } finally {
      this.walker.stop();
    }
  }

  /** Replaces each directory that is not in the catalog with an entry of its nearest known ancestor. */
  private mapToKnownDirectories(dirtyDirectories: DirtyDirectory[]): DirtyDirectory[] {
    const mapped = new DirtyDirectorySet();
    const { catalog, source } = this.context;
    const isKnown = (path: BytePath) =>
      path === ROOT_PATH || catalog.directories.findByPath(source.id, path)?.missing === 0;
    for (const dirty of dirtyDirectories) {
      let unknownPath: BytePath | undefined;
      for (let path = dirty.path; !isKnown(path); path = getParentPath(path)) unknownPath = path;
      if (unknownPath === undefined) mapped.add(dirty);
      else mapped.addPath(unknownPath);
    }
    return mapped.takeAll();
  }

  private async visitDirectory(node: WalkNode, parent?: DirectoryScanState): Promise<void> {
    const { catalog, events, eventQueue, counters, directoryErrors } = this.context;
    this.pendingPaths.delete(node.path);
    await eventQueue.waitForLength(MAX_QUEUED_EVENTS);
    const listing = await this.walker.getListing(node);
    directoryErrors.remove(node.path);
    if (isSerializedError(listing)) return this.handleListError(node.path, listing);
    const knownFiles = loadKnownFiles(catalog, listing);
    const missing = findMissingPaths(catalog, listing, knownFiles);
    const knownArchives = loadKnownArchives(catalog, listing);
    const missingArchives = findMissingArchives(listing, knownArchives);
    const missingCount = missing.files.length + missing.directories.length + missingArchives.length;
    if (missingCount > 0 && this.detectUnavailableMount(listing)) return;
    if (node.path === ROOT_PATH) this.onRootVerified();
    addSkipCounts(counters.skipCounts, listing.contents.skipCounts);
    counters.fileCount += listing.contents.unchangedCount ?? 0;

    const directory: DirectoryScanState = {
      listing,
      id: 0,
      knownFiles,
      isBlockedByNfo: parent?.isBlockedByNfo ?? false,
      truncatedFiles: [],
      onError: (error, path) => {
        this.reportIfDenied(path, error);
        this.handleReadError(listing.mount, error);
      },
    };
    this.enterDirectory(directory, parent);
    this.reportMissingPaths(missing);
    for (const name of missingArchives) eventQueue.add(() => events.recordMissingArchive(directory.id, name));
    await new DirectoryFileScanner(this.context, directory).scanFiles();
    if (listing.contents.archives.length > 0)
      await new ArchiveScanner(this.context, directory, knownArchives).scanArchives();
    this.reportMissingPaths({ files: directory.truncatedFiles, directories: [] });
    const { linkTargets } = listing.contents;
    if (linkTargets || this.hasStoredLinks) {
      const links = { targets: linkTargets ?? new Map(), nameFilter: listing.nameFilter };
      eventQueue.add(() => events.recordSymbolicLinks(directory.id, links));
    }
    for (const child of listing.children) await this.visitDirectory(child, directory);
    eventQueue.add(() => events.leaveDirectory(directory.id));
  }

  private enterDirectory(directory: DirectoryScanState, parent: DirectoryScanState | undefined): void {
    const { events, eventQueue, source } = this.context;
    const { path, stored, mount, permission, contents } = directory.listing;
    const hasSingleMovie = toFlag(!!contents.movieNfoVideos && isSingleMovie(path, contents.movieNfoVideos));
    eventQueue.add(() => {
      directory.id = events.enterDirectory({
        sourceId: source.id,
        parentId: parent?.id ?? stored?.parentId ?? null,
        path,
        mountPoint: mount.mountPoint,
        device: contents.device,
        traversePermission: permission,
        isPrivate: toFlag(contents.permission !== null),
        hasSingleMovie,
      });
    });
  }

  /** Returns true if the entries missing from the listing are on an unmounted disk, and not deleted. */
  private detectUnavailableMount({ path, stored, contents }: DirectoryListing): boolean {
    if (this.context.acceptEmptySource) return false;
    this.context.mounts.reloadMountTable();
    if (stored && this.detectUnmount(stored)) return true;
    if (path === ROOT_PATH && contents.isEmpty) throw new MidfsError('unreachable', 'the directory is empty');
    return false;
  }

  private detectUnmount(directory: Pick<Directory, 'path' | 'mountPoint'>): boolean {
    if (this.context.acceptEmptySource || !this.context.mounts.wasUnmounted(directory)) return false;
    const { mountPoint } = directory;
    this.markMountUnavailable(mountPoint, `nothing is mounted at ${decodePath(mountPoint)}`);
    return true;
  }

  private markMountUnavailable(mountPoint: BytePath, cause: string): void {
    const { mounts, directoryErrors } = this.context;
    if (mounts.isRootMount(mountPoint)) throw new MidfsError('unreachable', cause);
    const path = getRelativePath(mounts.root, mountPoint) ?? ROOT_PATH;
    directoryErrors.add(path, { cause, isUnavailable: true });
  }

  private reportMissingPaths({ files, directories }: MissingPaths): void {
    const { catalog, events, outcome, eventQueue, directoryErrors } = this.context;
    for (const { id } of files) eventQueue.add(() => events.recordMissingCopy(id));
    for (const directory of directories) {
      const subtree = listSubtree(catalog, directory);
      for (const descendant of subtree) this.pendingPaths.delete(descendant.path);
      directoryErrors.removeMatching((errorPath) => getRelativePath(directory.path, errorPath) !== undefined);
      // Desktop automounters delete the mount point after unmounting.
      if (subtree.some((descendant) => this.detectUnmount(descendant))) continue;
      for (const descendant of subtree) outcome.missingDirectories.push(descendant.path);
      eventQueue.add(() => events.recordMissingDirectory(directory.id));
    }
  }

  private handleListError(path: BytePath, error: ListingFailure): void {
    const { outcome, counters, mounts, directoryErrors } = this.context;
    this.reportIfDenied(path, error);
    if (path === ROOT_PATH) throw new MidfsError('unreachable', getErrorReason(error));
    mounts.reloadMountTable();
    if (this.detectUnmount(error.stored ?? { path, mountPoint: error.mount.mountPoint })) return;
    countSkip(counters.skipCounts, isMissingFileError(error) ? 'vanished' : 'unreadable');
    if (isMissingFileError(error)) outcome.pathsToRecheck.addPath(path);
    else if (!this.handleReadError(error.mount, error))
      directoryErrors.add(path, {
        cause: getErrorReason(error),
        isUnavailable: !mounts.isRootMount(error.mount.mountPoint) && error.systemCode !== 'EACCES',
      });
  }

  private reportIfDenied(path: BytePath, error: SerializedError): void {
    if (isPermissionError(error)) this.context.events.recordDeniedPath(this.context.source.id, path);
  }

  /** Returns true if `error` affects the whole mount. */
  private handleReadError(mount: MountInfo, error: SerializedError): boolean {
    const { pathsToRecheck } = this.context.outcome;
    if (isTimeoutError(error)) this.markMountUnavailable(mount.mountPoint, getErrorReason(error));
    // Listing the root with an empty name filter checks that the source is still available.
    else pathsToRecheck.add({ path: ROOT_PATH, changedNames: new Set(), checkAllNames: false });
    return isTimeoutError(error);
  }
}
