import { type BigIntStats, constants, fstatSync } from 'node:fs';
import { descriptorReader, type SyncReader } from '../hashing/reader.js';
import { AT_FDCWD, close, O_CLOEXEC, O_PATH, openat, toCString } from '../linux/libc.js';
import { type FileStat, isSameVersion, toFileStat } from '../model/file-stat.js';
import { type BytePath, splitBytePath } from '../util/byte-path.js';
import { ChangedError } from '../util/errors.js';

/** The location of a copy. Only `root` may contain symbolic links. */
export interface SourcePath {
  root: BytePath;
  path: BytePath;
}

export interface SourceFile {
  fd: number;
  stats: BigIntStats;
  stat: FileStat;
  reader: SyncReader;
}

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_NOCTTY } = constants;

/**
 * Opens one path component at a time, so that a symbolic link cannot redirect the path outside the source.
 * `O_NONBLOCK` prevents blocking if a FIFO has replaced the file.
 */
export function openBeneath({ root, path }: SourcePath): number {
  const names = splitBytePath(path);
  let fd = openat(AT_FDCWD, toCString(root), O_PATH | O_DIRECTORY | O_CLOEXEC, 0);
  for (const [index, name] of names.entries()) {
    const flags = index === names.length - 1 ? O_RDONLY | O_NONBLOCK | O_NOCTTY : O_PATH | O_DIRECTORY;
    const parentFd = fd;
    try {
      fd = openat(parentFd, toCString(name), flags | O_NOFOLLOW | O_CLOEXEC, 0);
    } finally {
      close(parentFd);
    }
  }
  return fd;
}

/** `expected` only determines whether the file system has stable inode numbers. */
export function toSourceFile(fd: number, expected: FileStat): SourceFile {
  const stats = fstatSync(fd, { bigint: true });
  if (!stats.isFile()) throw new ChangedError('is no longer a regular file');
  const fileStat = toFileStat(stats, expected.fileId !== '');
  return { fd, stats, stat: fileStat, reader: descriptorReader(fd, fileStat.size) };
}

/**
 * Calls `callback` with the open file. Throws `ChangedError` if its stat is not `expected`, before or after.
 */
export async function withUnchangedFile<Result>(
  sourcePath: SourcePath,
  expected: FileStat,
  callback: (file: SourceFile) => Result | Promise<Result>,
): Promise<Result> {
  const fd = openBeneath(sourcePath);
  const assertUnchanged = () => {
    const file = toSourceFile(fd, expected);
    if (!isSameVersion(expected, file.stat)) throw new ChangedError('changed while it was being read');
    return file;
  };
  try {
    const result = await callback(assertUnchanged());
    assertUnchanged();
    return result;
  } finally {
    close(fd);
  }
}
