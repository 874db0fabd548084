import type { CopyStat } from '../model/copy.js';
import { isSameVersion, pickFileStat } from '../model/file-stat.js';
import type { FoundFile } from '../model/scan-events.js';
import { countSkip } from '../model/scan-report.js';
import { type BytePath, joinPath } from '../util/byte-path.js';
import { isMissingFileError, isSerializedError, type SerializedError } from '../util/serialized-error.js';
import type { DirectoryListing } from './directory-walker.js';
import { MAX_PENDING_FILES } from './limits.js';
import { detectPartialCopy } from './partial-copies.js';
import type { PassContext } from './pass-context.js';
import type { ListedFile } from './worker/list-directory.js';
import type { StatRequest, StatResult } from './worker/stat-file.js';

/** A directory whose files are being scanned. */
export interface DirectoryScanState {
  listing: DirectoryListing;
  /** Assigned by the event that enters the directory, which precedes all events for its files. */
  id: number;
  knownFiles: Map<BytePath, CopyStat>;
  /** True if an NFO file here or in an ancestor, which may describe the other files, is unsettled. */
  isBlockedByNfo: boolean;
  /** Catalog files that still exist, but now have size 0. */
  truncatedFiles: CopyStat[];
  /** Called with an error that may affect the whole file system, and not only one file. */
  onError(error: SerializedError, path: BytePath): void;
}

/** Compares a directory's files with the catalog, and identifies the new and modified ones. */
export class DirectoryFileScanner {
  constructor(
    private readonly context: PassContext,
    private readonly directory: DirectoryScanState,
  ) {}

  async scanFiles(): Promise<void> {
    const { eventQueue } = this.context;
    const { files } = this.directory.listing.contents;
    const pendingStats = new Map<ListedFile, Promise<StatResult | SerializedError>>();
    let requestedCount = 0;
    for (const [index, file] of files.entries()) {
      if (index >= requestedCount - MAX_PENDING_FILES / 2) {
        for (const nextFile of files.slice(requestedCount, index + MAX_PENDING_FILES))
          if (!nextFile.stat) pendingStats.set(nextFile, this.requestStat(nextFile));
        requestedCount = index + MAX_PENDING_FILES;
      }
      this.processFile(file, file.stat ?? (await (pendingStats.get(file) ?? this.requestStat(file))));
      pendingStats.delete(file);
      if (eventQueue.length >= MAX_PENDING_FILES) await eventQueue.waitForLength(MAX_PENDING_FILES - 64);
    }
  }

  private requestStat({ name }: ListedFile): Promise<StatResult | SerializedError> {
    const { path, mount } = this.directory.listing;
    const request: StatRequest = {
      root: this.context.root.path,
      path: joinPath(path, name),
      fileSystemType: mount.type,
    };
    return this.context.getWorkers(mount).statBatcher.submitRequest(request);
  }

  private processFile(file: ListedFile, stat: StatResult | SerializedError): void {
    const { events, eventQueue, counters, unsettledFiles, settings } = this.context;
    const path = joinPath(this.directory.listing.path, file.name);
    const knownFile = this.directory.knownFiles.get(file.name);
    const wasUnsettled = unsettledFiles.size > 0 && unsettledFiles.has(path);
    if (isSerializedError(stat)) {
      unsettledFiles.remove(path);
      this.skipFile(path, stat);
      return;
    }
    if (stat.size === 0) {
      unsettledFiles.remove(path);
      countSkip(counters.skipCounts, 'empty');
      if (knownFile && !knownFile.missing) this.directory.truncatedFiles.push(knownFile);
      return;
    }

    counters.fileCount++;
    if (knownFile && isSameVersion(knownFile, stat) && this.isCompletenessUnchanged(knownFile, file, stat)) {
      if (wasUnsettled) unsettledFiles.remove(path);
      if (knownFile.missing) eventQueue.add(() => events.recordReturnedCopy(knownFile.id));
      return;
    }
    const linkedFile = this.findByInode(file, stat);
    const isUnsettled = !linkedFile && !unsettledFiles.hasSettled(path, stat, settings.settleSeconds);
    if (isUnsettled && file.type === 'nfo' && !wasUnsettled) this.directory.isBlockedByNfo = true;
    if (isUnsettled || (this.directory.isBlockedByNfo && !linkedFile)) {
      unsettledFiles.add(path, stat, settings.settleSeconds);
      return;
    }
    unsettledFiles.remove(path);
    if (linkedFile) eventQueue.add(() => events.recordFile(this.directory.id, linkedFile));
    else this.identifyFile(file, path, stat);
  }

  /** Returns true if the stored `incomplete` value of an unmodified file still applies. */
  private isCompletenessUnchanged(
    { incomplete }: Pick<CopyStat, 'incomplete'>,
    { name }: ListedFile,
    stat: StatResult,
  ): boolean {
    if (this.context.settings.includeIncomplete) return incomplete === null;
    if (this.directory.listing.hasDownloadMarker(name)) return incomplete === 'marker';
    return incomplete === null ? !stat.isSparse : incomplete !== 'marker';
  }

  /** Reuses the hashes of a copy with the same inode: a hard link, or a file in a renamed directory. */
  private findByInode(file: ListedFile, stat: StatResult): FoundFile | undefined {
    if (stat.fileId === '') return undefined;
    const { copies, contents } = this.context.catalog;
    const [link] = copies.listLinks(stat, 1);
    if (link?.type !== file.type || !this.isCompletenessUnchanged(link, file, stat)) return undefined;
    const { midhash, fingerprint, embeddedMetadata } = contents.getById(link.contentId);
    return {
      name: file.name,
      type: file.type,
      stat: pickFileStat(stat),
      access: { mode: link.mode, uid: link.uid, gid: link.gid },
      midhash,
      fingerprint,
      incomplete: link.incomplete,
      embeddedMetadata: embeddedMetadata === null ? null : JSON.parse(embeddedMetadata),
    };
  }

  private identifyFile({ name, type }: ListedFile, path: BytePath, stat: StatResult): void {
    const { catalog, events, root, eventQueue, settings, counters, unsettledFiles } = this.context;
    const knownFile = this.directory.knownFiles.get(name);
    const knownCopy = knownFile && catalog.copies.findById(knownFile.id);
    const { mount, hasDownloadMarker } = this.directory.listing;
    const pendingResult = this.context.getWorkers(mount).identifyBatcher.submitRequest({
      root: root.path,
      path,
      type,
      stat,
      fileSystemType: mount.type,
      hasDownloadMarker: hasDownloadMarker(name),
      includeIncomplete: settings.includeIncomplete,
      previousContent: knownCopy && catalog.contents.getById(knownCopy.contentId),
    });
    eventQueue.addWhenResolved(pendingResult, (file) => {
      if (!isSerializedError(file)) {
        counters.readCount++;
        const checkedFile = settings.includeIncomplete
          ? file
          : detectPartialCopy(catalog, file, knownFile?.id);
        events.recordFile(this.directory.id, checkedFile);
      } else if (file.errorCode === 'changed') unsettledFiles.add(path, stat, settings.settleSeconds);
      else this.skipFile(path, file);
    });
  }

  private skipFile(path: BytePath, error: SerializedError): void {
    countSkip(this.context.counters.skipCounts, isMissingFileError(error) ? 'vanished' : 'unreadable');
    if (isMissingFileError(error)) this.context.outcome.pathsToRecheck.addPath(path);
    else this.directory.onError(error, path);
  }
}
