import type { WritableCatalog } from '../catalog/catalog.js';
import type { HexDigests } from '../contracts/algorithms.js';
import type { ForgetResult, PathChange } from '../contracts/command-output.js';
import type { JournalLine } from '../contracts/corrections.js';
import type { Archive } from '../model/archive.js';
import type { AttachmentChange } from '../model/attachment.js';
import type { ClusterEventSink } from '../model/cluster-events.js';
import type { SetCorrectionsOptions, UnsetCorrectionsOptions } from '../model/commands.js';
import type { Copy } from '../model/copy.js';
import { DEFAULT_VIEW_ID } from '../model/entry.js';
import type { LayoutChoice } from '../model/layout-choice.js';
import type {
  AnalysisEventSink,
  CacheEventSink,
  FoundFile,
  FoundLinks,
  ScanEventSink,
  ScannedDirectory,
  SourceHealth,
  UnsettledSummary,
} from '../model/scan-events.js';
import type { ViewSetting } from '../model/settings.js';
import type { BytePath } from '../util/byte-path.js';
import { ViewWriter } from '../views/view-writer.js';
import { updateAttachments } from './attachments/updating.js';
import { Batch, type BatchListener } from './batch.js';
import { reclassifyContents } from './classify/works.js';
import type { LibraryComponents } from './context.js';
import { setCorrections } from './corrections/editing.js';
import type { CorrectionFields } from './corrections/fields.js';
import { importCorrections } from './corrections/importing.js';
import type { CorrectionJournal } from './corrections/journal.js';
import { repairJournal } from './corrections/journal-repair.js';
import { unsetCorrections } from './corrections/removing.js';
import { DirtySet } from './dirty-set.js';
import {
  recordFailure,
  recordHashes,
  recordProbeResult,
  recordSampleHash,
} from './ingest/analysis-results.js';
import { recordArchive, recordMissingArchive } from './ingest/archives.js';
import { createCacheEventSink, recordDeniedPath } from './ingest/cached-sidecars.js';
import {
  applyScanDeletions,
  forgetDeletedFiles,
  recordMissingCopy,
  recordMissingDirectory,
} from './ingest/deletion.js';
import { closeDirectories, closeDirectory, enterDirectory } from './ingest/directories.js';
import { recordDeferredFiles, recordFile, recordReturnedCopy } from './ingest/discovery.js';
import { requestHashing } from './ingest/hash-priority.js';
import { type ResolvedSource, registerSources, setSourceActive } from './ingest/sources.js';
import { recordSymbolicLinks } from './links/recording.js';
import { MetadataEventHandler } from './metadata/event-handler.js';
import { repeatAmbiguousLookup } from './metadata/work-lookups.js';
import { PeerEventHandler } from './peers/event-handler.js';
import { processPendingCopies } from './pipeline.js';
import { ScanState } from './scan-state.js';
import { SourceCache } from './source-cache.js';
import { assignAllNames, leaveScanRound } from './versions/final-names.js';
import { ViewSynchronizer } from './view-synchronizer.js';
import { WrittenFiles } from './writing/written-files.js';

/** Kept for clients that follow the change log at their own pace. */
const RETAINED_CHANGE_COUNT = 20_000;

interface LibrarySettings {
  /** If empty, the stored sources stay as they are. */
  sources: ResolvedSource[];
  /** Deactivates the stored sources that are not in `sources`. */
  exclusive?: boolean;
  layout?: LayoutChoice;
  algorithms?: string[];
}

/**
 * The only writer of the catalog. Events are committed in batches. Each command runs in its own transaction,
 * and changes nothing if it throws.
 */
export class Library implements ScanEventSink, AnalysisEventSink {
  readonly cluster: ClusterEventSink;
  readonly metadata: MetadataEventHandler;
  readonly cache: CacheEventSink;
  readonly views: ViewSynchronizer;
  readonly writtenFiles: WrittenFiles;
  private readonly context: LibraryComponents;
  private readonly batch: Batch;

  constructor(catalog: WritableCatalog, journal: CorrectionJournal, listener: BatchListener) {
    this.context = {
      catalog,
      journal,
      dirty: new DirtySet(),
      scans: new ScanState(),
      sources: new SourceCache(catalog.sources),
      views: new ViewWriter(catalog),
    };
    this.batch = new Batch(this.context, listener);
    this.cache = createCacheEventSink(this.context, this.batch);
    this.cluster = new PeerEventHandler(this.context, this.batch);
    this.metadata = new MetadataEventHandler(this.context, this.batch);
    this.views = new ViewSynchronizer(this.context, this.batch);
    this.writtenFiles = new WrittenFiles(
      this.context,
      this.batch,
      journal.openSibling('written-files.jsonl'),
    );
  }

