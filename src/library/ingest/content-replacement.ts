import { CONFIDENCE } from '../../model/classification.js';
import type { Content } from '../../model/content.js';
import { type Copy, type CopyRow, HASH_PRIORITY } from '../../model/copy.js';
import type { Context } from '../context.js';
import { listContentCorrections } from '../corrections/lookup.js';
import { inheritCorrections } from '../corrections/saving.js';
import { replaceItems } from '../items/lifecycle.js';

interface ContentReplacement {
  content: Content;
  /** `content` was just created. */
  isNew: boolean;
  /** There is evidence that `content` is an edit of the old content. A reused path or inode is none. */
  isEdit: boolean;
  /** The bytes changed although the size and mtime did not. */
  isCorrupted: boolean;
  /** Other changes to the copy. */
  fields: Partial<CopyRow>;
}

/** Records that `copy` has different bytes. They get new inodes, so that a reader never sees a mix of both. */
export function replaceCopyContent(
  context: Context<'dirty' | 'journal' | 'views'>,
  copy: Copy,
  { content, isNew, isEdit, isCorrupted, fields }: ContentReplacement,
): void {
  const { catalog, dirty } = context;
  const oldContent = catalog.contents.getById(copy.contentId);
  const isListedElsewhere = catalog.copies.hasPresentCopy(content.id);
  const goodContentId = copy.lastGoodContentId ?? (isCorrupted ? oldContent.id : null);
  const isStillCorrupted = goodContentId !== content.id && (fields.mtime ?? copy.mtime) === copy.mtime;
  const changes = {
    lastGoodContentId: isStillCorrupted ? goodContentId : null,
    ...fields,
    contentId: content.id,
  };
  const updatedCopy = { ...copy, ...changes };
  catalog.copies.updateCopy(copy.id, changes);
  const priority = content.midhash === null || fields.verifiedAt ? null : HASH_PRIORITY.ordinary;
  catalog.analysisJobs.updateJob(updatedCopy, { priority });
  // An edited file keeps its classification, whatever its tags say now.
  if (!isEdit || !isNew || copy.confidence <= CONFIDENCE.unclassified)
    catalog.classificationQueue.enqueueCopy(copy.id);
  for (const id of [oldContent.id, content.id, copy.lastGoodContentId])
    if (id !== null) dirty.markContent(id);
  // A known content qualifies too, because a scan may have seen the temporary file of the edit.
  if (isEdit && (isNew || (!isListedElsewhere && listContentCorrections(catalog, content).length === 0)))
    inheritCorrections(context, oldContent, content, copy);
  if (content.midhash === null || catalog.copies.hasPresentCopy(oldContent.id)) return;

  // No copy of the old content is left, so the new one takes its id if the midhash is equal. An edit takes its paths.
  if (oldContent.ownsMidhashId && oldContent.midhash === content.midhash) {
    catalog.contents.updateContent(oldContent.id, { ownsMidhashId: 0 });
    catalog.contents.updateContent(content.id, { ownsMidhashId: 1 });
  }
  if (isEdit && catalog.items.listByContent(content.id).length === 0)
    replaceItems(context, oldContent.id, updatedCopy);
}
