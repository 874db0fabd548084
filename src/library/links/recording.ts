import { resolve } from 'node:path/posix';
import type { Copy } from '../../model/copy.js';
import type { FoundLinks } from '../../model/scan-events.js';
import { getStemKey } from '../../parser/file-type.js';
import { type BytePath, decodePath, getBaseName, getRelativePath, joinPath } from '../../util/byte-path.js';
import type { Context } from '../context.js';
import { getRealRoot, resolveTarget, toRealPath } from './resolution.js';

type LinkContext = Context<'dirty' | 'scans' | 'sources'>;

/** Stores the symbolic links of a directory. Like a late NFO file, a link never moves an established file. */
export function recordSymbolicLinks(
  context: LinkContext,
  directoryId: number,
  { targets, nameFilter }: FoundLinks,
): void {
  const { catalog, dirty } = context;
  const storedTargets = new Map(
    catalog.symbolicLinks.listInDirectory(directoryId).map((link) => [link.path, link.target]),
  );
  if (targets.size + storedTargets.size === 0) return;
  const { sourceId, path: relativePath } = catalog.directories.getById(directoryId);
  const directoryPath = joinPath(getRealRoot(context.sources.getSource(sourceId)), relativePath);
  const sources = catalog.sources.listActive();

  for (const [name, text] of targets) {
    const path = joinPath(directoryPath, name);
    const target = toRealPath(sources, resolve(directoryPath, text) as BytePath);
    // A link to its own ancestor would give every file there infinitely many names.
    if (getRelativePath(target, path) !== undefined) continue;
    const isUnchanged = storedTargets.get(path) === target;
    storedTargets.delete(path);
    if (isUnchanged) continue;
    const stem = getStemKey(decodePath(name));
    catalog.symbolicLinks.saveLink({ directoryId, path, stem, target });
    dirty.markMedia({ directoryId, stem, type: 'video' });
    const resolved = resolveTarget(catalog, sources, target);
    if (!resolved) continue;
    for (const copy of 'contentId' in resolved ? [resolved] : catalog.copies.listInSubtree(resolved.id))
      enqueueLinkedCopy(context, sourceId, copy);
  }
  for (const path of storedTargets.keys())
    if (nameFilter?.has(getBaseName(path)) ?? true) catalog.symbolicLinks.deleteLink(path);
}

function enqueueLinkedCopy({ catalog, scans }: LinkContext, linkSourceId: number, copy: Copy): void {
  if (copy.workId === null) catalog.classificationQueue.enqueueCopy(copy.id, copy.blockedByDirectoryId);
  else scans.rounds.findBySource(linkSourceId)?.linkedCopyIds.add(copy.id);
}
