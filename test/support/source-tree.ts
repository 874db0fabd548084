import { chmodSync, linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flipByte, generateBytes, markSettled } from './files.ts';

/** A reproducible file. The recorded hashes in test/fixtures and test/golden depend on its bytes. */
export interface FileSpec {
  /** Seeds `size` pseudorandom bytes. Default: the file's path. */
  seed?: string;
  size?: number;
  /** The offset of one byte to invert. */
  invertedOffset?: number;
  text?: string;
  base64?: string;
  /** The path of an earlier file of the tree, to which this one is a hard link. */
  hardLinkTo?: string;
}

/** Files by relative path. */
export type SourceTree = Record<string, FileSpec>;

export function generateFileContent({
  seed = '',
  size = 2000,
  invertedOffset,
  text,
  base64,
}: FileSpec): Buffer {
  if (text !== undefined) return Buffer.from(text);
  if (base64 !== undefined) return Buffer.from(base64, 'base64');
  const bytes = generateBytes(seed, size);
  return invertedOffset === undefined ? bytes : flipByte(bytes, invertedOffset);
}

/** Writes `tree` below `root`, with fixed mtimes and with modes that do not depend on the umask. */
export function writeSourceTree(root: string, tree: SourceTree): void {
  for (const [relativePath, spec] of Object.entries(tree)) {
    const path = join(root, relativePath);
    mkdirSync(dirname(path), { recursive: true });
    for (let parent = dirname(path); parent.startsWith(root); parent = dirname(parent))
      chmodSync(parent, 0o755);
    if (spec.hardLinkTo) linkSync(join(root, spec.hardLinkTo), path);
    else writeFileSync(path, generateFileContent({ seed: relativePath, ...spec }));
    chmodSync(path, 0o644);
    markSettled(path);
  }
}
