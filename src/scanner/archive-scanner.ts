import { hash } from 'node:crypto';
import type { Catalog } from '../catalog/catalog.js';
import { type Archive, combineVolumeStats, listSkippedVolumes } from '../model/archive.js';
import { type FileStat, formatStatLine, pickFileStat } from '../model/file-stat.js';
import { countSkip } from '../model/scan-report.js';
import { MAX_VOLUMES } from '../parser/rar/volume.js';
import { createVolumeFilter } from '../parser/rar/volume-names.js';
import { type BytePath, joinPath } from '../util/byte-path.js';
import { isMissingFileError, isSerializedError, type SerializedError } from '../util/serialized-error.js';
import type { DirectoryScanState } from './directory-file-scanner.js';
import type { DirectoryListing } from './directory-walker.js';
import type { PassContext } from './pass-context.js';
import type { ArchiveContents, ArchiveRequest } from './worker/read-archive.js';

type Volumes = ArchiveRequest['volumes'];

/** Returns the catalog's RAR sets that the listing covers, by name. */
export function loadKnownArchives(
  { archives }: Catalog,
  { stored, nameFilter }: DirectoryListing,
): Map<BytePath, Archive> {
  const isRequested = nameFilter ? createVolumeFilter(nameFilter) : () => true;
  const known = stored && isRequested ? archives.listInDirectory(stored.id) : [];
  return new Map(known.filter(({ name }) => isRequested?.(name)).map((archive) => [archive.name, archive]));
}

/** Returns the names of the sets in `knownArchives` whose first volume the listing does not have. */
export function findMissingArchives(
  { contents }: DirectoryListing,
  knownArchives: Map<BytePath, Archive>,
): BytePath[] {
  if (knownArchives.size === 0) return [];
  const listedNames = new Set(contents.archives.map(([name]) => name));
  return [...knownArchives.keys().filter((name) => !listedNames.has(name))];
}

/** Compares a directory's RAR sets with the catalog, and reads the new and modified ones. */
export class ArchiveScanner {
  constructor(
    private readonly context: PassContext,
    private readonly directory: DirectoryScanState,
    private readonly knownArchives: Map<BytePath, Archive>,
  ) {}

  async scanArchives(): Promise<void> {
    const { archives } = this.directory.listing.contents;
    for (const volumeNames of archives) {
      const volumes = await this.statVolumes(volumeNames);
      if (isSerializedError(volumes)) this.skipVolumes(volumeNames, volumes);
      else this.scanArchive(volumeNames, volumes);
    }
  }

  private async statVolumes(volumeNames: BytePath[]): Promise<Volumes | SerializedError> {
    const { path, mount } = this.directory.listing;
    const { statBatcher } = this.context.getWorkers(mount);
    const request = { root: this.context.root.path, fileSystemType: mount.type };
    const stats = await Promise.all(
      volumeNames.map((name) => statBatcher.submitRequest({ ...request, path: joinPath(path, name) })),
    );
    return (
      stats.find(isSerializedError) ??
      volumeNames.map((volumeName, index) => ({ volumeName, stat: pickFileStat(stats[index] as FileStat) }))
    );
  }

  private scanArchive(volumeNames: BytePath[], volumes: Volumes): void {
    const { catalog, events, eventQueue, root, source, settings, counters, unsettledFiles } = this.context;
    const { path, mount, stored, hasDownloadMarker } = this.directory.listing;
    const name = volumeNames[0] as BytePath;
    const archivePath = joinPath(path, name);
    const options = {
      ignorePatterns: source.options.ignore ?? [],
      ignoreFiles: this.context.ignoreFiles.listInheritedFiles(archivePath),
      includeIncomplete: settings.includeIncomplete,
    };
    let problem: string | undefined;
    if (volumes.length > MAX_VOLUMES) problem = `has more than ${MAX_VOLUMES} volumes`;
    else if (!settings.includeIncomplete && volumeNames.some(hasDownloadMarker))
      problem = 'is incomplete: its directory contains a download marker for it';
    const statLines = volumes.map(({ volumeName, stat }) => formatStatLine(volumeName, stat));
    const version = hash('sha256', JSON.stringify([statLines, options, problem]), 'base64url');

    const known = this.knownArchives.get(name);
    if (stored && known?.version === version && catalog.archives.hasAllMembers(stored.id, known)) {
      unsettledFiles.remove(archivePath);
      this.countFiles(known);
      return;
    }
    const stat = combineVolumeStats(volumes.map((volume) => volume.stat));
    if (
      this.directory.isBlockedByNfo ||
      !unsettledFiles.hasSettled(archivePath, stat, settings.settleSeconds)
    ) {
      unsettledFiles.add(archivePath, stat, settings.settleSeconds);
      return;
    }
    unsettledFiles.remove(archivePath);
    const request = {
      root: root.path,
      path,
      archiveName: name,
      version,
      volumes,
      fileSystemType: mount.type,
      ...options,
    };
    const pendingContents: Promise<ArchiveContents | SerializedError> = problem
      ? Promise.resolve({ members: [], skipped: listSkippedVolumes(volumeNames, problem) })
      : this.context.getWorkers(mount).archiveBatcher.submitRequest(request);
    eventQueue.addWhenResolved(pendingContents, (contents) => {
      if (!isSerializedError(contents)) {
        const { members, skipped } = contents;
        const archive = { name, version, memberCount: members.length, skipped };
        counters.readCount += members.length;
        this.countFiles(archive);
        events.recordArchive(this.directory.id, archive, members);
      } else if (contents.errorCode === 'changed')
        unsettledFiles.add(archivePath, stat, settings.settleSeconds);
      else this.skipVolumes(volumeNames, contents);
    });
  }

  private countFiles({ memberCount, skipped }: Archive): void {
    const { counters } = this.context;
    counters.fileCount += memberCount;
    for (const { reason } of skipped) countSkip(counters.skipCounts, reason);
  }

  private skipVolumes(volumeNames: BytePath[], error: SerializedError): void {
    const { counters, outcome, unsettledFiles } = this.context;
    const archivePath = joinPath(this.directory.listing.path, volumeNames[0] as BytePath);
    unsettledFiles.remove(archivePath);
    countSkip(counters.skipCounts, isMissingFileError(error) ? 'vanished' : 'unreadable', volumeNames.length);
    if (isMissingFileError(error)) outcome.pathsToRecheck.addPath(archivePath);
    else this.directory.onError(error, archivePath);
  }
}
