import { cidOf } from '../hashing/cid.js';
import { computeQuickDigests } from '../hashing/quick-digests.js';
import { runReads } from '../hashing/reader.js';
import type { CopyLocation } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import { ChangedError } from '../util/errors.js';
import type { ContentReader } from './content-reader.js';
import { OFFLINE_TIMEOUT_SECONDS } from './local-reader.js';
import type { PeerFile } from './peer-request.js';
import { ReadAhead } from './read-ahead.js';
import { SOURCE_TIMEOUT_SECONDS } from './source-io.js';
import { writeReply } from './write-reply.js';

/** Reads a peer's copy over HTTP. Nothing here blocks, so it needs no worker. */
export class PeerReader implements ContentReader {
  readonly hasChangedStat = false;
  private readonly readAhead: ReadAhead;

  private constructor(
    readonly copy: CopyLocation,
    private readonly file: PeerFile,
  ) {
    this.readAhead = new ReadAhead(file, copy.offline ? OFFLINE_TIMEOUT_SECONDS : SOURCE_TIMEOUT_SECONDS);
  }

  static async open(copy: CopyLocation, token: string): Promise<PeerReader> {
    const { url, recordId, sha256, stat } = copy;
    if (!url) throw new Error('the peer has no HTTP server; start it with --http');
    const verifiedSha256 = copy.verified ? sha256 : null;
    const reader = new PeerReader(copy, {
      url: `${url}/content/${verifiedSha256 ? cidOf('sha256', verifiedSha256) : recordId}`,
      size: stat.size,
      token,
      etag: verifiedSha256 ? `"${verifiedSha256}"` : undefined,
    });
    try {
      await (verifiedSha256 ? reader.readAhead.read(0, 1) : reader.checkQuickHashes());
    } catch (error) {
      reader.close();
      throw error;
    }
    reader.readAhead.timeoutSeconds = SOURCE_TIMEOUT_SECONDS;
    return reader;
  }

  /**
   * For an unverified copy, `fileId` is the peer's ETag, so that cached pages of another version are dropped.
   */
  get stat(): FileStat {
    return this.copy.verified ? this.copy.stat : { ...this.copy.stat, fileId: this.file.etag ?? '' };
  }

  async read(target: Uint8Array, position: number): Promise<void> {
    let offset = 0;
    for (const part of await this.readAhead.read(position, target.length))
      offset += part.copy(target, offset);
  }

  async writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    writeReply(outputFd, [Uint8Array.from(header), ...(await this.readAhead.read(position, length))]);
  }

  /** Does nothing, because every request already sends the first response's ETag in `If-Match`. */
  async revalidate(): Promise<void> {}

  close(): void {
    this.readAhead.close();
  }

  private async checkQuickHashes(): Promise<void> {
    const { size } = this.file;
    const readRange = (target: Uint8Array, position: number) =>
      this.read(target, position).then(() => target.length);
    const { midhash, fingerprint } = await runReads({ size, read: readRange }, computeQuickDigests(size));
    if (
      midhash.toString('hex') !== this.copy.midhash ||
      fingerprint.toString('hex') !== this.copy.fingerprint
    )
      throw new ChangedError('no longer matches its cataloged midhash and fingerprint');
  }
}
