import { type Copy, getAbsolutePath } from '../model/copy.js';
import type { AnalysisEventSink } from '../model/scan-events.js';
import { decodePath } from '../util/byte-path.js';
import { logMessage } from '../util/log.js';
import { getErrorReason, isMissingFileError } from '../util/serialized-error.js';
import type { AnalysisBatch } from './job-selector.js';
import type { AnalysisResult } from './worker/index.js';

export function reportAnalysisResults(
  { kind, copies }: AnalysisBatch,
  results: AnalysisResult[],
  events: AnalysisEventSink,
  onStale: (copy: Copy) => void,
): void {
  for (const [index, copy] of copies.entries()) {
    const result = results[index];
    if (!result) return;
    if ('digests' in result) events.recordHashes(copy, result.digests);
    else if ('sample' in result) events.recordSampleHash(copy, result.sample);
    else if ('properties' in result) events.recordProbeResult(copy, result.properties);
    else {
      // A failed probe must not delay hashing, so it is not recorded as a failure.
      if (kind !== 'probe') events.recordFailure(copy);
      const isStale = result.errorCode === 'changed' || isMissingFileError(result);
      if (!isStale && copy.failureCount === 0)
        logMessage(`cannot ${kind} ${decodePath(getAbsolutePath(copy))}: ${getErrorReason(result)}`);
      // Any other error may affect the whole source, which a rescan detects.
      if (isStale || copy.failureCount === 0) onStale(copy);
    }
  }
}
