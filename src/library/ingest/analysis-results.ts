import type { HexDigests } from '../../contracts/algorithms.js';
import { findMismatchedCrc32 } from '../../model/archive.js';
import type { Content } from '../../model/content.js';
import type { Copy } from '../../model/copy.js';
import { isSameVersion } from '../../model/file-stat.js';
import type { Item } from '../../model/item.js';
import { getMonotonicTime } from '../../util/clock.js';
import type { Context } from '../context.js';
import { pinCorrections, reclassifyCorrected } from '../corrections/saving.js';
import { skipDamagedMember } from './archives.js';
import { replaceCopyContent } from './content-replacement.js';
import { logCollision } from './discovery.js';
import { restoreCorruption } from './verification-history.js';

const MIN_RETRY_DELAY_MS = 60_000;
const MAX_RETRY_DELAY_MS = 24 * 60 * 60_000;

/** Returns the current rows of `analyzedCopy` and its hard links, or nothing if it has changed since. */
function listUnchangedLinks({ catalog }: Context, analyzedCopy: Copy): Copy[] {
  const copy = catalog.copies.findById(analyzedCopy.id);
  if (!copy || !isSameVersion(analyzedCopy, copy) || copy.incomplete) return [];
  const links = copy.links > 1 ? catalog.copies.listLinks(copy) : [];
  return [copy, ...links.filter((link) => link.id !== copy.id && link.contentId === copy.contentId)];
}

export function recordHashes(
  context: Context<'dirty' | 'journal' | 'views'>,
  analyzedCopy: Copy,
  digests: HexDigests & { sha256: string },
): void {
  const { contents, copies, analysisJobs } = context.catalog;
  const links = listUnchangedLinks(context, analyzedCopy);
  const [copy] = links;
  if (!copy) return;
  // A member that was once verified is handled like any corrupted file, so that `verify` keeps reporting it.
  if (copy.verifiedMtime !== copy.mtime && findMismatchedCrc32(copy, digests)) {
    for (const link of links) skipDamagedMember(context, link);
    return;
  }
  const { sha256 } = digests;
  const content = contents.getById(copy.contentId);
  contents.insertDigests(digests);

  if (content.sha256 !== sha256) {
    // The size is compared because a peer may have reported this SHA-256 for a different content.
    const match = contents
      .listByQuickHashes(content)
      .find((other) => other.sha256 === sha256 && other.size === content.size);
    if (content.sha256 !== null) resolveHashMismatch(context, content, links, sha256, match);
    else if (match) moveCopies(context, links, content, match);
    else contents.setSha256(content.id, sha256);
  }
  const verification = { verifiedAt: Date.now(), verifiedMtime: copy.mtime };
  for (const link of links) {
    copies.updateCopy(link.id, verification);
    analysisJobs.updateJob(link, { priority: null, failureCount: 0, retryAt: 0 });
  }
  if (content.sha256 === sha256) return;
  for (const link of links) restoreCorruption(context, link.id);
  pinCorrections(context, copy.id, content);
}

/** The `sha256` of `links` is not that of `content`: either the file has changed, or it is a collision. */
function resolveHashMismatch(
  context: Context<'dirty' | 'journal' | 'views'>,
  content: Content,
  links: Copy[],
  sha256: string,
  match: Content | undefined,
): void {
  const { catalog } = context;
  const hashedCopies = catalog.copies.listByContent(content.id).filter((copy) => copy.verifiedMtime !== null);
  const items = catalog.items.listByContent(content.id);
  const isOriginalCopy =
    items.every(({ active }) => active) && links.some((link) => items[0] && isCreatedFor(items[0], link));

  if (hashedCopies.length === 0 || hashedCopies.some((copy) => links.some(({ id }) => id === copy.id))) {
    const replacement = {
      content: match ?? createCollidingContent(context, content, sha256),
      isNew: !match,
      isEdit: !match,
      fields: { sampleHash: null },
    };
    for (const link of links)
      replaceCopyContent(context, link, { ...replacement, isCorrupted: link.verifiedMtime === link.mtime });
  } else if (!match && isOriginalCopy) {
    // The id stays with the bytes that have been served under it.
    catalog.contents.setSha256(content.id, sha256);
    moveCopies(context, hashedCopies, content, createCollidingContent(context, content, content.sha256));
  } else moveCopies(context, links, content, match ?? createCollidingContent(context, content, sha256));
}

