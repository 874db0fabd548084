import type { Content } from '../../model/content.js';
import type { AbsentCopy, Copy, CopyRow } from '../../model/copy.js';
import { isSameVersion } from '../../model/file-stat.js';
import type { FoundFile } from '../../model/scan-events.js';
import type { Context } from '../context.js';

// A file keeps its verification results when it moves, and while it is absent from every source.

type Verification = Pick<CopyRow, 'verifiedAt' | 'verifiedMtime' | 'lastGoodContentId' | 'sampleHash'>;

/** Returns the fields that apply to all hard links of a file once one of them has been read. */
export const pickVerification = (link?: Copy): Verification => ({
  verifiedAt: link?.verifiedAt ?? null,
  verifiedMtime: link?.verifiedMtime ?? null,
  lastGoodContentId: link?.lastGoodContentId ?? null,
  sampleHash: link?.sampleHash ?? null,
});

/** Call it before the row of `copy` is deleted or given to another file. */
export function saveVerification(
  { catalog, scans }: Context<'scans'>,
  copy: AbsentCopy & Pick<CopyRow, 'id'>,
): void {
  if (copy.verifiedMtime === null && copy.lastGoodContentId === null) return;
  const movedCopy = catalog.copies.findNewerDuplicate(copy);
  if (movedCopy)
    catalog.copies.updateCopy(movedCopy.id, {
      verifiedMtime: movedCopy.verifiedMtime ?? (movedCopy.mtime === copy.mtime ? copy.verifiedMtime : null),
      lastGoodContentId: movedCopy.lastGoodContentId ?? copy.lastGoodContentId,
    });
  if (movedCopy?.mtime === copy.mtime) return;
  catalog.absentCopies.saveCopy(copy);
  scans.hasAbsentCopies = true;
}

/** Returns the saved results for `file`, which has appeared at a path. `isNew`: `content` was just created. */
export function restoreVerification(
  context: Context<'scans'>,
  file: FoundFile,
  content: Content,
  isNew: boolean,
): Verification {
  const { stat } = file;
  if (!context.scans.hasAbsentCopies || file.incomplete) return pickVerification();
  if (isNew)
    return {
      ...pickVerification(),
      lastGoodContentId: findContentBeforeCorruption(context, file)?.id ?? null,
    };
  const absent = context.catalog.absentCopies.findByContent(content.id, stat.mtime);
  if (!absent) return pickVerification();
  const isUnchanged = stat.fileId !== '' && isSameVersion(absent, stat);
  // With another mtime, it may be a different file that has the same quick hashes.
  const isSameFile = absent.mtime === stat.mtime;
  return {
    verifiedAt: isUnchanged ? absent.verifiedAt : null,
    verifiedMtime: isSameFile ? absent.verifiedMtime : null,
    lastGoodContentId: absent.lastGoodContentId,
    sampleHash: null,
  };
}

/** Returns the content that `file` had before it was corrupted, in a sampled range, while it was absent. */
function findContentBeforeCorruption({ catalog }: Context, file: FoundFile): Content | undefined {
  for (const absent of catalog.absentCopies.listBySizeAndMtime(file.stat)) {
    if (absent.verifiedMtime !== absent.mtime && absent.lastGoodContentId === null) continue;
    const content = catalog.contents.getById(absent.lastGoodContentId ?? absent.contentId);
    if (content.midhash === file.midhash || content.fingerprint === file.fingerprint) return content;
    if (content.anchor !== null && content.anchor === file.anchor) return content;
  }
  return undefined;
}

/** Marks a copy as corrupted if its full hash has matched that of a corrupted copy that is now absent. */
export function restoreCorruption({ catalog, dirty }: Context<'dirty'>, copyId: number): void {
  const copy = catalog.copies.findById(copyId);
  const lastGoodContentId =
    copy && catalog.absentCopies.findByContent(copy.contentId, copy.mtime)?.lastGoodContentId;
  if (!lastGoodContentId) return;
  catalog.copies.updateCopy(copyId, { lastGoodContentId });
  dirty.markContent(lastGoodContentId);
}
