import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryDirectory } from '../support/index.ts';

export const PIECE_LENGTH = 2 ** 15;

/** Returns a v1 torrent of `path`. */
export function runMktorrent(path: string): Buffer {
  const outputPath = join(createTemporaryDirectory(), 'output.torrent');
  execFileSync('mktorrent', ['-l', String(Math.log2(PIECE_LENGTH)), '-o', outputPath, path]);
  return readFileSync(outputPath);
}

/** Returns a torrent of `path`. `version` is `v1`, `v2` or `hybrid`. */
export function runLibtorrent(path: string, version: string): Buffer {
  const script = join(import.meta.dirname, 'make-torrent.py');
  // Debian installs python3-libtorrent for the system Python, which may not be the first on PATH.
  return execFileSync('/usr/bin/python3', [script, version, String(PIECE_LENGTH), path]);
}
