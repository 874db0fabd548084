import { hash } from 'node:crypto';
import { constants } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BlobRef } from '../model/blob.js';
import {
  DELETION_TIMEOUT_MS,
  getStagingDirectory,
  type WriteRequest,
  type WriteResult,
} from '../model/mount-write.js';
import { getErrorMessage, getSystemErrorCode, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { Indexer } from './indexer.js';

const EMPTY_BLOB: BlobRef = { sha256: hash('sha256', ''), size: 0 };
const COLLECTION_DELAY_MS = DELETION_TIMEOUT_MS + 1000;

const logCollectionError = (error: unknown) =>
  logMessage(`cannot delete an unused blob: ${getErrorMessage(error)}`);

/** Applies the operations of a writable mount one at a time, and deletes the blobs that they release. */
export class MountWrites {
  private lastTask: Promise<unknown> = Promise.resolve();
  private collectionTimer?: NodeJS.Timeout;
  private hasEmptyBlob = false;
  private isClosed = false;

  constructor(private readonly indexer: Indexer) {}

  applyRequest(request: WriteRequest): Promise<WriteResult> {
    return this.enqueueTask(async () => {
      try {
        return this.indexer.library.writtenFiles.applyOperation(request, await this.storeBlob(request));
      } catch (error) {
        const code = getSystemErrorCode(error);
        if (!code || !/^E[A-Z]+$/.test(code)) throw error;
        return { rejection: { code, message: getErrorMessage(error) } };
      }
    });
  }

  /** Loads the journal. A daemon then deletes the blobs that a crash left without a record, in the background. */
  async loadFiles(): Promise<void> {
    const { blobs, library, settings } = this.indexer;
    const isComplete = await library.writtenFiles.repairJournal().catch((error) => {
      // A journal that cannot be written must not keep the library from being served.
      if (!(error instanceof UserError)) throw error;
      logMessage(error.message);
    });
    if (!isComplete || !settings.mount) return;
    const isReferenced = (sha256: string) =>
      this.isClosed ||
      sha256 === EMPTY_BLOB.sha256 ||
      this.indexer.library.writtenFiles.isBlobReferenced(sha256);
    blobs.user.collectBlobs(isReferenced).catch(logCollectionError);
  }

  /** Deletes the released blobs once no recursive delete can need them again. */
  private scheduleCollection(): void {
    if (this.isClosed || this.indexer.library.writtenFiles.releasedSha256s.size === 0) return;
    this.collectionTimer ??= setTimeout(() => {
      this.collectionTimer = undefined;
      this.enqueueTask(() => this.deleteReleasedBlobs()).catch(logCollectionError);
    }, COLLECTION_DELAY_MS).unref();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.collectionTimer);
  }

  /** The staging file is copied and not moved, so that the request can be repeated after a crash. */
  private async storeBlob({ operation }: WriteRequest): Promise<BlobRef> {
    const { blobs, settings } = this.indexer;
    if (operation.type === 'commit') {
      const path = join(getStagingDirectory(settings.stateDirectory), String(operation.inode));
      return blobs.user.writeBlob(await readFile(path, { flag: constants.O_RDONLY | constants.O_NOFOLLOW }));
    }
    if (operation.type === 'create' && !this.hasEmptyBlob) {
      await blobs.user.writeBlob(Buffer.alloc(0));
      this.hasEmptyBlob = true;
    }
    return EMPTY_BLOB;
  }

  private async deleteReleasedBlobs(): Promise<void> {
    const { blobs, catalog, library } = this.indexer;
    const { releasedSha256s } = library.writtenFiles;
    for (const sha256 of releasedSha256s) {
      if (catalog.writtenFiles.hasBlob(sha256)) releasedSha256s.delete(sha256);
      else if (!library.writtenFiles.isBlobReferenced(sha256)) {
        releasedSha256s.delete(sha256);
        if (sha256 === EMPTY_BLOB.sha256) this.hasEmptyBlob = false;
        await blobs.user.deleteBlob(sha256);
      }
    }
  }

  /** Runs `task` while no blob is being stored or deleted. */
  enqueueTask<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.lastTask.then(task).finally(() => this.scheduleCollection());
    this.lastTask = result.catch(() => {});
    return result;
  }
}
