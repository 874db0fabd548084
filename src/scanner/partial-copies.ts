import type { Catalog } from '../catalog/catalog.js';
import type { FoundFile } from '../model/scan-events.js';

/** A file that was written this recently may be a copy in progress, whatever its name. */
const RECENT_WRITE_MS = 60 * 60_000;

/**
 * Marks `file` as incomplete if it is the start of a larger video, which is what a stalled or interrupted copy
 * leaves. `copyId` is the catalog's row for the path of `file`, which does not count.
 */
export function detectPartialCopy(
  { copies }: Catalog,
  file: FoundFile,
  copyId: number | undefined,
): FoundFile {
  if (!file.headChecksum) return file;
  const isPartial = copies
    .listLargerWithHead(file.headChecksum, file.stat.size)
    .some(
      ({ id, name }) =>
        id !== copyId &&
        (name === file.name || Math.abs(Date.now() - file.stat.mtime / 1000) < RECENT_WRITE_MS),
    );
  if (!isPartial) return file;
  return {
    ...file,
    incomplete: 'partial',
    midhash: null,
    fingerprint: null,
    anchor: null,
    headChecksum: null,
  };
}
