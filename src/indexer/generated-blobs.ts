import type { Catalog } from '../catalog/catalog.js';
import type { BlobStore } from '../storage/blob-store.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';

const COLLECTION_INTERVAL_MS = 3600_000;

/** Deletes the generated blobs that no attachment refers to. */
export class GeneratedBlobCollector {
  private nextCollectionAt = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly store: BlobStore,
  ) {}

  /** Cheap enough to call on every commit. */
  collectIfDue(): void {
    if (performance.now() < this.nextCollectionAt) return;
    this.nextCollectionAt = performance.now() + COLLECTION_INTERVAL_MS;
    this.store
      .collectBlobs((sha256) => this.catalog.attachments.hasBlob('generated', sha256))
      .catch((error) => logMessage(`cannot delete unused blobs: ${getErrorMessage(error)}`));
  }
}
