import { readlinkSync } from 'node:fs';
import { sendHeartbeat } from '../../ipc/worker.js';
import { type BytePath, joinPath } from '../../util/byte-path.js';
import { toNodePath } from './stat-file.js';

/** Returns the text of each symbolic link in `names`. It does not access their targets. */
export function readLinkTargets(directory: BytePath, names: BytePath[]): Map<BytePath, BytePath> {
  const targets = new Map<BytePath, BytePath>();
  for (const name of names.sort()) {
    sendHeartbeat();
    try {
      targets.set(name, readlinkSync(toNodePath(joinPath(directory, name)), 'latin1') as BytePath);
    } catch {
      // The link was removed after the listing, or is unreadable. It is counted as skipped.
    }
  }
  return targets;
}
