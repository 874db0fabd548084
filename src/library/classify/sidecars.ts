import type { Catalog } from '../../catalog/catalog.js';
import { isHidden } from '../../catalog/content-records.js';
import { getUnpackedPath } from '../../model/archive.js';
import { CONFIDENCE, type CopyClassification, parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { buildSidecarKey, type Item } from '../../model/item.js';
import { getExtension, listOwnerCandidates } from '../../parser/index.js';
import { decodePath } from '../../util/byte-path.js';
import { hasWorkDirectory } from '../../views/candidate-paths.js';
import type { Context } from '../context.js';
import { findItemOfCopy } from '../items/copy-item.js';
import { isCueSheetUsable, listCueSheetOwners } from './cue-sheets.js';
import { buildUnclassified, type ClassificationOutcome, EXCLUDED, saveOutcome } from './outcome.js';
import type { OwnerFinder, OwnerSearch } from './owner-finder.js';

/** Classifies the files of the sidecar types by finding the item that each belongs to. */
export function classifySidecarCopies(
  context: Context<'dirty' | 'scans' | 'sources'>,
  finder: OwnerFinder,
  copies: Copy[],
): void {
  for (const copy of copies) saveOutcome(context, copy, classifySidecar(context, finder, copy));
}

function classifySidecar(
  context: Context<'scans' | 'sources'>,
  finder: OwnerFinder,
  copy: Copy,
): ClassificationOutcome {
  const { catalog } = context;
  if (copy.incomplete) return buildUnclassified(context, copy, false);
  const isCueSheet = copy.type === 'cue';
  const candidates = isCueSheet
    ? listCueSheetOwners(catalog, copy)
    : listOwnerCandidates(decodePath(getUnpackedPath(copy)));
  const { searched, match, blockedByDirectoryId } = finder.findOwner(copy, candidates);
  if (blockedByDirectoryId) return { blockedByDirectoryId };
  catalog.classifications.setOwnerCandidates(copy.id, searched);

  const isUsable = !isCueSheet || (match?.media.type !== 'video' && isCueSheetUsable(catalog, copy));
  const mayHaveOwner = match !== undefined || !context.scans.rounds.findByCopy(copy)?.isAssigningNames;
  const classification = isUsable && mayHaveOwner ? attachToOwner(catalog, copy, match) : undefined;
  // A subtitle with no owner is still useful, and so is the sheet of unsorted audio. An image or NFO file is not.
  const isUseful = isCueSheet
    ? match?.media.confidence === CONFIDENCE.unclassified
    : copy.type === 'subtitle' && match?.media.confidence !== CONFIDENCE.excluded;
  const isListed = !classification && isUseful && !(match && isHidden(catalog, match.media));
  return classification ?? (isListed ? buildUnclassified(context, copy, false) : EXCLUDED);
}

/** With no `match`, the copy stays with its previous owner, which may have moved away or gained neighbors. */
export function attachToOwner(
  catalog: Catalog,
  copy: Copy,
  match: OwnerSearch['match'],
): CopyClassification | undefined {
  const owner: Item | undefined = match
    ? findItemOfCopy(catalog, match.media)
    : catalog.items.findById(copy.ownerItemId);
  if (!owner?.active) return undefined;
  // A newer release may read the same name differently, which must move nothing until `relayout` clears the key.
  const keepsRole = !match || (owner.id === copy.ownerItemId && copy.itemKey !== null);
  const role = keepsRole ? parseDetails(copy).role : match.role;
  if (!role) return undefined;
  const isNamedAfterOwner = role.type !== 'subtitle' && !hasWorkDirectory(catalog, owner);
  const itemKey = buildSidecarKey(owner, role, getExtension(copy.name), isNamedAfterOwner);
  if (itemKey === null) return undefined;
  // The artwork of a work or season stays listed while any of its files does.
  const needsOtherOwner = !itemKey.endsWith(`#${owner.id}`) && isHidden(catalog, owner);
  const sharesSidecar = (item: Item) =>
    buildSidecarKey(item, role, getExtension(copy.name), isNamedAfterOwner) === itemKey &&
    !isHidden(catalog, item);
  const { id: ownerItemId } =
    (needsOtherOwner && catalog.rules.listWorkItems(owner.workId).find(sharesSidecar)) || owner;
  const details = JSON.stringify({ role });
  return { ...EXCLUDED, itemKey, confidence: CONFIDENCE.confident, ownerItemId, details };
}
