import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { BlobRef } from '../model/blob.js';
import type { CopyLocation } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { ContentReader } from './content-reader.js';
import { writeReply } from './write-reply.js';

/** This much is hashed without yielding, which takes about a millisecond. */
const CHUNK_BYTES = 2 ** 20;
const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);

/**
 * Reads a blob in place of `copy`. The blob is hashed when it is opened, and every read fails once it has been
 * modified. The calls are synchronous like those on the catalog, which is on the same disk.
 */
export class BlobReader implements ContentReader {
  readonly hasChangedStat = false;
  readonly stat: FileStat;
  readonly blobFd: number;
  private readonly mtimeMs: number;

  private constructor(
    readonly copy: CopyLocation,
    private readonly path: string,
    private readonly blob: BlobRef,
  ) {
    this.stat = copy.stat;
    this.blobFd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    this.mtimeMs = fstatSync(this.blobFd).mtimeMs;
  }

  /** Throws if the file at `path` is missing, or is not `blob`. */
  static async open(copy: CopyLocation, path: string, blob: BlobRef): Promise<BlobReader> {
    const reader = new BlobReader(copy, path, blob);
    for (const _ of reader.verifyChunks()) await setImmediate();
    return reader;
  }

  /** Returns undefined if `open` would yield or throw. */
  static tryOpen(copy: CopyLocation, path: string, blob: BlobRef): BlobReader | undefined {
    if (blob.size > CHUNK_BYTES) return undefined;
    try {
      const reader = new BlobReader(copy, path, blob);
      reader.verifyChunks().next();
      return reader;
    } catch {
      return undefined;
    }
  }

  tryRead(target: Uint8Array, position: number): boolean {
    try {
      this.readSync(target, position);
      return true;
    } catch {
      return false;
    }
  }

  async read(target: Uint8Array, position: number): Promise<void> {
    this.readSync(target, position);
  }

  async writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    const bytes = Buffer.allocUnsafe(length);
    this.readSync(bytes, position);
    writeReply(outputFd, [Uint8Array.from(header), bytes]);
  }

  /** Compares the mtime, because collecting or rewriting the blob changes the ctime of the intact file. */
  tryRevalidate(): boolean {
    const { size, mtimeMs } = fstatSync(this.blobFd);
    return size === this.blob.size && mtimeMs === this.mtimeMs;
  }

  async revalidate(): Promise<void> {
    if (!this.tryRevalidate()) throw this.createDamageError();
  }

  close(): void {
    closeSync(this.blobFd);
  }

  /** Yields between chunks. Closes the file if it throws. */
  private *verifyChunks(): Generator<void> {
    try {
      const digester = createHash('sha256');
      for (let position = 0; position < this.blob.size; position += CHUNK_BYTES) {
        if (position > 0) yield;
        const bytes = chunk.subarray(0, Math.min(CHUNK_BYTES, this.blob.size - position));
        this.readSync(bytes, position);
        digester.update(bytes);
      }
      if (digester.digest('hex') !== this.blob.sha256) throw this.createDamageError();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  private readSync(target: Uint8Array, position: number): void {
    const byteCount = readSync(this.blobFd, target, 0, target.length, position);
    if (byteCount !== target.length || !this.tryRevalidate()) throw this.createDamageError();
  }

  private createDamageError(): Error {
    return new Error(`the blob ${this.path} does not match its SHA-256`);
  }
}
