import type { Content } from '../../model/content.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { isSameFile, isSameVersion, pickFileStat } from '../../model/file-stat.js';
import { toFlag } from '../../model/flag.js';
import type { FoundFile } from '../../model/scan-events.js';
import { isSidecar } from '../../parser/file-type.js';
import { getStemKey } from '../../parser/index.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import { logMessage } from '../../util/log.js';
import type { Context } from '../context.js';
import { inheritCorrections } from '../corrections/saving.js';
import { replaceCopyContent } from './content-replacement.js';
import { findMovedContent, isEditOf, isOtherFile, isSameInode, selectLikeliestContent } from './edits.js';
import type { MoveDetector } from './pending-moves.js';
import { pickVerification, restoreVerification, saveVerification } from './verification-history.js';

/** The stems of the NFO files that describe a directory rather than a video of the same name. */
const DIRECTORY_NFO_STEMS = new Set(['movie', 'tvshow']);

type DiscoveryContext = Context<'dirty' | 'journal' | 'scans' | 'views'>;

/** Records a file that is new, or whose `stat` differs from the catalog's. */
export function recordFile(context: DiscoveryContext, directoryId: number, file: FoundFile): void {
  const { catalog, scans } = context;
  const existing = catalog.copies.findByName(directoryId, file.name);
  if (existing?.missing) recordReturnedCopy(context, existing);
  const sameMidhash = file.midhash === null ? [] : catalog.contents.listByMidhash(file.midhash);
  const isAmbiguous = sameMidhash.filter((content) => hasQuickHashes(content, file)).length > 1;
  // Once the scans have ended, it is known whether the previous file has moved, and which content has left.
  const previous = existing?.incomplete ? undefined : existing;
  const isReplacement = previous && replacesMedia(context, previous, file);
  if (isReplacement) scans.displacedContentIds.add(previous.contentId);
  const isDeferred = isReplacement || (isAmbiguous && (!previous || isOtherFile(previous, file.stat)));
  const getKey = () => `${directoryId}/${file.name}`;
  if (isDeferred) {
    scans.deferredFiles.set(getKey(), { directory: catalog.directories.getById(directoryId), file });
    return;
  }
  if (scans.deferredFiles.size > 0) scans.deferredFiles.delete(getKey());
  storeFile(context, directoryId, file, existing, file.stat.links > 1 || sameMidhash.length > 0);
}

/** Records the files that `recordFile` has deferred, except those whose predecessor `mayBeMoving`. */
export function recordDeferredFiles(context: DiscoveryContext, mayBeMoving?: MoveDetector): void {
  const { catalog, scans } = context;
  for (const [key, { directory, file }] of scans.deferredFiles) {
    const existing = catalog.copies.findByName(directory.id, file.name);
    if (existing && !existing.incomplete && mayBeMoving?.(existing)) continue;
    scans.deferredFiles.delete(key);
    const currentDirectory = catalog.directories.findByPath(directory.sourceId, directory.path);
    if (currentDirectory?.id === directory.id && !currentDirectory.missing && !existing?.missing)
      storeFile(context, directory.id, file, existing, true);
  }
  if (scans.deferredFiles.size === 0) scans.displacedContentIds.clear();
}

/** Returns true if `file` has taken the path of the media file `copy`, and is not an in-place edit of it. */
function replacesMedia({ catalog }: Context, copy: Copy, file: FoundFile): boolean {
  if (isSidecar(copy.type)) return false;
  const content = catalog.contents.getById(copy.contentId);
  return !hasQuickHashes(content, file) && !(isSameInode(copy, file.stat) && isEditOf(copy, content, file));
}

