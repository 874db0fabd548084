import type { Catalog } from '../../catalog/catalog.js';
import { selectContentRecords } from '../../catalog/content-records.js';
import type { ContentReference } from '../../contracts/corrections.js';
import { type AttachmentKey, type AttachmentName, getNameScope } from '../../model/attachment.js';
import { parseDetails } from '../../model/classification.js';
import { getDisplayPath } from '../../model/copy.js';
import { getSeasonNumber } from '../../model/item.js';
import type { EntryName } from '../../model/mount-write.js';
import { ALL_SEASONS } from '../../model/sidecar-role.js';
import type { AttachedFile } from '../../model/written-file.js';
import { getExtension, getStem } from '../../parser/file-type.js';
import { listOwnerCandidates } from '../../parser/index.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { findAttachedPath } from '../../views/attachment-placement.js';
import type { Context } from '../context.js';
import { createContentReference } from '../corrections/targets.js';
import { getViewPath, isMediaEntry, iterateMedia, listAncestors } from './entries.js';

/** The later candidates of a name parse other names, and repeat the roles of the first ones. */
const MAX_ROLE_CANDIDATES = 4;

const createKey = (ownerItemId: number, name: AttachmentName): AttachmentKey => ({
  origin: 'user',
  ownerItemId,
  name,
});

/** Returns the attachment that would be listed as `target`, or undefined if no media file can own that name. */
export function findAttachmentKey(catalog: Catalog, target: EntryName): AttachmentKey | undefined {
  const { view } = listAncestors(catalog, target.parentInode);
  const path = getViewPath(catalog, target).join('/');
  const hasPath = ({ ownerItemId, name }: AttachmentKey) =>
    findAttachedPath(catalog, view.id, ownerItemId, name)?.join('/') === path;
  const key = iteratePathKeys(catalog, target).find(hasPath);
  // A role is preferred, because each view then names the file in the way that its media server expects.
  return key && (iterateRoleKeys(catalog, key, path).find(hasPath) ?? key);
}

/** For each directory upwards: the media files whose stem starts the name, then the season and the work. */
function* iteratePathKeys(catalog: Catalog, target: EntryName): Generator<AttachmentKey> {
  let path = target.name;
  for (const directory of listAncestors(catalog, target.parentInode).ancestors) {
    // An incomplete file has no hash that a record could refer to.
    const hasHash = ({ contentId }: { contentId: number }) =>
      catalog.contents.getById(contentId).midhash !== null;
    yield* catalog.entries
      .listChildren(directory.inode)
      .filter(isMediaEntry)
      .map((entry) => ({ entry, stem: getStem(entry.name) }))
      .filter(
        ({ entry, stem }) =>
          path.startsWith(stem) && /^[._ -]/.test(path.slice(stem.length)) && hasHash(entry),
      )
      .sort((left, right) => right.stem.length - left.stem.length)
      .map(({ entry, stem }) => createKey(entry.itemId, { scope: 'file', path: path.slice(stem.length) }));
    const media = iterateMedia(catalog, directory.inode).next().value;
    if (media?.workId)
      for (const scope of ['season', 'work'] as const) yield createKey(media.itemId, { scope, path });
    if (media) return;
    path = `${directory.name}/${path}`;
  }
}

function* iterateRoleKeys(catalog: Catalog, key: AttachmentKey, path: string): Generator<AttachmentKey> {
  const owner = catalog.items.findById(key.ownerItemId);
  if (!owner?.workId) return;
  for (const { role } of listOwnerCandidates(path).take(MAX_ROLE_CANDIDATES)) {
    if ((role.scope === 'file') !== (getNameScope(key.name) === 'file')) continue;
    const season = 'season' in role && role.season !== ALL_SEASONS ? role.season : undefined;
    const item =
      season === undefined
        ? owner
        : catalog.rules.listWorkItems(owner.workId).find((member) => {
            const { properties } = parseDetails(member);
            return (
              properties &&
              getSeasonNumber(properties) === season &&
              catalog.entries.findByItem(member.id)?.visible
            );
          });
    if (item) yield createKey(item.id, { role, extension: getExtension(path) });
  }
}

/** Returns undefined if the item's file is no longer in a source. */
export function findOwnerReference(context: Context, itemId: number): ContentReference | undefined {
  const item = context.catalog.items.findById(itemId);
  const copy = item && context.catalog.copies.findById(item.copyId);
  return copy && copy.contentId === item.contentId
    ? omitUndefined(createContentReference(context, copy))
    : undefined;
}

/** Returns the key of a record, or undefined if its owner is not in the library. */
export function resolveOwner(catalog: Catalog, { owner, name, at }: AttachedFile): AttachmentKey | undefined {
  const items = catalog.contents
    .listByQuickHashes(owner)
    .filter((content) => selectContentRecords(catalog, [{ ...owner, at }], content).length > 0)
    .flatMap((content) => catalog.items.listByContent(content.id))
    .filter((item) => item.active && item.ownerItemId === null)
    .filter((item) => item.workId !== null || getNameScope(name) === 'file');
  const item =
    items.find(({ copyId }) => {
      const copy = catalog.copies.findById(copyId);
      return copy && getDisplayPath(copy) === owner.copy;
    }) ?? items[0];
  return item && createKey(item.id, name);
}
