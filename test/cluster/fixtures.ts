import { cidOf } from '../../src/hashing/cid.js';
import { computeQuickDigestsSync } from '../../src/hashing/quick-digests.js';
import { bytesReader } from '../../src/hashing/reader.js';
import { generateLargeContent } from '../support/index.ts';

export const getMoviePath = (title: string, year: number) =>
  `Movies/${title} (${year})/${title} (${year}).mkv`;

export const HEAT = getMoviePath('Heat', 1995);
export const ALIEN = getMoviePath('Alien', 1979);

export const LARGE_CONTENT = generateLargeContent('big');

export function computeQuickHashes(bytes: Buffer) {
  const { midhash, fingerprint } = computeQuickDigestsSync(bytesReader(bytes));
  return { midhash: midhash.toString('hex'), fingerprint: fingerprint.toString('hex') };
}

export const computeMidhashCid = (bytes: Buffer) => cidOf('midhash', computeQuickHashes(bytes).midhash);
