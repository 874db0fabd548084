import { createHash } from 'node:crypto';
import { allocateReadBuffer } from './read-buffer.js';
import { type Reader, type ReadGenerator, runReads, runReadsSync, type SyncReader } from './reader.js';
import { MIB, splitRange } from './sampling.js';

export const PIECE_HASH_BYTES = 20;

/** The torrent fields that `checkPieces` uses. */
export interface PieceLayout {
  pieceLength: number;
}

/** The file fields that `checkPieces` uses. They are plain data, so they can be posted to a thread. */
export interface PieceFileLayout {
  length: number;
  /** The file's offset in the concatenation of the torrent's files. Absent in a v2-only torrent. */
  start?: number;
  /** The concatenated SHA-1 digests of the interior pieces. Absent in a v2-only torrent. */
  pieceHashes?: Uint8Array;
}

/** The match is certain when `interior > 0` and `matched === interior`. */
export interface PieceCheck {
  /** The number of pieces entirely inside the file. Pieces that overlap another file are not checked. */
  interior: number;
  matched: number;
}

export interface PieceCheckOptions {
  /**
   * The number of evenly spaced pieces (at least 2) to check first. If none matches, the check stops with
   * `matched: 0`. By default every piece is checked.
   */
  giveUpAfter?: number;
  /** Called after each read. It may throw to cancel. */
  onChunk?: (position: number, length: number) => void;
}

/** Returns the index of the first piece that lies entirely inside a file, and the number of such pieces. */
export function getInteriorPieceRange(start: number, length: number, pieceLength: number) {
  const first = Math.ceil(start / pieceLength);
  return { first, count: Math.max(0, Math.floor((start + length) / pieceLength) - first) };
}

/** Returns up to `sampleCount` distinct indexes, evenly spaced from 0 to `count - 1`. */
function selectEvenlySpacedIndexes(sampleCount: number, count: number): Set<number> {
  const length = Math.min(Math.max(2, Math.floor(sampleCount)), count);
  const step = (count - 1) / Math.max(1, length - 1);
  return new Set(Array.from({ length }, (_, index) => Math.round(index * step)));
}

function* countMatchingPieces(
  size: number,
  { pieceLength }: PieceLayout,
  { length, start, pieceHashes }: PieceFileLayout,
  { giveUpAfter, onChunk }: PieceCheckOptions,
): ReadGenerator<PieceCheck> {
  if (start === undefined || !pieceHashes) return { interior: 0, matched: 0 };
  const { first, count: interior } = getInteriorPieceRange(start, length, pieceLength);
  if (pieceHashes.length !== interior * PIECE_HASH_BYTES)
    throw new RangeError(
      `pieceHashes must have ${interior * PIECE_HASH_BYTES} bytes for ${interior} pieces, got ${pieceHashes.length}`,
    );
  if (size !== length) return { interior, matched: 0 };

  const buffer = allocateReadBuffer(Math.min(MIB, pieceLength));
  const isPieceMatch = function* (index: number): ReadGenerator<boolean> {
    const hash = createHash('sha1');
    const position = (first + index) * pieceLength - start;
    for (const part of splitRange({ position, length: pieceLength }, MIB)) {
      const chunk = buffer.subarray(0, part.length);
      yield [chunk, part.position];
      onChunk?.(part.position, part.length);
      hash.update(chunk);
    }
    const expected = pieceHashes.subarray(index * PIECE_HASH_BYTES, (index + 1) * PIECE_HASH_BYTES);
    return hash.digest().equals(expected);
  };

  let matched = 0;
  const sampledIndexes =
    giveUpAfter === undefined ? new Set<number>() : selectEvenlySpacedIndexes(giveUpAfter, interior);
  for (const index of sampledIndexes) if (yield* isPieceMatch(index)) matched++;
  if (sampledIndexes.size > 0 && matched === 0) return { interior, matched };
  for (let index = 0; index < interior; index++)
    if (!sampledIndexes.has(index) && (yield* isPieceMatch(index))) matched++;
  return { interior, matched };
}

/**
 * Counts the v1 pieces of `file` that match the bytes of `reader`. If the sizes differ, none matches. A
 * v2-only torrent has no v1 pieces: compare `file.piecesRoot` with the `bt2-root` hash instead.
 */
export function checkPiecesSync(
  reader: SyncReader,
  torrent: PieceLayout,
  file: PieceFileLayout,
  options: PieceCheckOptions = {},
): PieceCheck {
  return runReadsSync(reader, countMatchingPieces(reader.size, torrent, file, options));
}

/** The asynchronous form of `checkPiecesSync`. */
export function checkPieces(
  reader: Reader,
  torrent: PieceLayout,
  file: PieceFileLayout,
  options: PieceCheckOptions = {},
): Promise<PieceCheck> {
  return runReads(reader, countMatchingPieces(reader.size, torrent, file, options));
}
