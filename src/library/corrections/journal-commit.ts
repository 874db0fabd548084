import { crc32 } from 'node:zlib';
import type { Catalog } from '../../catalog/catalog.js';
import { UserError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import type { Context } from '../context.js';
import { encodeLines } from './journal.js';

/** Returns true if `bytes` are the journal as it was when the catalog last agreed with it. */
export function matchesChecksum({ state }: Catalog, bytes: Buffer): boolean {
  const checksum = state.getValue('journalChecksum');
  return checksum?.size === bytes.length && checksum.crc32 === crc32(bytes);
}

export function saveChecksum({ catalog }: Context, bytes: Buffer): void {
  catalog.state.setValue('journalChecksum', { size: bytes.length, crc32: crc32(bytes) });
}

/**
 * Appends the pending lines to the journal, and commits the catalog. If either fails, neither has changed.
 * `isRequired`: whether a journal error prevents the commit. If not, the next repair appends the lines.
 */
export function commitWithJournal(context: Context<'journal'>, isRequired: boolean): void {
  const { catalog, journal } = context;
  const lines = journal.pendingLines.splice(0);
  let undoAppend: (() => void) | undefined;
  try {
    if (lines.length > 0 && !journal.isReadOnly) {
      const bytes = encodeLines(lines);
      const existing = journal.readBytes();
      // A journal that something else has changed keeps a mismatching checksum, so that it is repaired.
      if (matchesChecksum(catalog, existing)) saveChecksum(context, Buffer.concat([existing, bytes]));
      undoAppend = journal.appendBytes(bytes);
    }
  } catch (error) {
    if (isRequired || !(error instanceof UserError)) throw error;
    logMessage(error.message);
    catalog.state.setValue('journalChecksum', null);
  }
  try {
    catalog.commitTransaction();
  } catch (error) {
    undoAppend?.();
    throw error;
  }
}
