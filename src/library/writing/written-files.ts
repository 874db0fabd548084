import { existsSync } from 'node:fs';
import { omitLocation } from '../../catalog/written-files.js';
import type { PathChange } from '../../contracts/command-output.js';
import type { BlobRef } from '../../model/blob.js';
import { DELETION_TIMEOUT_MS, type WriteRequest, type WriteResult } from '../../model/mount-write.js';
import type { WrittenFile, WrittenFileLine } from '../../model/written-file.js';
import { UserError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import { parseJson } from '../../util/parse-json.js';
import type { Batch } from '../batch.js';
import { type CorrectionJournal, encodeLines } from '../corrections/journal.js';
import { MountOperation } from './operation.js';
import { RecordEditor, type WriteContext } from './records.js';
import { type RestoreTargets, restoreOriginals } from './restoring.js';
import type { SidecarDeletion } from './sidecars.js';

/** The commands on what users wrote through the mount. Each appends to the journal before the catalog commits. */
export class WrittenFiles {
  /** The blobs that may have lost their last reference. The caller deletes them, and removes them from this set. */
  readonly releasedSha256s = new Set<string>();
  private deletions: SidecarDeletion[] = [];
  private lastDeletionTime = 0;

  constructor(
    private readonly context: WriteContext,
    private readonly batch: Batch,
    private readonly journal: CorrectionJournal,
  ) {}

  /** Returns true if a record has this blob, or a deletion that may still be undone. */
  isBlobReferenced(sha256: string): boolean {
    return (
      this.context.catalog.writtenFiles.hasBlob(sha256) ||
      this.listRecentDeletions().some(({ removedFile }) => removedFile?.blob?.sha256 === sha256)
    );
  }

  applyOperation({ operation, isRetry }: WriteRequest, blob: BlobRef): WriteResult {
    const deletions = this.listRecentDeletions();
    const [result, remainingDeletions] = this.runWithJournal((editor) => {
      const mountOperation = new MountOperation(editor, deletions, isRetry);
      return [mountOperation.applyOperation(operation, blob), mountOperation.deletions] as const;
    });
    this.deletions = remainingDeletions;
    if (operation.type === 'remove') this.lastDeletionTime = performance.now();
    return result;
  }

  restoreOriginals(
    targets: RestoreTargets,
    dryRun = false,
  ): { paths: string[]; count: number; moves: PathChange[] } {
    return this.runWithJournal(
      (editor) => ({ ...restoreOriginals(editor, targets), moves: this.context.views.listPathChanges() }),
      dryRun,
    );
  }

  listFiles(): WrittenFile[] {
    return this.context.catalog.writtenFiles.listAll().map(omitLocation);
  }

  /** A newer stored version is kept. Returns the number of changes. */
  importFiles(files: WrittenFile[]): number {
    return this.runWithJournal((editor) => {
      const accepted = files.filter(
        (file) => file.at > (this.context.catalog.writtenFiles.findById(file.id)?.at ?? ''),
      );
      editor.replaceRecords(accepted);
      editor.settleRecords();
      return accepted.length;
    });
  }

  /** Call it within a transaction, after a scan. */
  settleRecords(): void {
    const editor = new RecordEditor(this.context);
    editor.settleRecords();
    try {
      this.appendLines(editor);
    } catch (error) {
      // The next start writes these lines.
      if (!(error instanceof UserError)) throw error;
      logMessage(error.message);
    }
  }

  /**
   * Makes the catalog and the journal agree, after either was lost or a crash came between them. Returns true if
   * the records are known to be complete, so that a blob without one is unused.
   */
  async repairJournal(): Promise<boolean> {
    const { journal } = this;
    const { writtenFiles } = this.context.catalog;
    const bytes = journal.readBytes();
    if (bytes.length === 0 && writtenFiles.isEmpty()) return false;
    // These are slow to load, and most libraries have no written file.
    const { decodeText } = await import('../../util/decode-text.js');
    const { isWrittenFileLine } = await import('./line-schema.js');
    const values = decodeText(bytes)
      .split('\n')
      .filter((text) => text.trim() !== '')
      .map(parseJson);
    const lines = values.filter(isWrittenFileLine);
    const latestLines = new Map(lines.map((line) => [line.id, line]));
    const storedFiles = new Map(this.listFiles().map((file) => [file.id, file]));
    const isNewer = (line: WrittenFileLine) =>
      'removed' in line ? storedFiles.has(line.id) : line.at > (storedFiles.get(line.id)?.at ?? '');
    const newerLines = [...latestLines.values()].filter(isNewer);
    if (newerLines.length > 0)
      this.batch.runInTransaction(() => {
        const editor = new RecordEditor(this.context);
        editor.replaceRecords(newerLines);
        editor.settleRecords();
      });

    const isIntact = lines.length === values.length;
    const isComplete = isIntact && !existsSync(`${journal.file}.damaged`);
    const files = this.listFiles();
    const isCurrent = files.every(
      (file) => JSON.stringify(file) === JSON.stringify(latestLines.get(file.id)),
    );
    if (journal.isReadOnly || (isIntact && isCurrent && lines.length <= 2 * files.length)) return isComplete;
    if (!isIntact)
      logMessage(`${journal.file} has damaged lines; it is saved as ${journal.saveDamagedCopy(bytes)}`);
    journal.replaceBytes(encodeLines(files));
    return isComplete;
  }

  private listRecentDeletions(): SidecarDeletion[] {
    return performance.now() - this.lastDeletionTime < DELETION_TIMEOUT_MS ? this.deletions : [];
  }

  private appendLines({ lines, releasedSha256s }: RecordEditor): (() => void) | undefined {
    for (const sha256 of releasedSha256s) this.releasedSha256s.add(sha256);
    // One line for each record, so that a crash in the middle cannot keep only the removal that precedes a rewrite.
    const latestLines = [...new Map(lines.map((line) => [line.id, line])).values()];
    const orderedLines = latestLines.toSorted(
      (left, right) => Number('removed' in left) - Number('removed' in right),
    );
    return lines.length === 0 || this.journal.isReadOnly
      ? undefined
      : this.journal.appendBytes(encodeLines(orderedLines));
  }

  private runWithJournal<Result>(edit: (editor: RecordEditor) => Result, dryRun = false): Result {
    let undoAppend: (() => void) | undefined;
    try {
      return this.batch.runInTransaction(
        () => {
          const editor = new RecordEditor(this.context);
          const result = edit(editor);
          if (!dryRun) undoAppend = this.appendLines(editor);
          return result;
        },
        { dryRun },
      );
    } catch (error) {
      undoAppend?.();
      throw error;
    }
  }
}