  get scanningSourceIds(): number[] {
    return [...this.context.scans.startTimes.keys()];
  }

  commitEvents(): void {
    this.batch.commitEvents();
  }

  // Commands

  /** Makes the catalog and the correction journal agree. Logs and returns a message for each repair or failure. */
  repairJournal(): Promise<string[]> {
    return repairJournal(this.context, this.batch);
  }

  /** Returns the ids of `sources`, or of all active sources if it is empty. */
  applySettings({ sources, exclusive = false, layout, algorithms }: LibrarySettings): number[] {
    const { catalog } = this.context;
    return this.batch.runInTransaction(() => {
      if (layout) catalog.views.setLayout(DEFAULT_VIEW_ID, layout);
      if (algorithms) {
        const previous = catalog.state.getValue('algorithms') ?? algorithms;
        for (const name of algorithms)
          if (!previous.includes(name)) catalog.analysisJobs.enqueueMissingDigests(name);
        catalog.state.setValue('algorithms', algorithms);
      }
      if (sources.length === 0) return catalog.sources.listActive().map(({ id }) => id);
      return registerSources(this.context, sources, exclusive);
    });
  }

  deactivateSources(sourceIds: number[]): void {
    this.batch.runInTransaction(() => {
      for (const id of sourceIds) setSourceActive(this.context, id, false);
    });
  }

  forgetDeletedFiles(sourceIds: number[]): ForgetResult {
    return this.batch.runInTransaction(() => forgetDeletedFiles(this.context, sourceIds));
  }

  setCorrections(copyIds: number[], fields: CorrectionFields, options?: SetCorrectionsOptions): PathChange[] {
    return this.runAndListMoves(() => setCorrections(this.context, copyIds, fields, options), options).moves;
  }

  unsetCorrections(
    copyIds: number[],
    options?: UnsetCorrectionsOptions,
  ): { count: number; moves: PathChange[] } {
    return this.runAndListMoves(() => unsetCorrections(this.context, copyIds, options), options);
  }

  importCorrections(
    lines: JournalLine[],
    options?: { dryRun?: boolean },
  ): { count: number; moves: PathChange[] } {
    return this.runAndListMoves(() => importCorrections(this.context, lines), options);
  }

  /** Classifies and places every file again. `layout` and `views` replace the stored layouts. */
  relayoutFiles({
    layout,
    views = [],
    dryRun,
  }: {
    layout?: LayoutChoice;
    views?: ViewSetting[];
    dryRun: boolean;
  }): PathChange[] {
    const { catalog } = this.context;
    const command = () => {
      if (layout) catalog.views.setLayout(DEFAULT_VIEW_ID, layout);
      for (const { id, name } of catalog.views.listConfiguredViews())
        for (const view of views) if (view.name === name) catalog.views.setLayout(id, view.layout);
      reclassifyContents(this.context, catalog.copies.listContentIds());
      assignAllNames(this.context);
    };
    return this.runAndListMoves(command, { dryRun }, true).moves;
  }

  /** Attaches stored blobs as sidecars, replaces them or detaches them. */
  updateAttachments(changes: AttachmentChange[]): void {
    this.batch.runInTransaction(() => updateAttachments(this.context, changes));
  }

  /** Accepts the current bytes of corrupted `copies` as correct. */
  acceptCorruptedCopies(copies: Copy[]): void {
    this.batch.runInTransaction(() => {
      for (const { id, contentId, lastGoodContentId } of copies) {
        this.context.catalog.absentCopies.clearCorruption(contentId);
        this.context.catalog.copies.updateCopy(id, { lastGoodContentId: null });
        if (lastGoodContentId !== null) this.context.dirty.markContent(lastGoodContentId);
      }
    });
  }

  /** Records the files that would otherwise wait for the end of all running scans. */
  recordDeferredFiles(): void {
    this.batch.applyEvent(() => recordDeferredFiles(this.context));
  }

  requestHashing(copy: Copy): void {
    this.batch.applyEvent(() => requestHashing(this.context, copy));
  }

  clearRetryDelays(): void {
    this.batch.runInTransaction(() => this.context.catalog.analysisJobs.clearRetryDelays());
  }

  savePaused(paused: boolean): void {
    this.batch.runInTransaction(() => this.context.catalog.state.setValue('paused', paused));
  }

  saveMountPoint(mountPoint: string): void {
    this.batch.runInTransaction(() => this.context.catalog.state.setValue('mountPoint', mountPoint));
  }

  saveHookCursors(cursors: Record<string, number>): void {
    this.batch.applyEvent(() => this.context.catalog.state.setValue('hookCursors', cursors));
    this.batch.commitEvents();
  }

