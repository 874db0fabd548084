import type { Access } from '../model/access.js';
import type { CopyLocation } from '../model/copy.js';
import { type FileStat, isSameVersion } from '../model/file-stat.js';
import { ChangedError } from '../util/errors.js';
import type { ContentReader } from './content-reader.js';
import { readIntoPooledBuffer } from './pooled-read.js';
import { writeReply } from './write-reply.js';

/**
 * Fails every read once the file has changed. A write sets the ctime before it changes any data, so a check
 * after the read is sufficient. It has no `fd`, because passthrough would bypass the check.
 */
export class UnchangedReader implements ContentReader {
  readonly hasChangedStat = false;
  readonly copy: CopyLocation;
  readonly stat: FileStat;
  readonly liveAccess?: Access;

  constructor(private readonly reader: ContentReader) {
    ({ copy: this.copy, stat: this.stat, liveAccess: this.liveAccess } = reader);
  }

  tryRead(target: Uint8Array, position: number): boolean {
    return this.reader.tryRead?.(target, position) === true && this.tryRevalidate();
  }

  async read(target: Uint8Array, position: number): Promise<void> {
    await this.reader.read(target, position);
    await this.revalidate();
  }

  writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    return readIntoPooledBuffer(this, position, length, (bytes) =>
      writeReply(outputFd, [Uint8Array.from(header), bytes]),
    );
  }

  tryRevalidate(): boolean {
    return isSameVersion(this.stat, this.reader.stat) && this.reader.tryRevalidate?.() === true;
  }

  async revalidate(): Promise<void> {
    if (!this.tryRevalidate()) await this.reader.revalidate();
    if (!isSameVersion(this.stat, this.reader.stat))
      throw new ChangedError('has changed since it was hashed');
  }

  close(): void {
    this.reader.close();
  }
}
