import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Hashes } from '../../src/index.js';
import { createTemporaryDirectory } from '../support/index.ts';

/** Generated with Python's hashlib, b3sum and libtorrent. */
export const VECTORS: (Hashes & { input: string; 'sha256-cid': string })[] = readFileSync(
  new URL('vectors.jsonl', import.meta.url),
  'utf8',
)
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

let cachedStream = Buffer.alloc(0);

/** Returns the first `size` bytes of SHA-256(0) || SHA-256(1) || ..., with 8-byte big-endian counters. */
export function generateHashStream(size: number): Buffer {
  if (size > cachedStream.length) {
    const extendedStream = Buffer.alloc(Math.ceil(size / 32) * 32);
    const counter = Buffer.alloc(8);
    for (let offset = cachedStream.copy(extendedStream); offset < size; offset += 32) {
      counter.writeUInt32BE(offset / 32, 4);
      extendedStream.write(hash('sha256', counter, 'hex'), offset, 'hex');
    }
    cachedStream = extendedStream;
  }
  return Buffer.from(cachedStream.subarray(0, size));
}

/** Faster than `generateHashStream`. Its period is prime, so no two chunks of a file are equal. */
export const generateNoise = (size: number): Buffer => Buffer.alloc(size, generateHashStream(100_003));

export function generateVectorInput(input: string): Buffer {
  const [kind, argument = ''] = input.split(':');
  if (kind === 'stream') return generateHashStream(Number(argument));
  return kind === 'zeros' ? Buffer.alloc(Number(argument)) : Buffer.from(argument);
}

export const createTemporaryFile = (bytes: string | Uint8Array): string =>
  join(createTemporaryDirectory({ file: bytes }), 'file');

/** Returns the URL of a module in dist/, for worker threads and child processes, which cannot load src/. */
export const getCompiledModuleUrl = (module: string): string =>
  new URL(`../../dist/${module}`, import.meta.url).href;
