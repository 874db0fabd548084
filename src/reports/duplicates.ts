import type { Catalog } from '../catalog/catalog.js';
import { getPublicId } from '../catalog/content-ids.js';
import type { DuplicateCopy, DuplicateGroup } from '../contracts/duplicates.js';
import { MAX_FULLY_HASHED_SIZE } from '../hashing/sampling.js';
import { isArchiveMember } from '../model/archive.js';
import { type Copy, getDisplayPath, isLocalCopy } from '../model/copy.js';

/** The hard links of one file. */
type HardLinks = [Copy, ...Copy[]];

/** Yields each content with several copies, those with the most redundant bytes first. */
export function* iterateDuplicateGroups(catalog: Catalog, offset = 0): Generator<DuplicateGroup> {
  const sourceNames = new Map(catalog.sources.listWithPeers().map(({ id, name }) => [id, name]));
  for (const contentId of catalog.integrity.listDuplicatedContentIds().slice(offset)) {
    const content = catalog.contents.getById(contentId);
    const entry = catalog.entries.findBestMatch(contentId, null);
    const isVerified = (copy: Copy) => copy.verifiedAt !== null || content.size <= MAX_FULLY_HASHED_SIZE;
    const getKeepPriority = (links: HardLinks) =>
      Number(isVerified(links[0])) * 8 +
      Number(isArchiveMember(links[0]) && isLocalCopy(links[0]) && !links[0].offline) * 4 +
      Number(hasExternalLink(links)) * 2 +
      Number(isLocalCopy(links[0]));
    const files = groupHardLinks(catalog.copies.listByContent(contentId)).sort(
      (left, right) => getKeepPriority(right) - getKeepPriority(left),
    );
    const getFileStatus = ([copy]: HardLinks, fileIndex: number) => {
      if (fileIndex === 0) return 'original';
      if (isArchiveMember(copy)) return 'archived';
      return isVerified(copy) ? 'verified' : 'probable';
    };
    const countReclaimableBytes = (status: DuplicateCopy['status']) =>
      content.size *
      files.filter(
        (links, fileIndex) => getFileStatus(links, fileIndex) === status && !hasExternalLink(links),
      ).length;
    yield {
      id: getPublicId(content),
      path: entry ? catalog.entries.getPath(entry.inode) : null,
      size: content.size,
      copies: files.flatMap((links, fileIndex) =>
        links.map(
          (copy, linkIndex): DuplicateCopy => ({
            path: getDisplayPath(copy),
            source: sourceNames.get(copy.sourceId) ?? '',
            status: linkIndex > 0 ? 'hardlink' : getFileStatus(links, fileIndex),
          }),
        ),
      ),
      reclaimable: countReclaimableBytes('verified'),
      probablyReclaimable: countReclaimableBytes('probable'),
    };
  }
}

/** Deleting a file that has a hard link outside the sources frees no space, so it is the one to keep. */
const hasExternalLink = (links: HardLinks) => links[0].links > links.length;

function groupHardLinks(copies: Copy[]): HardLinks[] {
  const linksByFile = Map.groupBy(
    copies.filter(({ missing }) => !missing),
    ({ id, device, fileId }) => (fileId === '' ? id : `${device}/${fileId}`),
  );
  return [...linksByFile.values()] as HardLinks[];
}