/** `existing` is the copy that has the path of `file`. */
function storeFile(
  context: DiscoveryContext,
  directoryId: number,
  file: FoundFile,
  existing: Copy | undefined,
  mayHaveLinks: boolean,
): void {
  const { copies, classificationQueue } = context.catalog;
  // If another known file has taken this path, its own rows say which content it has, so they go first.
  if (existing && mayHaveLinks && !isSameFile(existing, file.stat))
    for (const link of copies.listOutdatedLinks(file.stat)) recordChangedCopy(context, link, file, true);
  if (existing) recordChangedCopy(context, existing, file, false);
  // Not applied to hard links, whose volumes have other names.
  if (existing && file.storage) copies.updateCopy(existing.id, { storage: file.storage });
  // A change to a file applies to all its hard links.
  if (mayHaveLinks)
    for (const link of copies.listOutdatedLinks(file.stat)) recordChangedCopy(context, link, file, !existing);
  if (!existing) addCopy(context, directoryId, file, mayHaveLinks);
  if (file.type === 'cue' && file.embeddedMetadata) classificationQueue.enqueueUnclassifiedAudio(directoryId);
  if (file.type !== 'nfo' || !file.embeddedMetadata) return;

  // A late NFO file can classify unclassified files, but never moves classified ones.
  const stem = getStemKey(decodePath(getBaseName(file.name)));
  if (DIRECTORY_NFO_STEMS.has(stem)) classificationQueue.enqueueUnclassifiedInSubtree(directoryId);
  else classificationQueue.enqueueUnclassifiedByStem(directoryId, stem);
}

export function recordReturnedCopy({ catalog, dirty }: Context<'dirty'>, copy: Copy): void {
  catalog.copies.updateCopy(copy.id, { missing: 0 });
  dirty.markContent(copy.contentId);
  dirty.markMedia(copy);
}

export function logCollision(copy: Copy): void {
  logMessage(`${getDisplayPath(copy)} shares its midhash with a different file, so its SHA-256 is its id`);
}

function addCopy(
  context: Context<'journal' | 'scans'>,
  directoryId: number,
  file: FoundFile,
  mayHaveLinks: boolean,
): void {
  const { catalog, scans } = context;
  const { name, type, stat, access, incomplete } = file;
  const link = mayHaveLinks ? findLink(context, file) : undefined;
  const { content, isNew } = resolveContent(context, file, link?.contentId, mayHaveLinks);
  const verification = link ? pickVerification(link) : restoreVerification(context, file, content, isNew);
  const sourceId =
    scans.openDirectories.get(directoryId) ?? catalog.directories.getById(directoryId).sourceId;
  const id = catalog.copies.insertCopy({
    sourceId,
    directoryId,
    name,
    type,
    stem: getStemKey(decodePath(getBaseName(name))),
    storage: file.storage ?? null,
    contentId: content.id,
    ...pickFileStat(stat),
    ...access,
    incomplete,
    ...verification,
  });
  catalog.classificationQueue.enqueueCopy(id);
  if (!incomplete && !verification.verifiedAt) catalog.analysisJobs.insertHashJob(id, sourceId, stat.size);
  if (isNew && !content.ownsMidhashId && !incomplete) logCollision(catalog.copies.findById(id) as Copy);
  if (isNew && verification.lastGoodContentId !== null) {
    const goodContent = catalog.contents.getById(verification.lastGoodContentId);
    inheritCorrections(context, goodContent, content, catalog.copies.findById(id) as Copy);
  }
}

