import { isUtf8 } from 'node:buffer';
import type { Algorithm } from '../../contracts/algorithms.js';
import type { HashOutput } from '../../contracts/command-output.js';
import type { FilePath } from '../../hashing/hash-file.js';
import type { Hashes } from '../../hashing/hash-reader.js';
import { formatChecksumLine, formatTaggedLine } from './checksum-line.js';

/** Printed as the `bt2-root` of an empty file, which has none. */
const MISSING_DIGEST = '-';

export function formatTextLines(path: FilePath, hashes: Hashes, algorithms: Algorithm[]): Buffer[] {
  return algorithms.map((algorithm) => {
    const digest = hashes[algorithm] ?? MISSING_DIGEST;
    return algorithms.length === 1
      ? formatChecksumLine(digest, path)
      : formatTaggedLine(algorithm, digest, path);
  });
}

export function formatJsonLines(path: FilePath, hashes: Hashes, algorithms: Algorithm[]): Buffer[] {
  const output: HashOutput = {
    path: path.toString(),
    pathBase64: typeof path === 'string' || isUtf8(path) ? undefined : path.toString('base64'),
    size: hashes.size,
    hashes: Object.fromEntries(algorithms.map((algorithm) => [algorithm, hashes[algorithm]])),
    hash_version: hashes.hash_version,
  };
  return [Buffer.from(`${JSON.stringify(output)}\n`)];
}
