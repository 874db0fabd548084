import { hash } from 'node:crypto';
import { computeQuickDigestsSync } from '../../hashing/quick-digests.js';
import { bytesReader, readFullySync, type SyncReader } from '../../hashing/reader.js';
import { MAX_FULLY_HASHED_SIZE, MIB } from '../../hashing/sampling.js';
import { sendHeartbeat } from '../../ipc/worker.js';
import type { Content } from '../../model/content.js';
import type { FileStat } from '../../model/file-stat.js';
import { type CopyPath, withCopyReader, withUnchangedCopy } from '../../storage/copy-file.js';
import { ChangedError } from '../../util/errors.js';

function readAllBytes(reader: SyncReader, size: number): Uint8Array {
  if (reader.size !== size) throw new ChangedError(`has size ${reader.size}, expected ${size}`);
  const bytes = new Uint8Array(size);
  for (let position = 0; position < size; position += MIB) {
    readFullySync(reader, bytes.subarray(position, position + MIB), position);
    sendHeartbeat();
  }
  return bytes;
}

/** Returns the bytes of `copy`. Throws `ChangedError` unless they have each of the `expected` hashes. */
export async function readSidecar(
  copy: CopyPath & FileStat,
  expected: Pick<Content, 'midhash' | 'sha256'>,
): Promise<Uint8Array> {
  // The midhash of a small file covers every byte, so its `stat` need not match.
  const bytes =
    copy.size <= MAX_FULLY_HASHED_SIZE
      ? withCopyReader(copy, (reader) => readAllBytes(reader, copy.size))
      : await withUnchangedCopy(copy, copy, ({ reader }) => readAllBytes(reader, copy.size));
  if (
    computeQuickDigestsSync(bytesReader(bytes)).midhash.toString('hex') !== expected.midhash ||
    (expected.sha256 !== null && hash('sha256', bytes) !== expected.sha256)
  )
    throw new ChangedError('no longer matches its cataloged hashes');
  return bytes;
}
