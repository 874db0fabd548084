import { computeQuickDigestsSync } from '../hashing/quick-digests.js';
import { allocateReadBuffer } from '../hashing/read-buffer.js';
import { descriptorReader, readFullySync } from '../hashing/reader.js';
import { registerTasks } from '../ipc/worker.js';
import { readFileAccess } from '../linux/acl.js';
import { close } from '../linux/libc.js';
import type { Access } from '../model/access.js';
import { type FileStat, isSameVersion } from '../model/file-stat.js';
import { ChangedError } from '../util/errors.js';
import { readAncestorAccess } from './ancestor-access.js';
import type { OpenExtent } from './extents.js';
import { getMountSupport, type MountSupport } from './mount-support.js';
import { openBeneath, type SourcePath, toSourceFile } from './source-file.js';
import { checkVolumes, openMember, readSlices } from './volume-tasks.js';
import { writeReply } from './write-reply.js';

/** The catalog's record of a copy. The hashes are null for an incomplete copy. */
export interface ExpectedFile {
  stat: FileStat;
  midhash: string | null;
  fingerprint: string | null;
}

export interface CheckedFile {
  fd: number;
  stat: FileStat;
  /** Set only if the file's stat differs from the expected one. */
  access?: Access;
}

/** A different stat may only mean a new hard link or timestamp, so the quick hashes are then compared. */
function checkFile(fd: number, expected: ExpectedFile): CheckedFile {
  const { stat: fileStat, stats, reader } = toSourceFile(fd, expected.stat);
  if (isSameVersion(expected.stat, fileStat)) return { fd, stat: fileStat };
  if (fileStat.size !== expected.stat.size)
    throw new ChangedError(`has size ${fileStat.size}, expected ${expected.stat.size}`);
  if (expected.midhash !== null) {
    const { midhash, fingerprint } = computeQuickDigestsSync(reader);
    if (midhash.toString('hex') !== expected.midhash || fingerprint.toString('hex') !== expected.fingerprint)
      throw new ChangedError('no longer matches its cataloged midhash and fingerprint');
  }
  return { fd, stat: fileStat, access: readFileAccess(fd, stats) };
}

function openFile(sourcePath: SourcePath, expected: ExpectedFile): CheckedFile & { mount: MountSupport } {
  const fd = openBeneath(sourcePath);
  try {
    return { ...checkFile(fd, expected), mount: getMountSupport(fd) };
  } catch (error) {
    close(fd);
    throw error;
  }
}

/** Fills `target`, which must be shared memory, or throws. */
function readRange(fd: number, position: number, target: Uint8Array): void {
  readFullySync(descriptorReader(fd, position + target.length), target, position);
}

let scratchBuffer = allocateReadBuffer(0);

/** Writes `header` and `length` bytes to `outputFd` in one call, without passing them to the main thread. */
function writeDataToFd(
  length: number,
  outputFd: number,
  header: number[],
  readData: (target: Uint8Array) => void,
): void {
  const totalLength = header.length + length;
  if (scratchBuffer.length < totalLength) scratchBuffer = allocateReadBuffer(totalLength);
  scratchBuffer.set(header);
  readData(scratchBuffer.subarray(header.length, totalLength));
  writeReply(outputFd, [scratchBuffer.subarray(0, totalLength)]);
}

const writeRangeToFd = (fd: number, position: number, length: number, outputFd: number, header: number[]) =>
  writeDataToFd(length, outputFd, header, (target) => readRange(fd, position, target));

const writeSlicesToFd = (slices: OpenExtent[], length: number, outputFd: number, header: number[]) =>
  writeDataToFd(length, outputFd, header, (target) => readSlices(slices, target));

function closeFiles(fds: number[]): void {
  for (const fd of fds) close(fd);
}

const tasks = {
  readAncestorAccess,
  openFile,
  checkFile,
  readRange,
  writeRangeToFd,
  closeFiles,
  openMember,
  checkVolumes,
  readSlices,
  writeSlicesToFd,
};
export type ReadWorkerTasks = typeof tasks;
registerTasks(tasks);
