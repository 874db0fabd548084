import type { Catalog } from '../catalog/catalog.js';
import { getBlobDirectory } from '../config/state-directory.js';
import { type BlobArea, type BlobRef, MAX_CACHED_FILE_BYTES } from '../model/blob.js';
import type { CopyLocation } from '../model/copy.js';
import { BlobStore } from '../storage/blob-store.js';
import { ROOT_PATH, toBytePath } from '../util/byte-path.js';

/** The arguments of `BlobReader.open`. */
export type BlobLocation = [copy: CopyLocation, path: string, blob: BlobRef];

export type BlobCatalog = Pick<Catalog, 'writtenFiles' | 'attachments' | 'cachedSidecars'>;

/** Finds the blob that holds the bytes of a file. */
export class BlobLocator {
  constructor(
    private readonly catalog: BlobCatalog,
    private readonly stateDirectory: string,
  ) {}

  /** An attachment has no copy, so its location describes the blob, and has the negated attachment id. */
  findAttachment(inode: number): BlobLocation | undefined {
    const attachment = this.catalog.attachments.findByInode(inode) ?? this.findPinnedFile(inode);
    if (!attachment?.blob) return undefined;
    const { id, origin, blob } = attachment;
    const path = this.getPath(origin, blob);
    const copy: CopyLocation = {
      id: -id,
      sourceId: 0,
      root: toBytePath(path),
      path: ROOT_PATH,
      name: ROOT_PATH,
      storage: null,
      offline: 0,
      traversePermission: null,
      recordId: null,
      verified: 1,
      midhash: null,
      fingerprint: null,
      stat: { size: blob.size, mtime: 0, ctime: id, device: 0, fileId: blob.sha256, links: 1 },
      url: null,
      sha256: blob.sha256,
    };
    return [copy, path, blob];
  }

  findCachedCopy(copy: CopyLocation): BlobLocation | undefined {
    // The size spares a query for most media files.
    const blob = copy.stat.size <= MAX_CACHED_FILE_BYTES && this.catalog.cachedSidecars.findBlob(copy.id);
    return blob ? [copy, this.getPath('cache', blob), blob] : undefined;
  }

  /** A written file that belongs to no media file has no attachment. */
  private findPinnedFile(inode: number) {
    return { id: 0, origin: 'user' as const, blob: this.catalog.writtenFiles.findByPinnedInode(inode)?.blob };
  }

  private getPath(area: BlobArea, { sha256 }: BlobRef): string {
    return new BlobStore(getBlobDirectory(this.stateDirectory, area)).getPath(sha256);
  }
}
