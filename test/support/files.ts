import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const MIB = 2 ** 20;

/** The default mtime of a fixture: older than any settle time, so a scan reads the file immediately. */
export const SETTLED_MTIME = new Date('2020-01-02T03:04:05Z');

/** An offset in `generateLargeContent` that the fingerprint reads and the midhash does not. */
export const HEADER_OFFSET = 10;
/** An offset in `generateLargeContent` that neither quick hash reads. */
export const UNSAMPLED_OFFSET = MIB / 2;

/** A number stands for that many random bytes. */
export type FileContent = number | string | Uint8Array;

/** Contents by relative path, or a list of relative paths that each get `generateBytes(path)`. */
export type FileSet = string[] | Record<string, FileContent>;

/**
 * Returns deterministic bytes for `seed`. They never repeat, so a read at a wrong offset is detected. The
 * hashes recorded in test/golden and test/fixtures depend on them.
 */
export const generateBytes = (seed: string, size = 2000) =>
  createCipheriv('aes-256-ctr', hash('sha256', seed, 'buffer'), Buffer.alloc(16)).update(Buffer.alloc(size));

/** Returns deterministic content that is too large for the quick hashes to read completely. */
export const generateLargeContent = (seed: string) => generateBytes(seed, 3 * MIB);

export const generateFileSet = (fileCount: number, getPath: (index: number) => string, size = 64) =>
  Object.fromEntries(Array.from({ length: fileCount }, (_, index) => [getPath(index), size]));

/** Returns a copy of `bytes` with the byte at `offset` inverted. */
export function flipByte(bytes: Buffer, offset: number): Buffer {
  const copy = Buffer.from(bytes);
  copy.writeUInt8(copy.readUInt8(offset) ^ 0xff, offset);
  return copy;
}

export function markSettled(path: string | Buffer): void {
  utimesSync(path, SETTLED_MTIME, SETTLED_MTIME);
}

/** Writes a file, creating its parent directories, and returns `path`. */
export function writeFixture(
  path: string,
  content: FileContent = generateBytes(path),
  mtime = SETTLED_MTIME,
) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'number' ? randomBytes(content) : content);
  utimesSync(path, mtime, mtime);
  return path;
}

/** Creates `directory` with `files` in it, and returns `directory`. */
export function writeFixtures(directory: string, files: FileSet): string {
  mkdirSync(directory, { recursive: true });
  if (Array.isArray(files))
    for (const path of files) writeFixture(join(directory, path), generateBytes(path));
  else for (const [path, content] of Object.entries(files)) writeFixture(join(directory, path), content);
  return directory;
}