/** `hasNewLink`: the file was just found under another name, which alone changes its ctime. */
function recordChangedCopy(
  context: DiscoveryContext,
  copy: Copy,
  file: FoundFile,
  hasNewLink: boolean,
): void {
  const { catalog, dirty, views } = context;
  const { stat, incomplete } = file;
  const fields = { ...pickFileStat(stat), ...file.access, incomplete };
  const clearedFailures = { failureCount: 0, retryAt: 0 };
  const link = findLink(context, file, copy.id);
  dirty.markContent(copy.contentId);

  const oldContent = catalog.contents.getById(copy.contentId);
  const hasSameHashes = hasQuickHashes(oldContent, file);
  const likeliestContentId = link
    ? link.contentId
    : hasSameHashes
      ? findMovedContent(catalog, copy, file)?.id
      : undefined;
  if (incomplete || !hasSameHashes || (likeliestContentId ?? copy.contentId) !== copy.contentId) {
    const { content, isNew } = resolveContent(context, file, likeliestContentId, true);
    const isEdit = !hasSameHashes && isEditOf(copy, oldContent, file);
    if (!isEdit) saveVerification(context, copy);
    const verification =
      link || isEdit ? pickVerification(link) : restoreVerification(context, file, content, isNew);
    const { lastGoodContentId, ...editVerification } = verification;
    replaceCopyContent(
      context,
      { ...copy, ...clearedFailures },
      {
        content,
        isNew,
        isEdit,
        isCorrupted: copy.size === stat.size && copy.verifiedMtime === stat.mtime,
        fields: { ...fields, ...(isEdit ? editVerification : verification) },
      },
    );
    return;
  }
  catalog.analysisJobs.updateJob(copy, clearedFailures);
  const hasOnlyLinkChange =
    isSameFile(copy, stat) && copy.mtime === stat.mtime && (hasNewLink || copy.links !== stat.links);
  if (hasOnlyLinkChange || isSameVersion(copy, stat)) {
    catalog.copies.updateCopy(copy.id, fields);
    return;
  }
  const verification = link ? pickVerification(link) : { verifiedAt: null, sampleHash: null };
  catalog.copies.updateCopy(copy.id, { ...fields, ...verification });
  for (const item of catalog.items.listServedByCopy(copy)) views.invalidateItem(item.id);
}

const hasQuickHashes = (content: Content, file: FoundFile) =>
  content.midhash === file.midhash && content.fingerprint === file.fingerprint;

/** Returns an up-to-date hard link of `file`, or its copy from before its disk was mounted elsewhere. */
function findLink({ catalog }: Context, file: FoundFile, excludedCopyId?: number): Copy | undefined {
  if (file.incomplete) return undefined;
  return [...catalog.copies.listLinks(file.stat, 2), ...catalog.copies.listUnavailableLinks(file.stat)].find(
    (link) => link.id !== excludedCopyId && hasQuickHashes(catalog.contents.getById(link.contentId), file),
  );
}

/** Finds or creates the content of `file`. If `mayExist` is false, its midhash is known to be new. */
function resolveContent(
  { catalog, scans }: Context<'scans'>,
  {
    stat,
    midhash,
    fingerprint,
    embeddedMetadata: metadata,
    type,
    anchor = null,
    headChecksum = null,
  }: FoundFile,
  preferredId: number | undefined,
  mayExist: boolean,
): { content: Content; isNew: boolean } {
  const sameMidhash = midhash !== null && mayExist ? catalog.contents.listByMidhash(midhash) : [];
  const matches = sameMidhash.filter((content) => content.fingerprint === fingerprint);
  const existing =
    matches.find((content) => content.id === preferredId) ??
    (matches.length > 1
      ? selectLikeliestContent(catalog, matches, stat, scans.displacedContentIds)
      : matches[0]);
  const embeddedMetadata = metadata && JSON.stringify(metadata);
  if (existing && embeddedMetadata && !existing.embeddedMetadata)
    catalog.contents.updateContent(existing.id, { embeddedMetadata });
  if (existing) return { content: existing, isNew: false };
  const content = catalog.contents.insertContent({
    size: stat.size,
    midhash,
    fingerprint,
    ownsMidhashId: toFlag(midhash !== null && !sameMidhash.some((other) => other.ownsMidhashId)),
    sha256: null,
    embeddedMetadata,
    probeResult: midhash !== null && (type === 'video' || type === 'audio') ? null : '{}',
    anchor,
    headChecksum,
  });
  return { content, isNew: true };
}
