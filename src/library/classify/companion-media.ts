// External audio and themes have the types of media, and are sidecars only if they have an owner.
import type { OwnerLookupKey } from '../../catalog/classifications.js';
import { getUnpackedPath } from '../../model/archive.js';
import { CONFIDENCE } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { listOwnerCandidates } from '../../parser/index.js';
import {
  hasSoundtrackFormat,
  isThemeMusic,
  isThemeVideo,
  startsWithTrackNumber,
} from '../../parser/sidecars/companion-media.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import type { Context } from '../context.js';
import { listContentCorrections } from '../corrections/lookup.js';
import { classifyMediaCopies } from './media.js';
import { buildUnclassified, type ClassificationOutcome, EXCLUDED, saveOutcome } from './outcome.js';
import type { OwnerFinder, OwnerSearch } from './owner-finder.js';
import { attachToOwner } from './sidecars.js';

function hasAlbumTag({ catalog }: Context, copy: Copy): boolean {
  const { embeddedMetadata } = catalog.contents.getById(copy.contentId);
  return embeddedMetadata !== null && 'album' in JSON.parse(embeddedMetadata);
}

/** Returns true if `copy` must be classified after the videos. Ordinary music is ruled out without a search. */
export function mayBeCompanion(context: Context, copy: Copy): boolean {
  // A file that is listed as media stays so until `relayout`.
  if (copy.type === 'disc' || copy.incomplete || copy.workId !== null) return false;
  const { path, name } = copy;
  const isPossible =
    copy.type === 'video'
      ? isThemeVideo(path)
      : isThemeMusic(path) ||
        hasSoundtrackFormat(name) ||
        !(startsWithTrackNumber(getBaseName(name)) || hasAlbumTag(context, copy));
  const { catalog } = context;
  return isPossible && listContentCorrections(catalog, catalog.contents.getById(copy.contentId)).length === 0;
}

/** Attaches each of `copies` to its video, or else classifies it as media. */
export function classifyCompanionMedia(
  context: Context<'dirty' | 'scans' | 'sources'>,
  finder: OwnerFinder,
  copies: Copy[],
): void {
  const { catalog, scans } = context;
  const ownerless = new Map<Copy, OwnerLookupKey[]>();
  for (const copy of copies) {
    if (!mayBeCompanion(context, copy)) {
      ownerless.set(copy, []);
      continue;
    }
    // The videos beside it may not be recorded yet.
    if (scans.blockedCopyCounts.has(copy.directoryId) && context.dirty.reclassifiedContentIds.size === 0) {
      saveOutcome(context, copy, { blockedByDirectoryId: copy.directoryId });
      continue;
    }
    const search = finder.findOwner(copy, listOwnerCandidates(decodePath(getUnpackedPath(copy))));
    const outcome = resolveSearch(context, copy, search);
    if (!outcome) ownerless.set(copy, search.searched);
    else {
      catalog.classifications.setOwnerCandidates(copy.id, search.searched);
      saveOutcome(context, copy, outcome);
    }
  }
  classifyMediaCopies(context, [...ownerless.keys()]);
  // An unsorted file still follows a video that arrives later.
  for (const [{ id }, searched] of ownerless)
    catalog.classifications.setOwnerCandidates(
      id,
      catalog.copies.findById(id)?.workId === null ? searched : [],
    );
}

/** Returns undefined if `copy` is media in its own right. */
function resolveSearch(
  context: Context<'sources'>,
  copy: Copy,
  { match, blockedByDirectoryId }: OwnerSearch,
): ClassificationOutcome | undefined {
  if (blockedByDirectoryId) return { blockedByDirectoryId };
  const classification = attachToOwner(context.catalog, copy, match);
  if (classification) return classification;
  if (match?.media.confidence === CONFIDENCE.excluded) return EXCLUDED;
  return match || isOrphan(context, copy) ? buildUnclassified(context, copy, false) : undefined;
}

/** Returns true for a companion whose video is absent, which would otherwise form an album of its own. */
function isOrphan(context: Context<'sources'>, copy: Copy): boolean {
  if (copy.type !== 'audio' || context.sources.getSource(copy.sourceId).options.hint === 'music')
    return false;
  const { catalog } = context;
  if (isThemeMusic(copy.path))
    return !catalog.relations
      .listSiblings(copy.directoryId, 2)
      .some(({ id, type }) => id !== copy.id && type === 'audio');
  return (
    hasSoundtrackFormat(copy.name) &&
    !startsWithTrackNumber(getBaseName(copy.name)) &&
    !hasAlbumTag(context, copy) &&
    !catalog.cueSheets.findImageSheet(copy)
  );
}
