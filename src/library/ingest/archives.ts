import { type Archive, getArchiveName } from '../../model/archive.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import type { FoundFile } from '../../model/scan-events.js';
import type { BytePath } from '../../util/byte-path.js';
import { logMessage } from '../../util/log.js';
import type { Context } from '../context.js';
import { deleteCopy, recordMissingCopy } from './deletion.js';
import { recordFile } from './discovery.js';

/** Records a RAR set that is new or has changed. Its former members that are not in `members` become missing. */
export function recordArchive(
  context: Context<'dirty' | 'journal' | 'scans' | 'views'>,
  directoryId: number,
  archive: Archive,
  members: FoundFile[],
): void {
  const { archives } = context.catalog;
  const memberNames = new Set(members.map(({ name }) => name));
  for (const { id, name } of archives.listMembers(directoryId, archive.name))
    if (!memberNames.has(name)) recordMissingCopy(context, id);
  for (const member of members) recordFile(context, directoryId, member);
  archives.saveArchive(directoryId, archive);
}

export function recordMissingArchive(context: Context<'dirty'>, directoryId: number, name: BytePath): void {
  const { archives } = context.catalog;
  for (const { id } of archives.listMembers(directoryId, name)) recordMissingCopy(context, id);
  archives.deleteArchive(directoryId, name);
}

/** Removes a member that does not match its CRC-32 from the library, until one of its volumes changes. */
export function skipDamagedMember(context: Context<'dirty'>, copy: Copy): void {
  const { archives } = context.catalog;
  const archive = archives
    .listInDirectory(copy.directoryId)
    .find(({ name }) => name === getArchiveName(copy.name));
  const explanation =
    'is damaged: it does not match the CRC in its RAR set; repair the set, or download it again';
  logMessage(`${getDisplayPath(copy)} ${explanation}`);
  deleteCopy(context, copy);
  if (!archive) return;
  archive.skipped.push({ name: copy.name, reason: 'archive', explanation });
  archives.saveArchive(copy.directoryId, { ...archive, memberCount: archive.memberCount - 1 });
}
