import { constants, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createRejection, MAX_WRITTEN_FILE_BYTES } from '../../model/mount-write.js';
import { getFreeBytes } from '../../util/free-space.js';

/** Left free for the catalog and the journals. */
const RESERVED_BYTES = 2 * 2 ** 20;
const OPEN_FLAGS = constants.O_RDWR | constants.O_NOFOLLOW;

/** The saved state of the files, which a staging file starts from and is committed to. */
export interface CommittedFiles {
  getSize(inode: number): number;
  readRange(inode: number, position: number, length: number): Promise<Buffer>;
  /** Negative if the quota is exceeded. */
  getRemainingQuota(): number;
  commitFile(inode: number, mtimeMs: number): Promise<void>;
  /** Called when the bytes of `inode` have changed without a WRITE request. */
  invalidateFile(inode: number): void;
}

/**
 * Holds the uncommitted changes to each file in a copy that is named after its inode. It has no other state
 * that a restarted FUSE server needs. The operations on one inode run in order.
 */
export class StagingArea {
  private readonly lastOperations = new Map<number, Promise<unknown>>();
  /** After a failed write, the file keeps its committed bytes, and later writes fail until it is closed. */
  private readonly errors = new Map<number, unknown>();

  constructor(
    private readonly directory: string,
    /** `mtime` is in microseconds. */
    private readonly attributes: Map<number, { size: number; mtime: number }>,
    private readonly committed: CommittedFiles,
  ) {}

  /** Keeps the previous FUSE server's files if its handles are still open. No caller was told that they are saved. */
  loadFiles(isNewMount: boolean): void {
    if (isNewMount) rmSync(this.directory, { recursive: true, force: true });
    for (const name of existsSync(this.directory) ? readdirSync(this.directory) : [])
      if (/^\d+$/.test(name)) {
        const { size, mtimeMs } = statSync(join(this.directory, name));
        this.attributes.set(Number(name), { size, mtime: Math.round(mtimeMs) * 1000 });
      }
  }

  /** Returns true if `inode` must be read through `readRange`. */
  hasChanges(inode: number): boolean {
    return this.attributes.has(inode) || this.lastOperations.has(inode);
  }

  /** Returns how many more bytes can be written. */
  getAvailableBytes(): number {
    return Math.max(0, Math.min(this.getRemainingQuota(), this.getUsableDiskBytes()));
  }

  /** Throws unless the files can grow by `byteCount`. */
  assertSpace(byteCount: number): void {
    if (byteCount > this.getUsableDiskBytes())
      throw createRejection('ENOSPC', 'the disk of the state directory is full');
    if (byteCount > 0 && byteCount > this.getRemainingQuota())
      throw createRejection('EDQUOT', 'the written files have reached write-quota');
  }

  readRange(inode: number, position: number, length: number): Promise<Buffer> {
    return this.enqueue(inode, async () => {
      if (!this.attributes.has(inode)) return this.committed.readRange(inode, position, length);
      await using file = await open(this.getPath(inode), OPEN_FLAGS);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
      return buffer.subarray(0, bytesRead);
    });
  }

  writeRange(inode: number, position: number, bytes: Buffer): Promise<void> {
    return this.enqueueChange(inode, async () => {
      const size = Math.max(this.getSize(inode), position + bytes.length);
      await using file = await this.openForChange(inode, size);
      for (let offset = 0; offset < bytes.length;)
        offset += (await file.write(bytes, offset, bytes.length - offset, position + offset)).bytesWritten;
      this.attributes.set(inode, { size, mtime: Date.now() * 1000 });
    });
  }

  /** An omitted `size` is unchanged. `mtime` is in microseconds. */
  setAttributes(inode: number, size?: number, mtime = Date.now() * 1000): Promise<void> {
    return this.enqueueChange(inode, async () => {
      const newSize = size ?? this.getSize(inode);
      await using file = await this.openForChange(inode, newSize);
      await file.truncate(newSize);
      this.attributes.set(inode, { size: newSize, mtime });
    });
  }

  /** Resolves once all earlier changes to `inode` are on disk. */
  commitFile(inode: number): Promise<void> {
    return this.enqueueChange(inode, async () => {
      const attributes = this.attributes.get(inode);
      if (!attributes) return;
      await this.committed.commitFile(inode, Math.floor(attributes.mtime / 1000));
      await this.discardFile(inode);
    });
  }

  /** Commits the changes to `inode`, and lets the next caller write to it even if that fails. */
  closeFile(inode: number): Promise<void> {
    return this.commitFile(inode).finally(() => this.errors.delete(inode));
  }

  private getPath(inode: number): string {
    return join(this.directory, String(inode));
  }

  private getSize(inode: number): number {
    return this.attributes.get(inode)?.size ?? this.committed.getSize(inode);
  }

  private getRemainingQuota(): number {
    return this.attributes
      .entries()
      .reduce(
        (bytes, [inode, { size }]) => bytes - size + this.committed.getSize(inode),
        this.committed.getRemainingQuota(),
      );
  }

  /** A commit copies the staging file, so each byte needs space twice. */
  private getUsableDiskBytes(): number {
    const stagedBytes = this.attributes.values().reduce((sum, { size }) => sum + size, 0);
    return Math.floor((getFreeBytes(dirname(this.directory)) - RESERVED_BYTES - stagedBytes) / 2);
  }

  private async openForChange(inode: number, newSize: number) {
    if (newSize > MAX_WRITTEN_FILE_BYTES)
      throw createRejection('EFBIG', `a written file may have at most ${MAX_WRITTEN_FILE_BYTES} bytes`);
    const oldSize = this.getSize(inode);
    this.assertSpace(Math.max(0, newSize - oldSize));
    const path = this.getPath(inode);
    if (!this.attributes.has(inode)) {
      const keptSize = Math.min(oldSize, newSize);
      const bytes = keptSize > 0 ? await this.committed.readRange(inode, 0, keptSize) : '';
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      // A restarted FUSE server must not find a partial copy.
      await rm(`${path}.new`, { force: true });
      await writeFile(`${path}.new`, bytes, { flag: 'wx', mode: 0o600 });
      await rename(`${path}.new`, path);
    }
    return open(path, OPEN_FLAGS);
  }

  private async discardFile(inode: number): Promise<void> {
    this.attributes.delete(inode);
    this.committed.invalidateFile(inode);
    for (const suffix of ['', '.new']) await rm(this.getPath(inode) + suffix, { force: true });
  }

  private enqueueChange(inode: number, change: () => Promise<void>): Promise<void> {
    return this.enqueue(inode, async () => {
      if (this.errors.has(inode)) throw this.errors.get(inode);
      try {
        await change();
      } catch (error) {
        this.errors.set(inode, error);
        await this.discardFile(inode);
        throw error;
      }
    });
  }

  private enqueue<Result>(inode: number, operation: () => Promise<Result>): Promise<Result> {
    const result = (this.lastOperations.get(inode) ?? Promise.resolve()).then(operation);
    const removeIfLast = () => {
      if (this.lastOperations.get(inode) === settled) this.lastOperations.delete(inode);
    };
    const settled: Promise<void> = result.then(removeIfLast, removeIfLast);
    this.lastOperations.set(inode, settled);
    return result;
  }
}
