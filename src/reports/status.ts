import type { Catalog } from '../catalog/catalog.js';
import type { HashingStatus, SourceStatus, Status } from '../contracts/status.js';
import { getPriorityLimit } from '../model/hash-policy.js';
import type { ScanProgress } from '../model/scan-report.js';
import type { Settings } from '../model/settings.js';
import type { Source } from '../model/source.js';
import type { AnalysisProgress, DaemonStatus } from '../model/status.js';
import { formatPath } from '../util/byte-path.js';
import { findFullDiskProblem } from '../util/free-space.js';
import { getClusterStatus } from './cluster-status.js';
import { getMetadataStatus } from './metadata-status.js';

interface LiveStatus extends DaemonStatus {
  /** Set while indexing is suspended. */
  writeFailure?: Error;
  providerProblems?: Record<string, string | null>;
  scans: ScanProgress[];
  hashing: AnalysisProgress;
}

/** `liveStatus` is undefined if no daemon is running. */
export function buildStatusReport(catalog: Catalog, settings: Settings, liveStatus?: LiveStatus): Status {
  const { mount, scans = [] } = liveStatus ?? {};
  const hashing = liveStatus
    ? toHashingStatus(liveStatus.hashing)
    : getStoppedHashingStatus(catalog, settings);
  const totals = catalog.views.getTotals();
  return {
    running: liveStatus !== undefined,
    problem: liveStatus?.writeFailure?.message ?? findFullDiskProblem(settings.stateDirectory),
    pids: {
      keeper: liveStatus?.supervisorPid ?? null,
      server: mount?.serverPid ?? null,
      librarian: liveStatus ? process.pid : null,
    },
    mountpoint: mount?.mountPoint ?? null,
    http: liveStatus?.url ?? null,
    tokenAt: liveStatus?.tokenAt ?? null,
    driver: mount?.driver ?? null,
    passthrough: mount?.passthrough ?? false,
    copyingBecause: mount?.fallbackReason ?? null,
    handles: mount?.handleCount ?? 0,
    backingIds: mount?.backingIdCount ?? 0,
    files: totals.files,
    bytes: totals.bytes,
    damaged: catalog.copies.listCorrupted().length,
    sources: catalog.sources.listWithoutPeers().map((source) => toSourceStatus(source, scans)),
    cluster: getClusterStatus(catalog, liveStatus?.clusterConnection),
    metadata: getMetadataStatus(catalog, liveStatus?.providerProblems),
    queues: {
      scan: scans.filter((scan) => scan.isScanning).length,
      settle: scans.reduce((sum, scan) => sum + scan.unsettledCount, 0),
      hash: hashing.files,
    },
    hashing,
  };
}

function toSourceStatus(source: Source, scans: ScanProgress[]): SourceStatus {
  const { name, root, kind, active, offline, problem, pendingDeletionCount, scannedAt } = source;
  const scan = scans.find(({ sourceId }) => sourceId === source.id);
  return {
    name,
    path: formatPath(root),
    kind,
    state: !active ? 'hidden' : offline ? 'offline' : scan?.isScanning ? 'scanning' : 'online',
    problem,
    held: pendingDeletionCount,
    scannedAt: scannedAt === null ? null : new Date(scannedAt).toISOString(),
    files: scan?.fileCount ?? null,
  };
}

function toHashingStatus(progress: AnalysisProgress): HashingStatus {
  const { files, bytes, failing, bytesPerSecond, secondsLeft, state } = progress;
  return { files, bytes, failing, bytesPerSecond, secondsLeft, state };
}

function getStoppedHashingStatus(catalog: Catalog, { analysis: { fullHash } }: Settings): HashingStatus {
  const backlogs = catalog.sources
    .listActive()
    .map((source) => catalog.analysisJobs.getBacklog(source.id, getPriorityLimit({ source, fullHash })));
  return {
    files: backlogs.reduce((sum, { files }) => sum + files, 0),
    bytes: backlogs.reduce((sum, { bytes }) => sum + bytes, 0),
    failing: backlogs.reduce((sum, { failing }) => sum + failing, 0),
    bytesPerSecond: 0,
    secondsLeft: null,
    state: catalog.state.getValue('paused') ? 'paused' : 'stopped',
  };
}
