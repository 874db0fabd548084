import type { Properties } from '../../contracts/properties.js';
import { parseDetails } from '../../model/classification.js';
import { type Entry, type FileEntry, isFileEntry } from '../../model/entry.js';
import { getWorkTitle, MEDIA_KINDS } from '../../model/media-kinds.js';
import { createRejection, type EntryName } from '../../model/mount-write.js';
import { applyWorkProperties } from '../../model/work.js';
import { getExtension } from '../../parser/file-type.js';
import { getTitleKey } from '../../parser/keys.js';
import { UsageError, UserError } from '../../util/errors.js';
import { setCorrections } from '../corrections/editing.js';
import { processPendingCopies } from '../pipeline.js';
import { getPath, getViewPath } from './entries.js';
import type { WriteContext } from './records.js';
import { parseRename } from './rename-fields.js';

/**
 * Corrects `media`, which are `source` or the files below it, to what the path of `target` says. Returns the entry
 * that now corresponds to `source`, which is at the layout's path and so not always at `target`.
 */
export function moveMedia(
  context: WriteContext,
  source: Entry,
  media: FileEntry[],
  target: EntryName,
): Entry | undefined {
  const { catalog } = context;
  const [oldPath, newPath] = [getViewPath(catalog, source), getViewPath(catalog, target)];
  const createError = (reason: string) =>
    createRejection('EINVAL', `cannot rename ${oldPath.join('/')} to ${newPath.join('/')}: ${reason}`);
  const isDirectory = !isFileEntry(source);
  if (!isDirectory && getExtension(source.name) !== getExtension(target.name))
    throw createError('the extension of a media file cannot change');
  if (newPath.slice(0, -1).some((name) => name.startsWith('.')))
    throw createError('that directory is hidden');

  const files = media.map((entry) => {
    const { properties } = parseDetails(entry);
    const current = properties && applyWorkProperties(catalog.works.findById(entry.workId), properties);
    const innerPath = getViewPath(catalog, entry).slice(oldPath.length);
    return { entry, current, innerPath, fields: parseRename({ current, oldPath, newPath, innerPath }) };
  });
  if (isDirectory && isCategory(oldPath, files)) throw createError('it is not the directory of one title');
  if (files.some(({ fields }) => Object.keys(fields).length === 0))
    throw createError('the new path gives no new title, year or number');

  try {
    for (const [fields, group] of Map.groupBy(files, (file) => JSON.stringify(file.fields))) {
      const copyIds = group.map(({ entry }) => entry.copyId);
      setCorrections(context, copyIds, JSON.parse(fields), { hasDirectoryTarget: isDirectory });
    }
  } catch (error) {
    throw error instanceof UsageError || error instanceof UserError ? createError(error.message) : error;
  }
  processPendingCopies(context, true);

  const [{ entry, innerPath }] = files as [(typeof files)[number]];
  let moved = catalog.entries.findByInode(entry.inode);
  if (moved?.visible && getPath(catalog, moved).join('/') === getPath(catalog, entry).join('/'))
    throw createError('the layout gives the file the path that it already has');
  for (const _ of innerPath) moved = moved && catalog.entries.findByInode(moved.parentInode);
  return moved?.visible ? moved : undefined;
}

/** Returns true for a directory such as `Movies`, whose name is not the title of its files. */
function isCategory(path: string[], files: { entry: FileEntry; current?: Properties }[]): boolean {
  const [{ current } = {}] = files;
  if (!current) return path.length < 3;
  const hasTitle = getTitleKey(path.at(-1) ?? '').startsWith(getTitleKey(getWorkTitle(current) ?? ''));
  const hasSeveralWorks = new Set(files.map(({ entry }) => entry.workId)).size > 1;
  return (
    (path.length === 1 && !hasTitle) || (hasSeveralWorks && MEDIA_KINDS[current.kind].structure !== 'album')
  );
}
