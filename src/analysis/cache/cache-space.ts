import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Catalog } from '../../catalog/catalog.js';
import type { BlobRef } from '../../model/blob.js';
import type { Copy } from '../../model/copy.js';
import type { CacheEventSink } from '../../model/scan-events.js';
import type { BlobStore } from '../../storage/blob-store.js';

const BLOCK_BYTES = 4096;
/** The cache leaves this fraction of the state disk free, within the two bounds below. */
const RESERVED_FRACTION = 0.1;
const MIN_RESERVED_BYTES = 16e6;
const MAX_RESERVED_BYTES = 2e9;
/** A file displaces only one that is this many times as large, so similar files never displace each other. */
const MIN_EVICTION_RATIO = 2;

const getDiskUsage = (size: number) => Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;

/**
 * Keeps the cached blobs and their rows consistent, and within their limit. Every read of a source wakes it,
 * whatever the size, so the largest blobs are evicted first. The asynchronous methods must not overlap.
 */
export class CacheSpace {
  private usedBytes = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly events: CacheEventSink,
    private readonly store: BlobStore,
    private readonly getMaxBytes: () => number,
  ) {}

  /** Returns false if a file of `size` bytes would be rejected, so that it need not be read. */
  mayFit(size: number): boolean {
    return this.getAvailableBytes() >= getDiskUsage(size) || this.findEvictableBlob(size) !== undefined;
  }

  /** Stores `bytes` for `copy`, if there is room or room can be made. */
  async addCopy(copy: Copy, bytes: Uint8Array): Promise<void> {
    await this.removeCopy(copy.id);
    while (this.getAvailableBytes() < getDiskUsage(bytes.length)) {
      const evicted = this.findEvictableBlob(bytes.length);
      if (!evicted) return;
      await this.removeBlob(evicted);
    }
    const blob = await this.store.writeBlob(bytes, { isDurable: false });
    if (!this.catalog.cachedSidecars.hasBlob(blob.sha256)) this.usedBytes += getDiskUsage(blob.size);
    this.events.recordCachedCopy(copy, blob);
  }

  async removeCopy(copyId: number): Promise<void> {
    const blob = this.catalog.cachedSidecars.findStoredBlob(copyId);
    if (!blob) return;
    this.events.recordEvictedCopy(copyId);
    if (!this.catalog.cachedSidecars.hasBlob(blob.sha256)) await this.deleteFile(blob);
  }

  /** Removes `blob` if it is missing or damaged. Returns the ids of the copies that it served. */
  async verifyBlob(blob: BlobRef): Promise<number[]> {
    return (await this.store.readBlob(blob)) ? [] : this.removeBlob(blob);
  }

  /** Deletes the files that have no row and the rows that have no file, and recounts the used space. */
  async reconcileFiles(): Promise<void> {
    const blobs = this.catalog.cachedSidecars.listBlobs();
    const missingBlobs = new Map(blobs.map((blob) => [blob.sha256, blob]));
    this.usedBytes = blobs.reduce((sum, { size }) => sum + getDiskUsage(size), 0);
    // Each referenced file leaves the map, so only the missing ones remain.
    await this.store.collectBlobs((name) => missingBlobs.delete(name), 0);
    for (const blob of missingBlobs.values()) await this.removeBlob(blob);
  }

  /** Evicts blobs if the limit was lowered, or if other files have filled the disk. */
  async enforceLimit(): Promise<void> {
    while (this.usedBytes > 0 && this.getAvailableBytes() < 0) {
      const blob = this.catalog.cachedSidecars.findLargestBlob();
      if (!blob) return;
      await this.removeBlob(blob);
    }
  }

  private getAvailableBytes(): number {
    // The store's own directories may not exist yet.
    const { bavail, blocks, bsize } = statfsSync(dirname(dirname(this.store.directory)));
    const reservedBytes = Math.min(
      Math.max(blocks * bsize * RESERVED_FRACTION, MIN_RESERVED_BYTES),
      MAX_RESERVED_BYTES,
    );
    return Math.min(this.getMaxBytes() - this.usedBytes, bavail * bsize - reservedBytes);
  }

  private findEvictableBlob(size: number): BlobRef | undefined {
    const blob = this.catalog.cachedSidecars.findLargestBlob();
    return blob && getDiskUsage(blob.size) >= MIN_EVICTION_RATIO * getDiskUsage(size) ? blob : undefined;
  }

  private async removeBlob(blob: BlobRef): Promise<number[]> {
    const copyIds = this.events.recordEvictedBlob(blob.sha256);
    if (copyIds.length > 0) await this.deleteFile(blob);
    return copyIds;
  }

  private async deleteFile({ sha256, size }: BlobRef): Promise<void> {
    this.usedBytes -= getDiskUsage(size);
    await this.store.deleteBlob(sha256);
  }
}
