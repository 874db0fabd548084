import type { Catalog } from '../../catalog/catalog.js';
import type { Copy } from '../../model/copy.js';
import type { CueSheet } from '../../model/cue-sheet.js';
import { DEFAULT_VIEW_ID } from '../../model/entry.js';
import { getStem, getStemKey } from '../../parser/file-type.js';
import type { OwnerCandidate } from '../../parser/index.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';

/** Returns the names in the FILE lines of a local sheet. They are unknown for a peer's. */
function listFileNames({ contents }: Catalog, copy: Copy): string[] | undefined {
  const { embeddedMetadata } = contents.getById(copy.contentId);
  return embeddedMetadata ? (JSON.parse(embeddedMetadata) as CueSheet).fileNames : undefined;
}

export function listCueSheetOwners(catalog: Catalog, copy: Copy): OwnerCandidate[] {
  const role = { type: 'cue', scope: 'file' } as const;
  const [firstName, ...otherNames] = listFileNames(catalog, copy) ?? [];
  const createCandidate = (name: string) => ({ levelsUp: 0, stem: getStemKey(name), role });
  const name = decodePath(getBaseName(copy.name));
  if (firstName && otherNames.length > 0)
    return [{ ...createCandidate(firstName), role: { ...role, name: getStem(name) } }];
  // The sheet of `a.flac` is `a.cue` or `a.flac.cue`.
  const byOwnName = [name, getStem(name)].map(createCandidate);
  return firstName ? [createCandidate(firstName), ...byOwnName, { levelsUp: 0, role }] : byOwnName;
}

/**
 * Returns false for a sheet of separate tracks, if the library has renamed any of them. The sheet of an image
 * always works: it gets the stem of the image, which players try if FILE does not exist.
 */
export function isCueSheetUsable(catalog: Catalog, copy: Copy): boolean {
  const fileNames = listFileNames(catalog, copy) ?? [];
  if (fileNames.length <= 1) return true;
  return fileNames.every((fileName) => {
    const track = catalog.relations.findMediaByStem(copy.directoryId, getStemKey(fileName), '', true);
    const item = track && catalog.items.findBestMatch(track.contentId, track.itemKey);
    const entry = item && catalog.entries.findByItem(item.id, DEFAULT_VIEW_ID);
    return entry !== undefined && getStem(entry.name) === getStem(fileName).normalize('NFC');
  });
}
