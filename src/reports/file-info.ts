import type { Catalog } from '../catalog/catalog.js';
import { getPublicId } from '../catalog/content-ids.js';
import { findFlagRule, listContentRules } from '../catalog/content-records.js';
import { listItemTags } from '../catalog/tags.js';
import type { FullAlgorithm } from '../contracts/algorithms.js';
import type { CopyInfo, FileInfo } from '../contracts/file-info.js';
import { cidOf } from '../hashing/cid.js';
import { listContentCorrections } from '../library/corrections/lookup.js';
import { findBestPath } from '../library/items/reporting.js';
import { NO_COPY_ID } from '../model/attachment.js';
import { CONFIDENCE, type EvidenceSource, parseDetails } from '../model/classification.js';
import { type Copy, getDisplayPath, type IncompleteReason } from '../model/copy.js';
import type { FileEntry } from '../model/entry.js';
import { isSidecar } from '../parser/file-type.js';
import { describeFileMatch } from './metadata.js';
import { findCopyEntry } from './targets.js';

const INCOMPLETE_DESCRIPTIONS: Record<IncompleteReason, string> = {
  marker: 'its directory contains a download marker for it',
  holes: 'it is a sparse file with unwritten ranges',
  blank: 'its middle contains only zero bytes',
  partial: 'it is the start of a larger video in the library',
};

const EVIDENCE_DESCRIPTIONS: Record<EvidenceSource, string> = {
  name: 'its name and directories',
  nfo: 'an NFO file',
  tags: 'its tags',
  correction: 'your correction',
  rule: 'a rule that "midfs rules" lists',
  peer: 'the host that stores it',
};

export function getFileInfoByCopy(catalog: Catalog, copy: Copy): FileInfo {
  return buildFileInfo(catalog, copy.contentId, findCopyEntry(catalog, copy), copy);
}

export function getFileInfoByEntry(catalog: Catalog, entry: FileEntry): FileInfo {
  return buildFileInfo(catalog, entry.contentId, entry, catalog.copies.findById(entry.copyId));
}

function buildFileInfo(catalog: Catalog, contentId: number, entry?: FileEntry, copy?: Copy): FileInfo {
  const content = catalog.contents.getById(contentId);
  const getEntryPath = ({ inode }: FileEntry) => catalog.entries.getPath(inode);
  const digests =
    content.sha256 !== null && (copy?.verifiedAt || entry?.copyId === NO_COPY_ID)
      ? catalog.contents.getDigests(content.sha256)
      : {};
  const { midhash, fingerprint } = content;
  const quickHashes: FileInfo['hashes'] =
    midhash === null || fingerprint === null ? {} : { midhash, fingerprint };
  const cidDigests = Object.entries({ ...(midhash && { midhash }), ...digests }) as [
    'midhash' | FullAlgorithm,
    string,
  ][];
  const tags = listItemTags(catalog, { contentId, workId: (entry ?? copy)?.workId ?? null });
  const match = entry && describeFileMatch(catalog, entry, copy);
  return {
    path: entry ? getEntryPath(entry) : null,
    why: entry
      ? explainEntryPath(catalog, entry, copy) + (match ? `; ${match.why}` : '')
      : explainExclusion(catalog, copy),
    id: getPublicId(content),
    size: content.size,
    otherPaths: catalog.entries
      .listByContent(content.id)
      .filter(({ visible, inode }) => visible && inode !== entry?.inode)
      .map(getEntryPath),
    copies: [...catalog.copies.listByContent(contentId), ...catalog.copies.listCorruptedFrom(contentId)].map(
      (contentCopy): CopyInfo => ({
        path: getDisplayPath(contentCopy),
        source: catalog.sources.getById(contentCopy.sourceId).name,
        state: getCopyState(contentCopy),
        serving: contentCopy.id === entry?.copyId,
        sampled: contentCopy.sampleHash ?? undefined,
      }),
    ),
    hashes: { ...quickHashes, ...digests },
    cids: Object.fromEntries(cidDigests.map(([algorithm, hex]) => [algorithm, cidOf(algorithm, hex)])),
    properties: {
      ...(entry && parseDetails(entry).properties),
      ...match?.properties,
      ...(tags.length > 0 && { tags }),
      ...JSON.parse(content.probeResult ?? '{}'),
    },
    corrections: [...listContentCorrections(catalog, content), ...listContentRules(catalog, content)].map(
      ({ typed }) => typed,
    ),
  };
}

function getCopyState(copy: Copy): CopyInfo['state'] {
  if (copy.lastGoodContentId !== null) return 'damaged';
  if (copy.missing) return 'missing';
  if (copy.offline) return 'offline';
  return copy.verifiedAt === null ? 'unverified' : 'verified';
}

function explainEntryPath(catalog: Catalog, entry: FileEntry, copy: Copy | undefined): string {
  const { evidenceSources = [], role, linkPath } = parseDetails(entry);
  if (copy?.incomplete)
    return `${INCOMPLETE_DESCRIPTIONS[copy.incomplete]}; if it is complete, use --include-incomplete`;
  const owner =
    entry.ownerItemId === null ? undefined : catalog.entries.findByItem(entry.ownerItemId, entry.viewId);
  const attachment = catalog.attachments.findByItem(entry.itemId);
  if (attachment)
    return attachment.origin === 'user' ? 'written through the mount' : 'generated from online metadata';
  if (role && owner) return `${role.type} of ${catalog.entries.getPath(owner.inode)}`;
  if (entry.confidence === CONFIDENCE.unclassified) {
    if (evidenceSources.includes('correction'))
      return 'you set kind=unsorted; "midfs unset" removes that correction';
    if (evidenceSources.includes('rule')) return 'a rule sets kind=unsorted; "midfs rules" lists it';
    if (copy && isSidecar(copy.type)) return 'its name matches no classified video or audio track';
    return 'its name has no title with a year, an episode number or release tags; classify it with "midfs set"';
  }
  const reason = `classified by ${evidenceSources.map((source) => EVIDENCE_DESCRIPTIONS[source]).join(', then by ')}`;
  if (linkPath) return `${reason}, using the symbolic link ${linkPath}`;
  if (copy?.id !== entry.copyId || copy.itemKey === entry.itemKey) return reason;
  return `${reason}, before the file was renamed to a less informative name`;
}

function explainExclusion(catalog: Catalog, copy: Copy | undefined): string {
  if ((copy?.blockedByDirectoryId ?? 0) < 0) return 'it will be classified when its metadata lookup ends';
  if (!copy || copy.isQueued) return 'it will be classified when the scan of its directory ends';
  if (findFlagRule(catalog, copy.contentId, 'hidden'))
    return 'you set hidden=true; hidden=false lists it again';
  const path = findBestPath(catalog, copy);
  if (path !== undefined) return `another file already has the path ${path}`;
  if (isSidecar(copy.type)) return 'it belongs to no classified movie, series or album';
  return 'it is a release sample or an advert; to include it, classify it with "midfs set"';
}
