import type { Catalog } from '../catalog/catalog.js';
import { MIB } from '../hashing/sampling.js';
import { type Copy, HASH_PRIORITY } from '../model/copy.js';
import { isSameFile } from '../model/file-stat.js';
import { getPriorityLimit, type HashPolicy } from '../model/hash-policy.js';
import type { Backlog } from '../model/status.js';
import { getMonotonicTime } from '../util/clock.js';
import { findExecutable } from '../util/find-executable.js';
import type { AnalysisTask } from './worker/index.js';

/** The analysis that is requested for one source. */
export interface AnalysisRequest extends HashPolicy {
  probe: boolean;
}

export interface AnalysisBatch {
  kind: AnalysisTask['kind'];
  copies: Copy[];
}

const MAX_BATCH_FILES = { hash: 64, sample: 4, probe: 16 };
const MAX_BATCH_BYTES = 32 * MIB;
/** Failed probes are retried after this delay, which doubles each time so that their disks can sleep. */
const FIRST_PROBE_RETRY_DELAY_MS = 60 * 60_000;

/** Excludes `activeCopies`, which are already being read, and their hard links. */
function buildBatch(kind: AnalysisBatch['kind'], candidates: Copy[], activeCopies: Copy[]) {
  const copies: Copy[] = [];
  const activeIds = new Set(activeCopies.map(({ id }) => id));
  let totalBytes = 0;
  for (const copy of candidates) {
    if (activeIds.has(copy.id)) continue;
    if (copy.links > 1 && [...activeCopies, ...copies].some((other) => isSameFile(copy, other))) continue;
    totalBytes += kind === 'probe' ? 0 : copy.size;
    if (copies.length > 0 && totalBytes > MAX_BATCH_BYTES) break;
    if (copies.push(copy) === MAX_BATCH_FILES[kind]) break;
  }
  return copies.length > 0 ? { kind, copies } : undefined;
}

/** Selects the next files to hash, sample or probe. */
export class JobSelector {
  readonly ffprobePath = findExecutable('ffprobe');
  /** By source id, the highest content id that has been dispatched for probing or skipped. */
  private readonly probeCursors = new Map<number, number>();
  private probeRetryDelayMs = FIRST_PROBE_RETRY_DELAY_MS;
  private cursorsResetAt = performance.now();

  constructor(private readonly catalog: Catalog) {}

  /** Returns the most urgent batch for any of `requests`. Reserves nothing, so it can be used to peek. */
  selectBatch(requests: AnalysisRequest[], activeCopies: Copy[]): AnalysisBatch | undefined {
    const selectors: ((request: AnalysisRequest) => AnalysisBatch | undefined)[] = [
      (request) => this.selectHashBatch(request, HASH_PRIORITY.collision, activeCopies),
      (request) => this.selectSampleBatch(request, activeCopies),
      (request) => this.selectHashBatch(request, HASH_PRIORITY.probableDuplicate, activeCopies),
      // Probing precedes ordinary hashing, which may take days.
      (request) => this.selectProbeBatch(request),
      (request) => this.selectHashBatch(request, HASH_PRIORITY.ordinary, activeCopies),
    ];
    for (const trySelectBatch of selectors)
      for (const request of requests) {
        const batch = trySelectBatch(request);
        if (batch) return batch;
      }
    return undefined;
  }

  matchesRequest({ kind, copies: [copy] }: AnalysisBatch, request: AnalysisRequest): boolean {
    if (copy?.sourceId !== request.source.id) return false;
    if (kind === 'hash') return (copy.priority ?? HASH_PRIORITY.ordinary) <= getPriorityLimit(request);
    return kind === 'sample' ? request.fullHash !== 'always' : this.canProbe(request);
  }

  markDispatched({ kind, copies }: AnalysisBatch): void {
    const lastCopy = copies.at(-1);
    if (kind === 'probe' && lastCopy) this.probeCursors.set(lastCopy.sourceId, lastCopy.contentId);
  }

  resetProbeCursor(sourceId: number): void {
    this.probeCursors.delete(sourceId);
  }

  countBacklog(request: AnalysisRequest): Backlog {
    return this.catalog.analysisJobs.getBacklog(request.source.id, getPriorityLimit(request));
  }

  private selectHashBatch(request: AnalysisRequest, priority: number, activeCopies: Copy[]) {
    if (priority > getPriorityLimit(request)) return undefined;
    const limit = activeCopies.length + MAX_BATCH_FILES.hash;
    const copies = this.catalog.analysisJobs.listCopiesToHash(
      request.source.id,
      priority,
      getMonotonicTime(),
      limit,
    );
    return buildBatch('hash', copies, activeCopies);
  }

  /** Samples are needed only to compare remote copies, which `fullHash: always` hashes in full instead. */
  private selectSampleBatch({ source, fullHash }: AnalysisRequest, activeCopies: Copy[]) {
    if (fullHash === 'always') return undefined;
    const limit = activeCopies.length + MAX_BATCH_FILES.sample;
    const copies = this.catalog.analysisJobs.listCopiesToSample(source.id, getMonotonicTime(), limit);
    return buildBatch('sample', copies, activeCopies);
  }

  private canProbe({ source, probe }: AnalysisRequest): boolean {
    return probe && source.kind === 'local' && this.ffprobePath !== undefined;
  }

  private selectProbeBatch(request: AnalysisRequest): AnalysisBatch | undefined {
    if (!this.canProbe(request)) return undefined;
    if (performance.now() - this.cursorsResetAt > this.probeRetryDelayMs) {
      this.probeCursors.clear();
      this.cursorsResetAt = performance.now();
      this.probeRetryDelayMs *= 2;
    }
    const { id } = request.source;
    const { analysisJobs, contents } = this.catalog;
    const copies = analysisJobs.listCopiesToProbe(id, this.probeCursors.get(id) ?? 0, MAX_BATCH_FILES.probe);
    // Advance the cursor, or every query would rescan the unprobed contents of other sources.
    if (copies.length === 0) this.probeCursors.set(id, contents.getMaxId());
    return buildBatch('probe', copies, []);
  }
}
