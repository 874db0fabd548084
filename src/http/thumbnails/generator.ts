import { join } from 'node:path';
import pLimit from 'p-limit';
import { type FileEntry, isFileEntry } from '../../model/entry.js';
import { getFileType } from '../../parser/file-type.js';
import { MidfsError } from '../../util/errors.js';
import type { HttpContext } from '../context.js';
import { requireFound } from '../error-response.js';
import { ThumbnailCache } from './cache.js';
import { extractFrame } from './ffmpeg.js';

const MAX_CONCURRENT_JOBS = 2;
const MAX_PENDING_JOBS = 200;
/** The fraction of a video's duration at which to take the frame: after the opening, before any spoiler. */
const SEEK_FRACTION = 0.15;
/** Seek times for a video of unknown duration, tried in order until one yields a frame. */
const FALLBACK_SEEK_SECONDS = [180, 5];

/** One callback per request, which returns false once its client has disconnected. */
type Waiters = (() => boolean)[];

interface ThumbnailJob {
  jpeg: Promise<Buffer>;
  waiters: Waiters;
}

/** Generates and caches thumbnails. Concurrent requests for the same content share one job. */
export class ThumbnailGenerator {
  private readonly cache: ThumbnailCache;
  private readonly jobs = new Map<string, ThumbnailJob>();
  private readonly limitConcurrency = pLimit(MAX_CONCURRENT_JOBS);

  constructor(private readonly context: HttpContext) {
    this.cache = new ThumbnailCache(join(context.stateDirectory, 'thumbnails'));
  }

  /** Returns an empty buffer if the file has no image. */
  async get(inode: number, key: string, isWaiting: () => boolean): Promise<Buffer> {
    const cached = await this.cache.get(key);
    if (cached) return cached;
    const job = this.jobs.getOrInsertComputed(key, () => this.startJob(inode, key));
    job.waiters.push(isWaiting);
    return job.jpeg;
  }

  private startJob(inode: number, key: string): ThumbnailJob {
    if (this.jobs.size >= MAX_PENDING_JOBS)
      throw new MidfsError('unavailable', `the thumbnail queue is full (${MAX_PENDING_JOBS} jobs)`, {
        headers: { 'retry-after': '10' },
      });
    const waiters: Waiters = [];
    const jpeg = this.generateThumbnail(inode, key, waiters).finally(() => this.jobs.delete(key));
    return { waiters, jpeg };
  }

  private async generateThumbnail(inode: number, key: string, waiters: Waiters): Promise<Buffer> {
    const { catalog, opener } = this.context;
    const entry = catalog.entries.findByInode(inode);
    const seekTimes = this.listSeekTimes(requireFound(entry && isFileEntry(entry) ? entry : undefined));
    // Open the file before taking a concurrency slot, so that a disk spinning up does not block other jobs.
    const file = await opener.open(inode);
    const { blobFd, fd = blobFd, extents } = file.reader;
    const descriptors = fd === undefined ? extents && { extents } : { fd };
    // A peer's copy has no file descriptor. The empty result is not cached, since a local copy may appear.
    if (!descriptors) {
      file.close();
      return Buffer.alloc(0);
    }
    const jpeg = await this.limitConcurrency(async () => {
      if (!waiters.some((isWaiting) => isWaiting()))
        throw new MidfsError('unavailable', 'all clients that requested this thumbnail have disconnected');
      for (const seconds of seekTimes) {
        const frame = await extractFrame(descriptors, seconds);
        if (frame.length > 0) return frame;
      }
      // ffmpeg fails alike on a missing image and a disk error. This read throws on a disk error, so that the
      // empty result is not cached.
      await file.read(new Uint8Array(1), 0);
      return Buffer.alloc(0);
    }).finally(() => file.close());
    await this.cache.put(key, jpeg);
    return jpeg;
  }

  private listSeekTimes({ name, contentId }: FileEntry): number[] {
    if (getFileType(name) !== 'video') return [0];
    const { duration } = JSON.parse(this.context.catalog.contents.getById(contentId).probeResult ?? '{}');
    return [...(duration ? [Number(duration) * SEEK_FRACTION] : FALLBACK_SEEK_SECONDS), 0];
  }
}
