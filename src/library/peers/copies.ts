import { cidOf } from '../../hashing/cid.js';
import { splitCopyPath } from '../../model/archive.js';
import type { ClusterRecord, HostFile, HostRecord } from '../../model/cluster-events.js';
import type { Content } from '../../model/content.js';
import { toFlag } from '../../model/flag.js';
import { getStemKey } from '../../parser/index.js';
import { type BytePath, decodePath, getBaseName, getParentPath, ROOT_PATH } from '../../util/byte-path.js';
import type { Context } from '../context.js';
import { reclassifyCorrected } from '../corrections/saving.js';
import { deleteCopy } from '../ingest/deletion.js';
import { enterDirectory } from '../ingest/directories.js';

/** Makes a peer's copies in `record` match its `hostRecord`, whose version is stored as each copy's ctime. */
export function applyHostRecord(
  context: Context<'dirty' | 'scans'>,
  sourceId: number,
  record: ClusterRecord,
  hostRecord: HostRecord,
): void {
  const { catalog, dirty } = context;
  const oldCopies = catalog.cluster
    .listPeerCopies(hostRecord.midhash, record.id)
    .filter((copy) => copy.sourceId === sourceId);
  const listedCopyIds = new Set<number | undefined>();
  if (hostRecord.files.length > 0) {
    const contentId = resolveContent(context, record, hostRecord, oldCopies[0]?.contentId).id;
    for (const file of hostRecord.files)
      listedCopyIds.add(
        savePeerCopy(context, { sourceId, contentId, recordId: record.id }, hostRecord, file),
      );
    dirty.markContent(contentId);
  }
  for (const copy of oldCopies.filter(({ id }) => !listedCopyIds.has(id))) {
    deleteCopy(context, copy);
    catalog.directories.deleteIfEmpty(copy.directoryId);
  }
}

/** Gives the id `midhash` to the content that peers publish under it. */
export function adoptPeerMidhashOwner(context: Context<'dirty'>, midhash: string): void {
  const [copy] = context.catalog.cluster.listPeerCopies(midhash, cidOf('midhash', midhash));
  if (copy) setMidhashOwner(context, midhash, copy.contentId);
}

function setMidhashOwner(
  { catalog, dirty }: Context<'dirty'>,
  midhash: string,
  ownerContentId: number,
): void {
  for (const content of catalog.contents.listByMidhash(midhash)) {
    const ownsMidhashId = toFlag(content.id === ownerContentId);
    if (content.ownsMidhashId === ownsMidhashId) continue;
    catalog.contents.updateContent(content.id, { ownsMidhashId });
    dirty.markContent(content.id);
  }
}

/** Inserts or updates the copy for `file`. Returns its id, or undefined if a newer record has replaced it. */
function savePeerCopy(
  context: Context<'dirty' | 'scans'>,
  { sourceId, contentId, recordId }: { sourceId: number; contentId: number; recordId: string },
  { size, version, verified, sha256 }: HostRecord,
  file: HostFile,
): number | undefined {
  const { copies, classificationQueue } = context.catalog;
  const { path, type, mtime, links } = file;
  const { directoryPath, name } = splitCopyPath(path);
  const directoryId = openPeerDirectory(context, sourceId, directoryPath);
  const existing = copies.findByName(directoryId, name);
  if (existing && existing.ctime > version) return undefined;
  const fields = {
    size,
    mtime,
    ctime: version,
    // No local device number is negative, so a peer's file is never mistaken for a hard link of a local one.
    device: -sourceId,
    fileId: links ? `@${links.file}` : '',
    links: links?.count ?? 1,
    mode: file.isPublic ? 0o444 : 0o400,
    uid: process.geteuid?.() ?? 0,
    gid: process.getegid?.() ?? 0,
    verifiedAt: verified ? version : null,
    verifiedMtime: sha256 ? mtime : null,
  };
  const reused = existing?.contentId === contentId ? existing : undefined;
  if (reused) copies.updateCopy(reused.id, fields);
  else if (existing) deleteCopy(context, existing);
  const id =
    reused?.id ??
    copies.insertCopy({
      sourceId,
      directoryId,
      name,
      stem: getStemKey(decodePath(getBaseName(name))),
      type,
      contentId,
      ...fields,
    });
  const peerClassification = file.peerClassification ? JSON.stringify(file.peerClassification) : null;
  copies.setPeerFields(id, recordId, peerClassification);
  if (reused?.peerClassification !== peerClassification) classificationQueue.enqueueCopy(id);
  return id;
}

/**
 * Finds or creates the content of `hostRecord`. A peer's SHA-256 becomes the content's, but verifies none
 * of the content's other copies.
 */
function resolveContent(
  context: Context<'dirty'>,
  record: ClusterRecord,
  hostRecord: HostRecord,
  previousContentId: number | undefined,
): Content {
  const { contents, corrections } = context.catalog;
  const { size, midhash, fingerprint, sha256 = null } = hostRecord;
  const ownsMidhashId = toFlag(record.midhash !== undefined);
  const matches = contents.listByQuickHashes(hostRecord).filter((content) => content.size === size);
  const compatible = matches.filter((content) => sha256 === null || content.sha256 === null);
  const existing =
    matches.find((content) => sha256 !== null && content.sha256 === sha256) ??
    compatible.find((content) => content.id === previousContentId) ??
    compatible.find((content) => content.ownsMidhashId === ownsMidhashId);
  const probeResult = hostRecord.files.some(({ type }) => type === 'video' || type === 'audio') ? null : '{}';
  const content =
    existing ??
    contents.insertContent({
      size,
      midhash,
      fingerprint,
      ownsMidhashId,
      sha256,
      embeddedMetadata: null,
      probeResult,
    });
  const gainsSha256 = sha256 !== null && content.sha256 === null;
  if (gainsSha256) contents.setSha256(content.id, sha256);
  // A correction that matched by quick hashes may have been for other bytes.
  const hasWrongCorrection =
    gainsSha256 &&
    corrections
      .listByQuickHashes(content)
      .some((other) => other.sha256 !== undefined && other.sha256 !== sha256);
  if (hasWrongCorrection || (!existing && matches.length > 0)) reclassifyCorrected(context, content);
  if (ownsMidhashId) setMidhashOwner(context, midhash, content.id);
  return content;
}

/** Returns the id of a peer's directory. It stays open, as in a scan, because other records list its other files. */
function openPeerDirectory(context: Context<'dirty' | 'scans'>, sourceId: number, path: BytePath): number {
  const existing = context.catalog.directories.findByPath(sourceId, path);
  if (existing && context.scans.openDirectories.has(existing.id)) return existing.id;
  const parentId = path === ROOT_PATH ? null : openPeerDirectory(context, sourceId, getParentPath(path));
  return enterDirectory(context, {
    sourceId,
    parentId,
    path,
    mountPoint: ROOT_PATH,
    device: -sourceId,
    traversePermission: null,
    isPrivate: 0,
    hasSingleMovie: 0,
  });
}
