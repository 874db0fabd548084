import type { Catalog } from '../catalog/catalog.js';
import type { MountInfo } from '../linux/mount-table.js';
import { toFlag } from '../model/flag.js';
import type { ScanEventSink, SourceHealth } from '../model/scan-events.js';
import type { Source } from '../model/source.js';
import { type BytePath, decodePath, ROOT_PATH } from '../util/byte-path.js';
import { getErrorCode, getErrorMessage, MidfsError } from '../util/errors.js';
import {
  getErrorReason,
  isMissingFileError,
  isPermissionError,
  isSerializedError,
} from '../util/serialized-error.js';
import { DirectoryErrors } from './directory-errors.js';
import { type DirtyDirectory, DirtyDirectorySet } from './dirty-directory-set.js';
import { getSourceKind } from './file-system-types.js';
import { IgnoreFileCache } from './ignore-file-cache.js';
import { MountWorkers } from './mount-workers.js';
import { OrderedQueue } from './ordered-queue.js';
import type { PassContext, PassOutcome } from './pass-context.js';
import { ScanPass } from './scan-pass.js';
import { listExcludedPaths, SourceMounts } from './source-mounts.js';
import { UnsettledFiles } from './unsettled-files.js';
import type { SourceRoot } from './worker/resolve-root.js';

export interface PassRequest
  extends Pick<PassContext, 'settings' | 'acceptEmptySource' | 'watches' | 'counters'> {
  /** If undefined, the pass covers the whole source. */
  dirtyDirectories?: DirtyDirectory[];
  /** Called before the first event for a directory or file. */
  onSourceAvailable(): void;
}

/** Runs passes over one source, one at a time, and reports the source's health. */
export class PassRunner {
  readonly unsettledFiles = new UnsettledFiles();
  readonly directoryErrors = new DirectoryErrors();
  private readonly ignoreFiles = new IgnoreFileCache();
  private readonly workersByMountPoint = new Map<BytePath, MountWorkers>();
  private eventQueue = new OrderedQueue();
  private isClosed = false;

  /** `stateDirectory` must have its symbolic links resolved. */
  constructor(
    private readonly catalog: Catalog,
    private readonly events: ScanEventSink,
    private readonly sourceId: number,
    private readonly stateDirectory: BytePath,
    private readonly rootWorkers: MountWorkers,
  ) {}

  /** `isFull` is true if the pass covered the whole source, which it also does after a root change. */
  async runPass(request: PassRequest): Promise<PassOutcome & { isFull: boolean }> {
    const outcome: PassOutcome = {
      pathsToRecheck: new DirtyDirectorySet(),
      missingDirectories: [],
      needsPolling: false,
    };
    const source = this.catalog.sources.getById(this.sourceId);
    const root = await this.rootWorkers.rootBatcher.submitRequest(source.root);
    if (this.isClosed) throw new Error('the scan was cancelled');
    const reportOffline = (reason: string) =>
      this.reportHealth({ offline: 1, problem: `cannot read ${decodePath(source.root)}: ${reason}` });
    try {
      if (!isSerializedError(root))
        return { isFull: await this.walkSource(source, root, request, outcome), ...outcome };
      if (isPermissionError(root)) this.events.recordDeniedPath(this.sourceId, ROOT_PATH);
      if (!request.acceptEmptySource || !isMissingFileError(root))
        throw new MidfsError('unreachable', getErrorReason(root));
      this.reportRootMissing(request);
      reportOffline(getErrorReason(root));
      return { isFull: true, ...outcome };
    } catch (error) {
      if (getErrorCode(error) !== 'unreachable' || this.isClosed) throw error;
      reportOffline(getErrorMessage(error));
      return { isFull: false, ...outcome, pathsToRecheck: new DirtyDirectorySet() };
    }
  }

  close(): void {
    this.isClosed = true;
    this.eventQueue.abort(new Error('the scan was cancelled'));
    for (const workers of [this.rootWorkers, ...this.workersByMountPoint.values()]) workers.close();
  }

  private async walkSource(
    source: Source,
    root: SourceRoot,
    request: PassRequest,
    outcome: PassOutcome,
  ): Promise<boolean> {
    const { catalog, events, unsettledFiles, directoryErrors } = this;
    const excludedPaths = listExcludedPaths(catalog.sources.listActive(), this.stateDirectory, root.path);
    const mounts = new SourceMounts(root.path, excludedPaths);
    const storedRoot = catalog.directories.findByPath(this.sourceId, ROOT_PATH);
    const isSameRoot =
      !source.offline && source.realRoot === root.path && storedRoot?.mountPoint === root.mount.mountPoint;
    const dirtyDirectories = isSameRoot ? request.dirtyDirectories : undefined;
    if (!dirtyDirectories) directoryErrors.removeMatching(() => true);
    this.rootWorkers.setRotational(root.disk.isRotational);
    this.eventQueue = new OrderedQueue();

    const context: PassContext = {
      ...request,
      catalog,
      events,
      source,
      root,
      mounts,
      unsettledFiles,
      directoryErrors,
      outcome,
      ignoreFiles: this.ignoreFiles,
      eventQueue: this.eventQueue,
      getWorkers: (mount) =>
        mounts.isRootMount(mount.mountPoint) ? this.rootWorkers : this.getNestedWorkers(mount),
    };
    const location: SourceHealth = {
      kind: source.options.kind ?? getSourceKind(root.mount.type),
      realRoot: root.path,
      disk: root.disk.name,
      spinning: toFlag(root.disk.isRotational),
    };
    const reportOnline = () =>
      this.reportHealth({ ...location, offline: 0, problem: directoryErrors.formatSummary() });
    await new ScanPass(context, dirtyDirectories, () => {
      request.onSourceAvailable();
      // An unmounted mount point may contain the same directories as the disk, without their files.
      const isPossiblyUnmounted =
        source.offline &&
        storedRoot &&
        catalog.directories
          .listChildren(storedRoot.id)
          .some((directory) => mounts.isRootMount(directory.mountPoint) && mounts.wasUnmounted(directory));
      if (!isPossiblyUnmounted) reportOnline();
    }).run();
    reportOnline();
    return !dirtyDirectories;
  }

  private getNestedWorkers({ mountPoint }: MountInfo): MountWorkers {
    if (this.isClosed) return this.rootWorkers;
    return this.workersByMountPoint.getOrInsertComputed(mountPoint, () => new MountWorkers());
  }

  private reportRootMissing({ onSourceAvailable }: PassRequest): void {
    const storedRoot = this.catalog.directories.findByPath(this.sourceId, ROOT_PATH);
    onSourceAvailable();
    if (storedRoot && !storedRoot.missing) this.events.recordMissingDirectory(storedRoot.id);
  }

  /** Reports only changed fields, so that a pass without changes does not write to the catalog. */
  private reportHealth(health: SourceHealth): void {
    const source = this.catalog.sources.getById(this.sourceId);
    const changes = Object.entries(health).filter(
      ([key, value]) => source[key as keyof SourceHealth] !== value,
    );
    if (changes.length > 0) this.events.updateSourceHealth(this.sourceId, Object.fromEntries(changes));
  }
}
