import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PackageSnapshot } from '../ipc/package-snapshot.js';
import { createSealedFile } from '../linux/descriptors.js';

/**
 * Copies the built program into a sealed memory file, which all processes of the daemon share. A copy in the
 * state directory would let the unprivileged indexer change the code that the privileged FUSE server runs.
 */
export function createPackageSnapshot(): PackageSnapshot {
  const buildDirectory = fileURLToPath(new URL('..', import.meta.url));
  const builtFiles = readdirSync(buildDirectory, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name));
  const ranges: PackageSnapshot['ranges'] = {};
  const fd = createSealedFile('midfs-package', (writableFd) => {
    let position = 0;
    for (const path of [join(buildDirectory, '../package.json'), ...builtFiles]) {
      const bytes = readFileSync(path);
      writeFileSync(writableFd, bytes);
      ranges[path] = [position, bytes.length];
      position += bytes.length;
    }
  });
  return { fd, ranges };
}
