import type { Catalog } from '../../catalog/catalog.js';
import type { JournalLine } from '../../contracts/corrections.js';
import { UserError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import type { Batch } from '../batch.js';
import type { Context } from '../context.js';
import { type CorrectionJournal, encodeLines } from './journal.js';
import { matchesChecksum, saveChecksum } from './journal-commit.js';
import { applyLinesAndReclassify } from './saving.js';
import { isInEffect, isSameVersion, isSuperseded, selectLatestLines } from './versions.js';

/** How the journal and the catalog differ. */
export interface JournalComparison {
  bytes: Buffer;
  /** The valid lines of the journal. */
  lines: JournalLine[];
  /** One message for each invalid line. */
  errors: string[];
  missingFromCatalog: JournalLine[];
  missingFromJournal: JournalLine[];
  /** An appended UTF-8 line would be unreadable, as in a UTF-16 file. */
  needsEncoding: boolean;
}

type JournalParser = (bytes: Buffer) => Pick<JournalComparison, 'lines' | 'errors' | 'needsEncoding'>;

const NEWLINE = 0x0a;

/** The parser is slow to load, so an empty journal does without it. */
async function loadJournalParser(bytes: Buffer): Promise<JournalParser> {
  if (bytes.length === 0) return () => ({ lines: [], errors: [], needsEncoding: false });
  const { parseJournalLines } = await import('../../contracts/corrections-schema.js');
  const { decodeBuffer } = await import('encoding-sniffer');
  return (content) => {
    const text = decodeBuffer(content, { defaultEncoding: 'utf-8' });
    return { ...parseJournalLines(text), needsEncoding: text !== content.toString() };
  };
}

/** Returns undefined if the journal is unchanged since the catalog last agreed with it. It writes nothing. */
export async function compareJournal(
  catalog: Catalog,
  journal: CorrectionJournal,
): Promise<JournalComparison | undefined> {
  const bytes = journal.readBytes();
  if (matchesChecksum(catalog, bytes)) return undefined;
  const parseJournal = await loadJournalParser(bytes);
  // A transaction may have appended to it while the parser was loading.
  if (!bytes.equals(journal.readBytes())) return compareJournal(catalog, journal);
  const parsed = parseJournal(bytes);
  const appendOffset = findAppendOffset(catalog, bytes);
  // A process was killed while it appended its last transaction, so no line of that may take effect.
  if (
    appendOffset !== undefined &&
    isTruncatedAppend(bytes.subarray(appendOffset)) &&
    parsed.errors.length > 0
  )
    parsed.lines = parseJournal(bytes.subarray(0, Math.max(appendOffset, bytes.lastIndexOf('\n\n')))).lines;

  const storedById = new Map(catalog.corrections.listLines().map((line) => [line.id, line]));
  const missingFromCatalog = selectLatestLines(parsed.lines).filter((line) => {
    const stored = storedById.get(line.id);
    if (!stored) return true;
    const isEqual = isSameVersion(stored, line);
    // With equal times, a line that was changed in place is damaged, and one that was appended is an edit.
    const isNewer =
      !isEqual && (appendOffset === undefined ? isSuperseded(stored, line) : !isSuperseded(line, stored));
    if (isEqual || isNewer) storedById.delete(line.id);
    return isNewer;
  });
  return { ...parsed, bytes, missingFromCatalog, missingFromJournal: [...storedById.values()] };
}

/** If `bytes` start with the journal that the catalog last agreed with, returns the size of that. */
function findAppendOffset(catalog: Catalog, bytes: Buffer): number | undefined {
  const size = catalog.state.getValue('journalChecksum')?.size;
  return matchesChecksum(catalog, bytes.subarray(0, size)) ? size : undefined;
}

const isTruncatedAppend = (bytes: Buffer) => bytes[0] === NEWLINE && bytes.at(-1) !== NEWLINE;

const formatLineCount = ({ length }: unknown[]) => `${length} ${length === 1 ? 'line' : 'lines'}`;

/** Returns one phrase for each defect of the journal, whose name is the subject. */
export function describeJournalDefects({ errors, missingFromJournal }: JournalComparison): string[] {
  return [
    errors.length > 0 && `is damaged in ${formatLineCount(errors)} (${errors[0]})`,
    missingFromJournal.length > 0 && `lacks ${formatLineCount(missingFromJournal)} of the catalog`,
  ].filter((phrase) => phrase !== false);
}

/** Gives the catalog and the journal what only the other has. Logs and returns messages that report it. */
export async function repairJournal(context: Context<'dirty' | 'journal'>, batch: Batch): Promise<string[]> {
  const { catalog, journal } = context;
  let messages: string[] = [];
  try {
    const comparison = await compareJournal(catalog, journal);
    if (comparison) messages = batch.runInTransaction(() => applyRepair(context, comparison));
  } catch (error) {
    // A new catalog must not classify files without the corrections that only the journal has.
    if (!(error instanceof UserError) || catalog.sources.listWithPeers().length === 0) throw error;
    messages = [error.message];
  }
  for (const message of messages) logMessage(message);
  return messages;
}

function applyRepair(context: Context<'dirty' | 'journal'>, comparison: JournalComparison): string[] {
  const { catalog, journal } = context;
  const { missingFromCatalog } = comparison;
  const restored = missingFromCatalog.filter((line) => !('removed' in line) || isInEffect(catalog, line.id));
  applyLinesAndReclassify(context, missingFromCatalog);
  const messages: string[] = [];
  if (restored.length > 0)
    messages.push(`restored ${formatLineCount(restored)} of ${journal.file} to the catalog`);
  if (journal.isReadOnly) return messages;

  const defects = describeJournalDefects(comparison).join(' and ');
  try {
    const damagedCopy = comparison.errors.length > 0 && journal.saveDamagedCopy(comparison.bytes);
    let { bytes } = comparison;
    if (defects || comparison.needsEncoding) {
      bytes = encodeLines([...comparison.lines, ...comparison.missingFromJournal]);
      journal.replaceBytes(bytes);
    }
    saveChecksum(context, bytes);
    const copyNote = damagedCopy ? `, and saved the damaged file as ${damagedCopy}` : '';
    if (defects) messages.push(`${journal.file} ${defects}; rewrote it from the catalog${copyNote}`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    messages.push(`the correction journal needs repair: ${error.message}`);
  }
  return messages;
}