  /** Deletes old changes, given that the mount has applied those up to `appliedNumber`. */
  trimChangeLog(appliedNumber: number): void {
    const { changes } = this.context.catalog;
    if (changes.getEarliestNumber() < appliedNumber - 2 * RETAINED_CHANGE_COUNT)
      this.batch.applyEvent(() => changes.deleteUpTo(appliedNumber - RETAINED_CHANGE_COUNT));
  }

  // Scan events

  updateSourceHealth(sourceId: number, health: SourceHealth): void {
    const { sources } = this.context;
    const source = sources.getSource(sourceId);
    if (Object.entries(health).some(([key, value]) => source[key as keyof SourceHealth] !== value))
      this.batch.applyEvent(() => sources.updateSource(sourceId, health));
  }

  beginScan(sourceId: number): void {
    this.context.scans.hasAbsentCopies = !this.context.catalog.absentCopies.isEmpty();
    this.context.scans.startTimes.set(sourceId, Date.now());
    this.context.scans.rounds.addSource(sourceId, this.context.catalog.arrivals.getLastIds());
  }

  recordUnsettledFiles(sourceId: number, summary: UnsettledSummary): void {
    this.context.scans.unsettledFiles.set(sourceId, summary);
  }

  endScan(sourceId: number, isComplete: boolean): void {
    const { context } = this;
    this.batch.applyEvent(() => {
      closeDirectories(context, (id) => id === sourceId, isComplete);
      processPendingCopies(context, false);
      leaveScanRound(context, sourceId, isComplete);
      if (isComplete) context.sources.updateSource(sourceId, { scannedAt: Date.now() });
      context.scans.startTimes.delete(sourceId);
      context.scans.scannedSourceIds.add(sourceId);
      applyScanDeletions(context);
      this.writtenFiles.settleRecords();
    });
    this.batch.scheduleEarlyCommit();
  }

  enterDirectory(directory: ScannedDirectory): number {
    return this.batch.applyEvent(() => enterDirectory(this.context, directory));
  }

  leaveDirectory(directoryId: number): void {
    this.batch.applyEvent(() => closeDirectory(this.context, directoryId));
  }

  recordFile(directoryId: number, file: FoundFile): void {
    this.batch.applyEvent(() => recordFile(this.context, directoryId, file));
  }

  recordArchive(directoryId: number, archive: Archive, members: FoundFile[]): void {
    this.batch.applyEvent(() => recordArchive(this.context, directoryId, archive, members));
  }

  recordMissingArchive(directoryId: number, name: BytePath): void {
    this.batch.applyEvent(() => recordMissingArchive(this.context, directoryId, name));
  }

  recordSymbolicLinks(directoryId: number, links: FoundLinks): void {
    this.batch.applyEvent(() => recordSymbolicLinks(this.context, directoryId, links));
  }

  recordReturnedCopy(copyId: number): void {
    const copy = this.context.catalog.copies.findById(copyId);
    if (copy) this.batch.applyEvent(() => recordReturnedCopy(this.context, copy));
  }

  recordMissingCopy(copyId: number): void {
    this.batch.applyEvent(() => recordMissingCopy(this.context, copyId));
  }

  recordMissingDirectory(directoryId: number): void {
    this.batch.applyEvent(() => recordMissingDirectory(this.context, directoryId));
  }

  recordDeniedPath(sourceId: number, path: BytePath): void {
    this.batch.applyEvent(() => recordDeniedPath(this.context, sourceId, path));
  }

  // Analysis events

  recordHashes(copy: Copy, digests: HexDigests & { sha256: string }): void {
    this.batch.applyEvent(() => recordHashes(this.context, copy, digests));
  }

  recordSampleHash(copy: Copy, sampleHash: string): void {
    this.batch.applyEvent(() => {
      recordSampleHash(this.context, copy, sampleHash);
      // A collision must have its hash job before the scheduler concludes that no work is left.
      processPendingCopies(this.context, false);
    });
  }

  recordProbeResult(copy: Copy, properties: Record<string, string>): void {
    this.batch.applyEvent(() => {
      recordProbeResult(this.context, copy, properties);
      repeatAmbiguousLookup(this.context, copy);
    });
  }

  recordFailure(copy: Copy): void {
    this.batch.applyEvent(() => recordFailure(this.context, copy));
  }

  /** Returns the result of `command` as `count`, with the path changes that it causes. */
  private runAndListMoves<Count>(
    command: () => Count,
    options?: { dryRun?: boolean },
    includesNamedViews = false,
  ) {
    return this.batch.runInTransaction(() => {
      const count = command();
      processPendingCopies(this.context, true);
      return { count, moves: this.context.views.listPathChanges(includesNamedViews) };
    }, options);
  }
}