/** Splits the content if its copies have different sample hashes of the same version. */
export function recordSampleHash(
  context: Context<'dirty' | 'views'>,
  analyzedCopy: Copy,
  sampleHash: string,
): void {
  const { catalog } = context;
  const links = listUnchangedLinks(context, analyzedCopy);
  for (const link of links) {
    catalog.copies.updateCopy(link.id, { sampleHash });
    catalog.analysisJobs.updateJob(link, { needsSample: 0, failureCount: 0 });
  }
  if (!links[0] || !catalog.copies.hasDifferentSampleHash(links[0].contentId, sampleHash)) return;

  const content = catalog.contents.getById(links[0].contentId);
  const copies = catalog.copies.listByContent(content.id);
  const originalCopyId = catalog.items.findBestMatch(content.id, null)?.copyId ?? copies[0]?.id;
  const expected = copies.find((copy) => copy.id === originalCopyId)?.sampleHash;
  if (!expected) return;
  const versionPrefix = expected.slice(0, expected.indexOf(':') + 1);
  for (const [value, group] of Map.groupBy(copies, (copy) => copy.sampleHash)) {
    if (value === expected || !value?.startsWith(versionPrefix)) continue;
    const ownsSha256 = group.some((copy) => copy.verifiedAt !== null);
    if (ownsSha256) catalog.contents.setSha256(content.id, null);
    const colliding = createCollidingContent(context, content, ownsSha256 ? content.sha256 : null);
    moveCopies(context, group, content, colliding);
  }
}

export function recordProbeResult(
  context: Context,
  analyzedCopy: Copy,
  properties: Record<string, string>,
): void {
  const [copy] = listUnchangedLinks(context, analyzedCopy);
  if (copy)
    context.catalog.contents.updateContent(copy.contentId, { probeResult: JSON.stringify(properties) });
}

export function recordFailure(context: Context, analyzedCopy: Copy): void {
  for (const link of listUnchangedLinks(context, analyzedCopy)) {
    const delay = Math.min(MIN_RETRY_DELAY_MS * 2 ** link.failureCount, MAX_RETRY_DELAY_MS);
    context.catalog.analysisJobs.updateJob(link, {
      failureCount: link.failureCount + 1,
      retryAt: getMonotonicTime() + delay,
    });
  }
}

/** An item has the mtime of its original copy. A copy that took the item over later may have other bytes. */
const isCreatedFor = (item: Item, copy: Copy) => item.copyId === copy.id && item.mtime === copy.mtime;

/** Creates a content with the same quick hashes as the given one. */
function createCollidingContent(
  { catalog }: Context,
  { id: _id, ...content }: Content,
  sha256: string | null,
): Content {
  const probeResult = content.probeResult === '{}' ? '{}' : null;
  return catalog.contents.insertContent({ ...content, ownsMidhashId: 0, sha256, probeResult });
}

/** Reassigns `copies` to their real content, along with the items that have always served their bytes. */
function moveCopies(context: Context<'dirty' | 'views'>, copies: Copy[], from: Content, to: Content): void {
  const { catalog, dirty, views } = context;
  if (copies[0] && !catalog.copies.hasPresentCopy(to.id)) logCollision(copies[0]);
  for (const copy of copies) {
    for (const item of catalog.items.listServedByCopy(copy)) {
      if (!isCreatedFor(item, copy)) continue;
      if (catalog.items.findBestMatch(to.id, item.itemKey)?.itemKey === item.itemKey) continue;
      catalog.items.updateItem(item.id, { contentId: to.id });
      views.invalidateItem(item.id);
    }
    catalog.copies.updateCopy(copy.id, { contentId: to.id });
    dirty.markMedia(copy);
  }
  dirty.markContent(from.id);
  dirty.markContent(to.id);
  reclassifyCorrected(context, from);
}
