import { createTimeoutError } from '../ipc/worker-pool.js';
import { type Access, getEffectiveAccess } from '../model/access.js';
import type { CopyLocation } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { ContentReader } from './content-reader.js';
import type { CheckedFile } from './read-worker.js';
import { type LocalFile, SOURCE_TIMEOUT_SECONDS, type SourceIo } from './source-io.js';

/** An offline source may have recovered, so it is still tried, but with a short timeout. */
export const OFFLINE_TIMEOUT_SECONDS = 2;

export const isCopyPossiblyOffline = (copy: CopyLocation, io: SourceIo) =>
  copy.offline === 1 || io.workers.isStuck;

export const getOpenTimeoutSeconds = (copy: CopyLocation, io: SourceIo) =>
  isCopyPossiblyOffline(copy, io) ? OFFLINE_TIMEOUT_SECONDS : SOURCE_TIMEOUT_SECONDS;

/** Unlike the pool's own timeout, this includes the time that `task` spends queued. */
export function withTimeout<Result>(
  timeoutSeconds: number,
  task: Promise<Result>,
  onLateResult?: (result: Result) => void,
) {
  return new Promise<Result>((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(createTimeoutError(timeoutSeconds));
      task.then(onLateResult, () => {});
    }, timeoutSeconds * 1000);
    task.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Reads a copy in a local source through a file descriptor. */
export class LocalReader implements ContentReader {
  readonly fd: number;
  stat: FileStat;
  liveAccess?: Access;

  private constructor(
    readonly copy: CopyLocation,
    private readonly io: SourceIo,
    checkedFile: CheckedFile,
    private readonly localFile?: LocalFile,
  ) {
    this.fd = checkedFile.fd;
    this.stat = checkedFile.stat;
    this.applyCheckResult(checkedFile);
  }

  /** Returns undefined if opening might block, or if the file's stat differs from the catalog. */
  static tryOpen(copy: CopyLocation, io: SourceIo): LocalReader | undefined {
    const file = io.tryOpen(copy.id, copy, copy.stat);
    return file && new LocalReader(copy, io, { fd: file.fd, stat: copy.stat }, file);
  }

  static async open(copy: CopyLocation, io: SourceIo): Promise<LocalReader> {
    const { root, path, stat, midhash, fingerprint } = copy;
    const closeLateFile = ({ fd }: CheckedFile) => io.closeLater(fd);
    const pendingOpen = io.workers.runTask(
      'openFile',
      [
        { root, path },
        { stat, midhash, fingerprint },
      ],
      { onLateResult: closeLateFile },
    );
    const openedFile = await withTimeout(getOpenTimeoutSeconds(copy, io), pendingOpen, closeLateFile);
    return new LocalReader(copy, io, openedFile, io.adoptFile(copy.id, openedFile.fd, openedFile.mount));
  }

  get hasChangedStat(): boolean {
    return this.liveAccess !== undefined;
  }

  tryRead(target: Uint8Array, position: number): boolean {
    return this.localFile !== undefined && this.io.tryRead(this.localFile, target, position);
  }

  read(target: Uint8Array, position: number): Promise<void> {
    return this.io.trackRead(this.copy.id, this.io.workers.runTask('readRange', [this.fd, position, target]));
  }

  writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    const pendingWrite = this.io.workers.runTask('writeRangeToFd', [
      this.fd,
      position,
      length,
      outputFd,
      header,
    ]);
    return this.io.trackRead(this.copy.id, pendingWrite);
  }

  tryRevalidate(): boolean {
    return this.localFile !== undefined && this.io.isUnchanged(this.localFile, this.stat);
  }

  async revalidate(): Promise<void> {
    const { midhash, fingerprint } = this.copy;
    const { workers } = this.io;
    const pendingCheck = workers.runTask('checkFile', [this.fd, { stat: this.stat, midhash, fingerprint }]);
    this.applyCheckResult(
      await withTimeout(workers.isStuck ? OFFLINE_TIMEOUT_SECONDS : SOURCE_TIMEOUT_SECONDS, pendingCheck),
    );
  }

  close(): void {
    this.io.closeLater(this.fd);
  }

  private applyCheckResult({ stat, access }: CheckedFile): void {
    this.stat = stat;
    if (access) this.liveAccess = getEffectiveAccess(access, this.copy.traversePermission);
  }
}
