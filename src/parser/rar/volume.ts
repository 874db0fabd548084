// The types and limits that the RAR4 and RAR5 header parsers share.
import { MidfsError } from '../../util/errors.js';

/** The subfile list of a set with this many volumes still fits in one ffmpeg argument. */
export const MAX_VOLUMES = 2000;
export const MAX_MEMBERS = 10_000;
/** The limit of the RAR5 format. A RAR4 header has at most 64 KiB. */
export const MAX_HEADER_BYTES = 2 * 2 ** 20;
/** Limits the work for a set: its block count, and the total size of its headers. */
export const MAX_BLOCKS = 100_000;
export const MAX_TOTAL_HEADER_BYTES = 64 * 2 ** 20;

/** A set that cannot be read. The message completes the sentence "The RAR set is skipped because it ...". */
export class RarError extends MidfsError {
  constructor(reason: string) {
    super('unprocessable', reason);
  }
}

export const createDamageError = (detail: string) => new RarError(`is damaged: ${detail}`);

export interface VolumeInput {
  size: number;
  /** Returns exactly `length` bytes. The range is always within `size`. */
  readBytes(position: number, length: number): Buffer;
}

/** Why a member's bytes are not a plain range of its volumes. */
export type MemberObstacle = 'compressed' | 'encrypted' | 'link' | 'unknown-size';

/** The part of one member that is in one volume. */
export interface FileBlock {
  type: 'file';
  /** Untrusted bytes, with `/` between components. */
  name: Buffer;
  unpackedSize: number;
  /** Covers the whole member in its last part, and only this part in the others. */
  crc32: number | undefined;
  /** False for a directory, and for a superseded version of a file. */
  isFile: boolean;
  obstacle: MemberObstacle | undefined;
  isContinuation: boolean;
  isContinued: boolean;
}

/** `volumeIndex` counts from 0, and is undefined if the header does not state it. */
export type BlockContent =
  | FileBlock
  | { type: 'main'; volumeIndex: number | undefined }
  | { type: 'end'; hasNextVolume: boolean; volumeIndex?: number }
  | { type: 'other' };

export type Block = BlockContent & { headerSize: number; dataSize: number };

/** Reads a header's bytes, or throws a `RarError` if the volume ends before them. */
export function readHeaderBytes(input: VolumeInput, position: number, length: number): Buffer {
  if (position + length > input.size) throw new RarError('is incomplete: a header is truncated');
  const bytes = input.readBytes(position, length);
  if (!bytes.some(Boolean)) throw new RarError('is incomplete: a header has not been written');
  return bytes;
}

/** Reads the little-endian fields of a header in order. Throws a `RarError` past its end. */
export class FieldReader {
  constructor(
    private readonly bytes: Buffer,
    public position = 0,
  ) {}

  get remainingBytes(): number {
    return this.bytes.length - this.position;
  }

  readBytes(length: number): Buffer {
    if (length > this.remainingBytes) throw createDamageError('a field extends past the end of its header');
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }

  readUint(byteCount: 1 | 2 | 4): number {
    return this.readBytes(byteCount).readUIntLE(0, byteCount);
  }

  /** Reads a RAR5 variable-length integer. A value above 2^53 is inexact, and fails every size check. */
  readVint(): number {
    let value = 0;
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.readUint(1);
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw createDamageError('an integer in a header is longer than 10 bytes');
  }
}
