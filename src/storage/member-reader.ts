import { tryStat } from '../linux/nonblocking-io.js';
import { type Access, getEffectiveAccess } from '../model/access.js';
import type { CopyLocation } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { ContentReader } from './content-reader.js';
import { findExtent, type OpenExtent, sliceExtents } from './extents.js';
import { getOpenTimeoutSeconds, withTimeout } from './local-reader.js';
import type { MountSupport } from './mount-support.js';
import { getAtimeUpdateTime, type LocalFile, type SourceIo } from './source-io.js';
import { hasSameData, type OpenedVolumes } from './volume-tasks.js';

/**
 * Reads a member of a stored RAR set. It keeps every volume open, so that the member, like a file, stays
 * readable if it is moved during playback.
 */
export class MemberReader implements ContentReader {
  readonly stat: FileStat;
  readonly extents: OpenExtent[];
  liveAccess?: Access;
  private readonly localFilesByFd: Map<number, LocalFile | undefined>;
  /** The volumes that a worker has read, which has updated their access times. */
  private readonly readVolumeFds = new Set<number>();

  private constructor(
    readonly copy: CopyLocation,
    private readonly io: SourceIo,
    { extents, access }: OpenedVolumes,
  ) {
    this.stat = copy.stat;
    this.extents = extents.map(({ mount: _mount, ...extent }) => extent);
    this.localFilesByFd = new Map(extents.map(({ fd, mount }) => [fd, this.adoptVolume(fd, mount)]));
    this.applyAccess(access);
  }

  static async open(copy: CopyLocation, storage: string, io: SourceIo): Promise<MemberReader> {
    const { root, path, name } = copy;
    const onLateResult = ({ extents }: OpenedVolumes) => {
      for (const { fd } of extents) io.closeLater(fd);
    };
    const pendingOpen = io.workers.runTask('openMember', [{ root, path, name, storage }], { onLateResult });
    return new MemberReader(
      copy,
      io,
      await withTimeout(getOpenTimeoutSeconds(copy, io), pendingOpen, onLateResult),
    );
  }

  get hasChangedStat(): boolean {
    return this.liveAccess !== undefined;
  }

  tryRead(target: Uint8Array, position: number): boolean {
    for (let filledBytes = 0; filledBytes < target.length;) {
      const { fd, start, offset, length, stat } = findExtent(this.extents, position + filledBytes);
      const skippedBytes = position + filledBytes - start;
      const part = target.subarray(filledBytes, filledBytes + length - skippedBytes);
      const file = this.localFilesByFd.get(fd);
      // `SourceIo` tracks recent reads by copy, which says nothing about the access time of one volume.
      if (!file || (Date.now() >= file.atimeUpdateAt && !this.readVolumeFds.has(fd))) return false;
      if (part.length === 0 || !this.io.tryRead(file, part, offset + skippedBytes)) return false;
      const stats = tryStat(fd);
      if (!stats || !hasSameData(stat, stats)) return false;
      filledBytes += part.length;
    }
    return true;
  }

  read(target: Uint8Array, position: number): Promise<void> {
    const slices = sliceExtents(this.extents, position, target.length);
    return this.trackRead(slices, this.io.workers.runTask('readSlices', [slices, target]));
  }

  writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    const slices = sliceExtents(this.extents, position, length);
    return this.trackRead(
      slices,
      this.io.workers.runTask('writeSlicesToFd', [slices, length, outputFd, header]),
    );
  }

  async revalidate(): Promise<void> {
    const pendingCheck = this.io.workers.runTask('checkVolumes', [this.extents]);
    this.applyAccess(await withTimeout(getOpenTimeoutSeconds(this.copy, this.io), pendingCheck));
  }

  close(): void {
    for (const { fd } of this.extents) this.io.closeLater(fd);
  }

  private adoptVolume(fd: number, mount: MountSupport): LocalFile | undefined {
    const file = this.io.adoptFile(this.copy.id, fd, mount);
    const stats = file && tryStat(fd);
    return stats && { ...file, atimeUpdateAt: getAtimeUpdateTime(stats) };
  }

  private async trackRead(slices: OpenExtent[], pendingRead: Promise<void>): Promise<void> {
    await this.io.trackRead(this.copy.id, pendingRead);
    for (const { fd } of slices) this.readVolumeFds.add(fd);
  }

  private applyAccess(access: Access | undefined): void {
    if (access) this.liveAccess = getEffectiveAccess(access, this.copy.traversePermission);
  }
}
