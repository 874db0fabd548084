// Imports the compiled modules, because the worker threads that they start cannot load src/.
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { AnalysisScheduler } from '../../dist/analysis/analysis-scheduler.js';
import { createWritableCatalog, type WritableCatalog } from '../../dist/catalog/catalog.js';
import { openWritableDatabase } from '../../dist/catalog/open.js';
import { DEFAULT_ALGORITHMS } from '../../dist/contracts/algorithms.js';
import type { SourceOptions } from '../../dist/contracts/config-choices.js';
import { CorrectionJournal } from '../../dist/library/corrections/journal.js';
import { Library } from '../../dist/library/library.js';
import type { Copy } from '../../dist/model/copy.js';
import { ROOT_INODE, VIEWS_DIRECTORY_VIEW_ID } from '../../dist/model/entry.js';
import type { AnalysisEventSink, FoundFile, ScannedDirectory } from '../../dist/model/scan-events.js';
import type { AnalysisSettings, ScanSettings, ViewSetting } from '../../dist/model/settings.js';
import { Scanner } from '../../dist/scanner/scanner.js';
import { decodePath, joinPath, ROOT_PATH, toBytePath } from '../../dist/util/byte-path.js';
import { waitUntil } from './timing.ts';

export const SCAN_SETTINGS: ScanSettings = {
  settleSeconds: 0.3,
  includeIncomplete: false,
  watch: true,
  rescanIntervalSeconds: 0,
  pollIntervalSeconds: 0,
};

export const ANALYSIS_SETTINGS: AnalysisSettings = {
  fullHash: 'auto',
  algorithms: [...DEFAULT_ALGORITHMS],
  probe: false,
};

/** The real library, extended to record the scan events that it receives. */
class RecordingLibrary extends Library {
  readonly events: string[] = [];
  onFileFound = () => {};
  readonly #catalog: WritableCatalog;

  constructor(catalog: WritableCatalog, stateDirectory: string) {
    super(catalog, new CorrectionJournal(join(stateDirectory, 'corrections.jsonl')), {
      onCommit() {},
      onFatalError(error): never {
        throw error;
      },
    });
    this.#catalog = catalog;
  }

  override beginScan(sourceId: number): void {
    this.events.push(`began ${sourceId}`);
    super.beginScan(sourceId);
  }

  override endScan(sourceId: number, isComplete: boolean): void {
    this.events.push(`ended ${sourceId}`);
    super.endScan(sourceId, isComplete);
  }

  override enterDirectory(directory: ScannedDirectory): number {
    this.events.push(`entered /${directory.path}`);
    return super.enterDirectory(directory);
  }

  override leaveDirectory(directoryId: number): void {
    this.events.push(`left /${this.#catalog.directories.getById(directoryId).path}`);
    super.leaveDirectory(directoryId);
  }

  override recordFile(directoryId: number, file: FoundFile): void {
    this.events.push(`found ${joinPath(this.#catalog.directories.getById(directoryId).path, file.name)}`);
    super.recordFile(directoryId, file);
    this.onFileFound();
  }
}

/** A scanner, a library and a catalog in this process. Source ids start at 1. */
export class TestIndexer implements Disposable {
  readonly catalog: WritableCatalog;
  readonly library: RecordingLibrary;
  readonly scanner: Scanner;
  readonly #schedulers: AnalysisScheduler[] = [];

  constructor(stateDirectory: string) {
    mkdirSync(stateDirectory, { recursive: true });
    this.catalog = createWritableCatalog(openWritableDatabase(join(stateDirectory, 'catalog.db')));
    this.library = new RecordingLibrary(this.catalog, stateDirectory);
    this.scanner = new Scanner(this.catalog, this.library, SCAN_SETTINGS, stateDirectory);
  }

  /** Registers `root` as a source, or replaces its options if it already is one. */
  addSource(root: string, options: SourceOptions = {}): this {
    const source = { root: toBytePath(root), realRoot: null, name: basename(root), ...options };
    this.library.applySettings({ sources: [source] });
    return this;
  }

  /** Replaces the named views, and waits until they are complete. */
  async configureViews(...views: (Partial<ViewSetting> & { name: string })[]): Promise<void> {
    this.library.views.configureViews(
      views.map((view) => ({ layout: { preset: 'default' }, filter: {}, ...view })),
    );
    await this.library.views.waitUntilComplete();
  }

