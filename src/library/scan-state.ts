import type { FoundFile, UnsettledSummary } from '../model/scan-events.js';
import type { Directory } from '../model/source.js';
import { LookupState } from './metadata/lookup-state.js';
import { ScanRounds } from './scan-rounds.js';

/** The scans in progress. It is not stored, because a new process scans again. */
export class ScanState {
  /** By source id, when the running scan began. */
  readonly startTimes = new Map<number, number>();
  readonly rounds = new ScanRounds();
  readonly lookups = new LookupState();
  /** The source id of each directory that a scan has entered and not yet left. */
  readonly openDirectories = new Map<number, number>();
  /** For each open directory whose own files are still being recorded, the number of copies blocked by that. */
  readonly blockedCopyCounts = new Map<number, number>();
  /** The sources that were scanned since deletions were last applied. */
  readonly scannedSourceIds = new Set<number>();
  /** By directory id and name, the files that are recorded when deletions are applied. */
  readonly deferredFiles = new Map<string, { directory: Directory; file: FoundFile }>();
  /** The contents of the copies whose paths `deferredFiles` have taken. */
  readonly displacedContentIds = new Set<number>();
  /** By source id, as of its last scan. */
  readonly unsettledFiles = new Map<number, UnsettledSummary>();
  /** By copy id, the `performance.now()` time at which an unsettled file first delayed its removal. */
  removalDelayTimes = new Map<number, number>();
  /** The number of cached sidecars that were evicted because their permissions are unknown. */
  evictedSidecarCount = 0;
  /** False saves a query for each new file. */
  hasAbsentCopies = true;

  /** Returns infinity if no scan is running. */
  getEarliestStartTime(): number {
    return Math.min(...this.startTimes.values());
  }
}
