import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getErrorMessage } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';

const MAX_FILE_COUNT = 20_000;
const WRITES_PER_EVICTION = 500;

/** Stores one file per thumbnail, keyed by content. The directory may be deleted at any time. */
export class ThumbnailCache {
  private writeCount = 0;

  constructor(
    private readonly directory: string,
    private readonly maxFileCount = MAX_FILE_COUNT,
  ) {}

  /** An empty buffer records that the content has no image; undefined is a cache miss. */
  get(key: string): Promise<Buffer | undefined> {
    return readFile(join(this.directory, key)).catch(() => undefined);
  }

  /** Logs errors instead of throwing, since the thumbnail can be served without being cached. */
  async put(key: string, jpeg: Buffer): Promise<void> {
    const file = join(this.directory, key);
    try {
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      if (this.writeCount++ % WRITES_PER_EVICTION === 0) await this.evictOldest();
      await writeFile(`${file}.new`, jpeg, { flush: true });
      await rename(`${file}.new`, file);
    } catch (error) {
      logMessage(`cannot write thumbnail cache file ${file}: ${getErrorMessage(error)}`);
    }
  }

  private async evictOldest(): Promise<void> {
    const files = (await readdir(this.directory)).map((name) => join(this.directory, name));
    if (files.length <= this.maxFileCount) return;
    const fileTimes: [file: string, mtimeMs: number][] = [];
    for (const file of files) fileTimes.push([file, (await stat(file).catch(() => undefined))?.mtimeMs ?? 0]);
    const evictedFiles = fileTimes.sort((left, right) => right[1] - left[1]).slice(this.maxFileCount);
    for (const [file] of evictedFiles) await rm(file, { force: true });
  }
}
