import { opendirSync } from 'node:fs';
import { resolveSourceRoot } from '../../scanner/worker/resolve-root.js';
import { type BytePath, toPathBuffer } from '../../util/byte-path.js';
import { type SerializedError, serializeError } from '../../util/serialized-error.js';

// Runs as a child process, because a system call on a hung source may never return.

export type SourceProbeResult = { isEmpty: boolean } | SerializedError;

function probeSource(root: BytePath): SourceProbeResult {
  try {
    const directory = opendirSync(toPathBuffer(resolveSourceRoot(root).path));
    const isEmpty = directory.readSync() === null;
    directory.closeSync();
    return { isEmpty };
  } catch (error) {
    return serializeError(error);
  }
}

process.once('message', (root: BytePath) => process.send?.(probeSource(root)));
