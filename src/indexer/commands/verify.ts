import type { VerificationBaseline } from '../../catalog/queries/integrity.js';
import type { VerificationResult } from '../../contracts/command-output.js';
import type { CallContext } from '../../ipc/rpc-channel.js';
import { findMismatchedCrc32 } from '../../model/archive.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { parsePath } from '../../parser/index.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import { getErrorReason, serializeError } from '../../util/serialized-error.js';
import type { Indexer } from '../indexer.js';

export interface VerifyInput {
  /** Defaults to all copies, except those in remote sources that have never been read in full. */
  copyIds?: number[];
  /** The fraction of the bytes to verify, from 0 to 1, least recently verified first. */
  byteFraction?: number;
}

/** Rehashes copies, one at a time on each disk, and reports a result for each. */
export async function verifyCopies(
  indexer: Indexer,
  input: VerifyInput,
  context: CallContext<VerificationResult>,
): Promise<void> {
  const { catalog, library } = indexer;
  const candidateIds = input.copyIds ?? catalog.integrity.listVerifiableCopyIds();
  const copyIds =
    input.byteFraction === undefined
      ? candidateIds
      : catalog.integrity.listLeastRecentlyVerified(candidateIds, input.byteFraction);
  const startedAt = Date.now();
  const scansBySourceId = new Map<number, Promise<unknown>>();
  const rescanSource = (sourceId: number) =>
    scansBySourceId.getOrInsertComputed(sourceId, async () => {
      await indexer.scanner.scanSource(sourceId);
      library.recordDeferredFiles();
    });

  // All baselines are read first, because a rescan or a hard link's result updates or deletes other copies.
  await Promise.all(
    catalog.integrity.listBaselinesByDisk(copyIds).map(async (baselines) => {
      for (const baseline of baselines) {
        if (context.signal.aborted) return;
        context.report(await verifyCopy(indexer, baseline, startedAt, rescanSource, context.signal));
      }
    }),
  );
  library.commitEvents();
}

async function verifyCopy(
  indexer: Indexer,
  baseline: VerificationBaseline,
  startedAt: number,
  rescanSource: (sourceId: number) => Promise<unknown>,
  signal: AbortSignal,
): Promise<VerificationResult> {
  const { catalog, library, analysisScheduler } = indexer;
  const path = getDisplayPath(baseline);
  let archiveMismatch: VerificationResult | undefined;
  const rehashCopy = async () => {
    const copy = catalog.copies.findById(baseline.id);
    if (!copy || copy.missing) throw new Error('the file no longer exists');
    // This run has already read the file through another hard link.
    if (copy.links > 1 && (copy.verifiedAt ?? 0) > startedAt) return copy;
    const algorithms = new Set([...indexer.settings.analysis.algorithms, 'crc32' as const]);
    const digests = await analysisScheduler.rehashCopy(copy, [...algorithms], signal);
    const expected = findMismatchedCrc32(copy, digests);
    if (expected) archiveMismatch = { path, status: 'wrong-crc32', sha256: digests.sha256, expected };
    library.recordHashes(copy, digests);
    return catalog.copies.findById(copy.id) ?? copy;
  };
  let copy: Copy;
  try {
    // The file may have been modified or moved since the last scan.
    copy = await rehashCopy().catch(async () => {
      signal.throwIfAborted();
      await rescanSource(baseline.sourceId);
      return rehashCopy();
    });
  } catch (error) {
    const { problem } = catalog.sources.getById(baseline.sourceId);
    return { path, status: 'unreadable', problem: problem ?? getErrorReason(serializeError(error)) };
  }

  const { contentId, lastGoodContentId, name } = copy;
  const getSha256 = (id: number) => catalog.contents.getById(id).sha256 ?? '';
  const sha256 = getSha256(contentId);
  if (lastGoodContentId !== null)
    return { path, status: 'damaged', sha256, expected: getSha256(lastGoodContentId) };
  if (archiveMismatch) return archiveMismatch;
  const isMedia = copy.type === 'video' || copy.type === 'audio';
  const expectedCrc32 = isMedia ? parsePath(decodePath(getBaseName(name))).crc32 : undefined;
  if (expectedCrc32 && expectedCrc32 !== catalog.contents.getDigests(sha256).crc32)
    return { path, status: 'wrong-crc32', sha256, expected: expectedCrc32 };
  if (sha256 === baseline.sha256) return { path, status: 'ok', sha256 };
  return { path, status: baseline.verifiedMtime === null ? 'new' : 'edited', sha256 };
}

/** Accepts the current bytes of corrupted copies as correct. Returns their paths. */
export function acceptCorruptedCopies(
  { catalog, library }: Indexer,
  { copyIds }: Pick<VerifyInput, 'copyIds'>,
): string[] {
  const requestedIds = copyIds && new Set(copyIds);
  const corruptedCopies = catalog.copies.listCorrupted().filter(({ id }) => requestedIds?.has(id) ?? true);
  library.acceptCorruptedCopies(corruptedCopies);
  return corruptedCopies.map(getDisplayPath);
}
