import type { Catalog } from '../../catalog/catalog.js';
import type { Content } from '../../model/content.js';
import type { Copy } from '../../model/copy.js';
import type { FileStat } from '../../model/file-stat.js';
import type { FoundFile } from '../../model/scan-events.js';
import { isSidecar } from '../../parser/file-type.js';

const MAX_COPIES_COMPARED = 8;

/** An inode number alone proves nothing: it is reused at once, and other file systems have it too. */
export const isSameInode = (left: FileStat, right: FileStat) =>
  left.fileId !== '' && left.fileId === right.fileId && !left.fileId.endsWith(':0');

export const isOtherFile = (left: FileStat, right: FileStat) =>
  !isSameInode(left, right) && left.mtime !== right.mtime;

/** Returns true if `file`, which has the path or inode of `copy`, is an edit of its `content`. */
export function isEditOf(copy: Copy, content: Content, file: FoundFile): boolean {
  if (content.midhash === null || file.midhash === null) return false;
  // A sidecar has no correction, and its name alone gives its role.
  if (isSidecar(copy.type)) return true;
  const sharesSample = content.midhash === file.midhash || content.fingerprint === file.fingerprint;
  if (sharesSample || file.editedContentId === content.id) return true;
  // Copying an unrelated file over this one also keeps the inode, but not the size.
  if (copy.size !== file.stat.size) return false;
  return isSameInode(copy, file.stat) || (copy.fileId === '' && copy.mtime === file.stat.mtime);
}

/**
 * Returns a content whose last copy has just left its path, if `file` has its quick hashes and has replaced the
 * inode of `copy`. It has then most likely moved over `copy`, which only the full hash can confirm.
 */
export function findMovedContent(
  { contents, copies, sources }: Catalog,
  copy: Copy,
  file: FoundFile,
): Content | undefined {
  if (!isOtherFile(copy, file.stat)) return undefined;
  return contents
    .listByQuickHashes(file)
    .find(
      ({ id }) =>
        id !== copy.contentId &&
        !copies.hasPresentCopy(id) &&
        copies
          .listByContent(id, MAX_COPIES_COMPARED)
          .some(({ sourceId }) => sources.getById(sourceId).active),
    );
}

/** Chooses among several contents that have the quick hashes of a new file, until its full hash decides. */
export function selectLikeliestContent(
  { copies, absentCopies }: Catalog,
  contents: Content[],
  { mtime }: FileStat,
  displacedContentIds: ReadonlySet<number>,
): Content | undefined {
  const hasCopyWithMtime = ({ id }: Content) =>
    absentCopies.findByContent(id, mtime)?.mtime === mtime ||
    copies.listByContent(id, MAX_COPIES_COMPARED).some((copy) => copy.mtime === mtime);
  const hasMissingCopy = ({ id }: Content) =>
    copies.listByContent(id, MAX_COPIES_COMPARED).some(({ missing }) => missing);
  const isPresent = ({ id }: Content) => copies.hasPresentCopy(id);
  // A content that was overwritten has no absent copy, and cannot return.
  const isAbsent = (content: Content) => !isPresent(content) && absentCopies.findByContent(content.id, mtime);
  const sameMtime = contents.filter(hasCopyWithMtime);
  const candidates = sameMtime.length > 0 ? sameMtime : contents;
  return (
    candidates.findLast(hasMissingCopy) ??
    candidates.findLast(({ id }) => displacedContentIds.has(id)) ??
    candidates.findLast(isAbsent) ??
    candidates.find(isPresent) ??
    candidates.at(-1)
  );
}