  /** Clears the recorded events, scans one source, commits, and returns the scan report. */
  async scanSource(settings: Partial<ScanSettings> = {}, { sourceId = 1, acceptEmptySource = false } = {}) {
    this.library.events.length = 0;
    const options = { settings: { ...SCAN_SETTINGS, ...settings }, acceptEmptySource };
    const report = await this.scanner.scanSource(sourceId, options);
    this.library.commitEvents();
    return report;
  }

  /** Starts watching all sources, waits for their first scans, and clears the recorded events. */
  async watchSources(settings: Partial<ScanSettings> = {}): Promise<void> {
    this.scanner.watchSources({ ...SCAN_SETTINGS, ...settings });
    await waitUntil(() =>
      this.scanner.getProgress().every(({ lastReport, isScanning }) => lastReport && !isScanning),
    );
    this.library.commitEvents();
    this.library.events.length = 0;
  }

  /** Creates an analysis scheduler. `events` records its results and the copies that it reports as stale. */
  createScheduler(settings: Partial<AnalysisSettings> = {}) {
    const events: string[] = [];
    const recordEvent = (type: string, copy: Copy) => {
      events.push(`${type} ${copy.path}`);
      return copy;
    };
    const sink: AnalysisEventSink = {
      recordHashes: (copy, digests) => this.library.recordHashes(recordEvent('hashed', copy), digests),
      recordSampleHash: (copy, sample) => this.library.recordSampleHash(recordEvent('sampled', copy), sample),
      recordProbeResult: (copy, properties) =>
        this.library.recordProbeResult(recordEvent('probed', copy), properties),
      recordFailure: (copy) => this.library.recordFailure(recordEvent('failed', copy)),
    };
    const onStale = (copy: Copy) => recordEvent('stale', copy);
    const scheduler = new AnalysisScheduler(
      this.catalog,
      sink,
      { ...ANALYSIS_SETTINGS, ...settings },
      onStale,
    );
    this.#schedulers.push(scheduler);
    return { scheduler, events };
  }

  getSource(sourceId = 1) {
    return this.catalog.sources.getById(sourceId);
  }

  findDirectory(path: string) {
    return this.catalog.directories.findByPath(1, toBytePath(path));
  }

  /** Returns the copies in a source, except missing ones. */
  listCopies(sourceId = 1): Copy[] {
    const root = this.catalog.directories.findByPath(sourceId, ROOT_PATH);
    return root ? this.catalog.copies.listInSubtree(root.id).filter((copy) => !copy.missing) : [];
  }

  listCopyPaths(sourceId = 1): string[] {
    return this.listCopies(sourceId).map((copy) => decodePath(copy.path));
  }

  getCopy(path: string, sourceId = 1): Copy {
    const copy = this.listCopies(sourceId).find((candidate) => decodePath(candidate.path) === path);
    if (!copy) throw new Error(`source ${sourceId} has no copy at ${path}`);
    return copy;
  }

  getContent(path: string, sourceId = 1) {
    return this.catalog.contents.getById(this.getCopy(path, sourceId).contentId);
  }

  /** Returns the inode of each visible file entry, by path. It does not enter `Views/`. */
  getInodesByPath(parentInode = ROOT_INODE, prefix = ''): Record<string, number> {
    const children = this.catalog.entries
      .listChildren(parentInode)
      .filter(({ viewId }) => viewId !== VIEWS_DIRECTORY_VIEW_ID);
    return Object.assign(
      {},
      ...children.map(({ inode, name, size }) =>
        size === null ? this.getInodesByPath(inode, `${prefix}${name}/`) : { [prefix + name]: inode },
      ),
    );
  }

  /** Returns the inode of each file in a named view, by its path in that view. */
  getViewInodes(viewName: string): Record<string, number> {
    const view = this.catalog.views.listConfiguredViews().find(({ name }) => name === viewName);
    if (!view) throw new Error(`there is no view ${viewName}`);
    return this.getInodesByPath(view.rootInode);
  }

  listViewPaths(viewName: string): string[] {
    return Object.keys(this.getViewInodes(viewName)).sort();
  }

  listEntryPaths(): string[] {
    return Object.keys(this.getInodesByPath()).sort();
  }

  [Symbol.dispose](): void {
    for (const scheduler of this.#schedulers) scheduler.close();
    this.scanner.close();
    this.library.views.close();
    this.library.commitEvents();
    this.catalog.close();
  }
}
