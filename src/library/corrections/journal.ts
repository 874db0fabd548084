import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { JournalLine } from '../../contracts/corrections.js';
import { getErrorMessage, getSystemErrorCode, UserError } from '../../util/errors.js';

const WRITE_OPTIONS = { mode: 0o600, flush: true };

/** The leading newline terminates any partial line that a crash left, and marks the start of a transaction. */
export const encodeLines = (lines: object[]) =>
  Buffer.from(`\n${lines.map((line) => `${JSON.stringify(line)}\n`).join('')}`);

/**
 * The file from which corrections are restored if the catalog is lost. Each method that writes returns after
 * a sync to disk, and each throws a `UserError` on failure.
 */
export class CorrectionJournal {
  /** The lines of the open transaction, which `commitWithJournal` writes. */
  readonly pendingLines: JournalLine[] = [];
  readonly isReadOnly: boolean;

  constructor(
    readonly file: string,
    { readOnly = false } = {},
  ) {
    this.isReadOnly = readOnly;
  }

  /** Returns another journal in the same directory. */
  openSibling(name: string): CorrectionJournal {
    return new CorrectionJournal(join(dirname(this.file), name), { readOnly: this.isReadOnly });
  }

  /** A missing file reads as empty. */
  readBytes(): Buffer {
    return this.runOperation('read', () => {
      const stats = statSync(this.file, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw new Error('not a regular file');
      return stats ? readFileSync(this.file) : Buffer.alloc(0);
    });
  }

  /** Appends all of `bytes` or none. Returns a function that removes them again. */
  appendBytes(bytes: Buffer): () => void {
    return this.runOperation('write to', () => {
      const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
      const undoAppend = () => {
        if ((statSync(this.file, { throwIfNoEntry: false })?.size ?? 0) <= size) return;
        truncateSync(this.file, size);
        syncPath(this.file);
      };
      try {
        writeFileSync(this.file, bytes, { flag: 'a', ...WRITE_OPTIONS });
        syncPath(dirname(this.file));
        return undoAppend;
      } catch (error) {
        undoAppend();
        throw error;
      }
    });
  }

  /** Replaces the file atomically. If it is a symbolic link, its target is replaced. */
  replaceBytes(bytes: Buffer): void {
    this.runOperation('write to', () => {
      const target = existsSync(this.file) ? realpathSync(this.file) : this.file;
      const temporaryFile = `${target}.new`;
      try {
        writeFileSync(temporaryFile, bytes, WRITE_OPTIONS);
        renameSync(temporaryFile, target);
        syncPath(dirname(target));
      } finally {
        rmSync(temporaryFile, { force: true });
      }
    });
  }

  /** Writes `bytes` beside the journal, and returns the path. */
  saveDamagedCopy(bytes: Buffer): string {
    const copyFile = `${this.file}.damaged`;
    const suffixedFile = existsSync(copyFile) ? `${copyFile}.${Date.now()}` : copyFile;
    this.runOperation('back up', () => writeFileSync(suffixedFile, bytes, WRITE_OPTIONS));
    return suffixedFile;
  }

  private runOperation<Result>(verb: string, operation: () => Result): Result {
    try {
      return operation();
    } catch (cause) {
      const code = getSystemErrorCode(cause);
      const remedy =
        code === 'ENOSPC' || code === 'EDQUOT'
          ? 'its disk is full, so free some space there'
          : 'make it a file that this user can read and write, or move it aside';
      throw new UserError(`cannot ${verb} ${this.file} (${code ?? getErrorMessage(cause)})`, {
        remedy,
        cause,
      });
    }
  }
}

function syncPath(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
