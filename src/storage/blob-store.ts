import { createHash, hash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { BlobRef } from '../model/blob.js';
import { getSystemErrorCode } from '../util/errors.js';

/** A blob is stored before whatever refers to it, so a newer one is never collected. */
const COLLECTION_DELAY_MS = 10 * 60_000;

async function syncDirectory(path: string): Promise<void> {
  await using directory = await open(path);
  await directory.sync();
}

function ignoreMissingFile(error: unknown): undefined {
  if (getSystemErrorCode(error) !== 'ENOENT') throw error;
}

/** Files that only their owner can read, each named after the SHA-256 of its bytes. */
export class BlobStore {
  constructor(readonly directory: string) {}

  getPath(sha256: string): string {
    return join(this.directory, sha256.slice(0, 2), sha256);
  }

  /**
   * Stores `bytes` atomically, replacing a damaged blob. The blob survives a power loss unless `isDurable` is false,
   * which suits one that can be fetched again.
   */
  async writeBlob(bytes: Uint8Array, { isDurable = true } = {}): Promise<BlobRef> {
    const blob = { sha256: hash('sha256', bytes), size: bytes.length };
    const temporaryPath = `${this.getPath(blob.sha256)}.${randomUUID()}`;
    await this.createParentDirectory(blob, isDurable);
    try {
      await writeFile(temporaryPath, bytes, { mode: 0o600, flush: isDurable });
      await this.publishFile(temporaryPath, blob, isDurable);
    } catch (error) {
      await rm(temporaryPath, { force: true });
      throw error;
    }
    return blob;
  }

  /** Moves the file at `path` into the store, durably. It must be on the same file system, and have no writer. */
  async importFile(path: string): Promise<BlobRef> {
    const digester = createHash('sha256');
    for await (const chunk of createReadStream(path)) digester.update(chunk);
    await using file = await open(path);
    const blob = { sha256: digester.digest('hex'), size: (await file.stat()).size };
    await file.chmod(0o600);
    await file.utimes(new Date(), new Date());
    await file.sync();
    await this.createParentDirectory(blob, true);
    await this.publishFile(path, blob, true);
    return blob;
  }

  /** Returns undefined if the blob is missing, unreadable or damaged. */
  async readBlob({ sha256 }: Pick<BlobRef, 'sha256'>): Promise<Buffer | undefined> {
    const bytes = await readFile(this.getPath(sha256)).catch(() => undefined);
    return bytes && hash('sha256', bytes) === sha256 ? bytes : undefined;
  }

  async deleteBlob(sha256: string): Promise<void> {
    await rm(this.getPath(sha256), { force: true, recursive: true });
  }

  /** Yields the name of each file: a SHA-256, or a temporary name that starts with one. */
  async *iterateNames(): AsyncGenerator<string> {
    const children = await readdir(this.directory, { withFileTypes: true }).catch(ignoreMissingFile);
    for (const child of children ?? [])
      if (child.isDirectory() && child.name.length === 2)
        yield* (await readdir(join(this.directory, child.name)).catch(ignoreMissingFile)) ?? [];
  }

  /** Deletes the unreferenced blobs and the temporary files that are older than `minAgeMs`. Returns their number. */
  async collectBlobs(
    isReferenced: (sha256: string) => boolean,
    minAgeMs = COLLECTION_DELAY_MS,
  ): Promise<number> {
    let deletedCount = 0;
    for await (const name of this.iterateNames()) {
      if (isReferenced(name)) continue;
      const stats = await lstat(this.getPath(name)).catch(ignoreMissingFile);
      // A reference may have been added during `lstat`.
      if (!stats || (minAgeMs > 0 && Date.now() - stats.mtimeMs < minAgeMs) || isReferenced(name)) continue;
      await this.deleteBlob(name);
      deletedCount++;
    }
    return deletedCount;
  }

  private async createParentDirectory({ sha256 }: BlobRef, isDurable: boolean): Promise<void> {
    const directory = dirname(this.getPath(sha256));
    const firstCreated = await mkdir(directory, { recursive: true, mode: 0o700 });
    if (!isDurable || firstCreated === undefined) return;
    for (let path = directory; path.length >= firstCreated.length; path = dirname(path))
      await syncDirectory(dirname(path));
  }

  private async publishFile(path: string, { sha256 }: BlobRef, isDurable: boolean): Promise<void> {
    await rename(path, this.getPath(sha256));
    if (isDurable) await syncDirectory(dirname(this.getPath(sha256)));
  }
}
