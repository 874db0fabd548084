import type { Catalog } from '../catalog/catalog.js';
import type { PeerClassification } from '../contracts/etcd.js';
import { getEffectiveAccess, isWorldReadable } from '../model/access.js';
import { type Classification, CONFIDENCE, isUserEvidence, parseDetails } from '../model/classification.js';
import type { HostFile, HostRecord } from '../model/cluster-events.js';
import type { Content } from '../model/content.js';
import { type Copy, isLocalCopy } from '../model/copy.js';
import { omitProviderText } from '../model/lookup.js';
import { applyWorkProperties } from '../model/work.js';
import { isSidecar } from '../parser/file-type.js';
import { joinPath, toBytePath } from '../util/byte-path.js';
import { getPublishedSourceName } from './copy-paths.js';
import type { PrivateCopies } from './private-copies.js';

/** A content that has local copies to publish, with its host record. */
export interface LocalHostRecord {
  content: Content;
  hostRecord: Omit<HostRecord, 'version'>;
}

export function listLocalHostRecords(
  catalog: Catalog,
  midhash: string,
  privateCopies: PrivateCopies,
): LocalHostRecord[] {
  return catalog.contents.listByMidhash(midhash).flatMap<LocalHostRecord>((content) => {
    const copies = catalog.copies
      .listByContent(content.id)
      .filter((copy) => isLocalCopy(copy) && !privateCopies.hasCopy(copy));
    if (copies.length === 0) return [];
    // `content.sha256` may come from a peer. Publish it only if it was computed from a local copy.
    const sha256 = (copies.some((copy) => copy.verifiedMtime !== null) && content.sha256) || undefined;
    const hostRecord: LocalHostRecord['hostRecord'] = {
      size: content.size,
      midhash,
      fingerprint: content.fingerprint ?? '',
      sha256,
      verified: sha256 !== undefined && copies.every((copy) => copy.verifiedAt !== null),
      files: copies.map((copy) => toHostFile(catalog, copy)),
    };
    return { content, hostRecord };
  });
}

function toHostFile(catalog: Catalog, copy: Copy): HostFile {
  const isHardLinked = copy.links > 1 && copy.fileId !== '';
  return {
    path: joinPath(toBytePath(getPublishedSourceName(catalog.sources.getById(copy.sourceId))), copy.path),
    type: copy.type,
    mtime: Number.isSafeInteger(copy.mtime) ? copy.mtime : 0,
    isPublic: isWorldReadable(getEffectiveAccess(copy, copy.traversePermission).mode),
    links: isHardLinked ? { count: copy.links, file: copy.fileId } : undefined,
    peerClassification:
      isSidecar(copy.type) || copy.isQueued
        ? undefined
        : toPeerClassification(catalog, selectClassification(catalog, copy)),
  };
}

/** An item survives a rename to a weaker name, and a new peer should classify the file as this host does. */
function selectClassification({ items }: Catalog, copy: Copy): Classification {
  if (copy.confidence === CONFIDENCE.confident) return copy;
  const item = items.findBestMatch(copy.contentId, copy.itemKey);
  const isOwnItem =
    item?.copyId === copy.id && item.workId !== null && !parseDetails(item).evidenceSources?.includes('peer');
  return isOwnItem ? item : copy;
}

function toPeerClassification(
  { works }: Catalog,
  classification: Classification,
): PeerClassification | undefined {
  const { confidence, workId } = classification;
  const { properties, evidenceSources } = parseDetails(classification);
  // Corrections and rules are published under their own keys.
  if (evidenceSources?.some(isUserEvidence)) return undefined;
  if (!properties) return { as: confidence === CONFIDENCE.excluded ? 'leftOut' : 'mirrored' };
  return {
    as: confidence === CONFIDENCE.confident ? 'confident' : 'likely',
    properties: omitProviderText(applyWorkProperties(works.findById(workId), properties)),
  };
}
