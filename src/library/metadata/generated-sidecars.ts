import type { Catalog } from '../../catalog/catalog.js';
import type { Attachment } from '../../model/attachment.js';

/** Returns the generated NFO files and artwork of a work and of its files. */
export function listGeneratedAttachments({ attachments, rules }: Catalog, workId: number): Attachment[] {
  const ofFiles = rules
    .listWorkItems(workId)
    .flatMap(({ id }) => attachments.listByOwner(id))
    .filter((attachment) => attachment.workId === null);
  return [...attachments.listByWork(workId), ...ofFiles].filter(({ origin }) => origin === 'generated');
}
