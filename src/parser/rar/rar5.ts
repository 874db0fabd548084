// The block headers of RAR 5 and later.
import { crc32 } from 'node:zlib';
import {
  type Block,
  createDamageError,
  FieldReader,
  type FileBlock,
  MAX_HEADER_BYTES,
  type MemberObstacle,
  RarError,
  readHeaderBytes,
  type VolumeInput,
} from './volume.js';

export const RAR5_SIGNATURE = Buffer.from('Rar!\x1a\x07\x01\x00', 'latin1');

const CRC_SIZE = 4;
/** The CRC and a size of three bytes. No header is shorter. */
const MIN_HEADER_SIZE = 7;
const BLOCK_TYPE = { main: 1, file: 2, encryption: 4, end: 5 };
const BLOCK_FLAG = { extraArea: 0x01, data: 0x02, continuation: 0x08, continued: 0x10 };
const MAIN_FLAG = { volumeIndex: 0x02 };
const END_FLAG = { nextVolume: 0x01 };
const FILE_FLAG = { directory: 0x01, mtime: 0x02, crc32: 0x04, unknownSize: 0x08 };
const RECORD_TYPE = { encryption: 1, oldVersion: 4, link: 5 };

function listRecordTypes(extraArea: FieldReader): Set<number> {
  const types = new Set<number>();
  while (extraArea.remainingBytes > 0)
    types.add(new FieldReader(extraArea.readBytes(extraArea.readVint())).readVint());
  return types;
}

function parseFileHeader(fields: FieldReader, blockFlags: number, extraSize: number): FileBlock {
  const [flags, unpackedSize] = [fields.readVint(), fields.readVint()];
  fields.readVint(); // The attributes.
  if (flags & FILE_FLAG.mtime) fields.readBytes(4);
  const dataCrc = flags & FILE_FLAG.crc32 ? fields.readUint(4) : undefined;
  const method = (fields.readVint() >> 7) & 7;
  fields.readVint(); // The host system.
  const name = fields.readBytes(fields.readVint());
  // The extra area ends the header. A later format version may add fields before it.
  fields.readBytes(Math.max(0, fields.remainingBytes - extraSize));
  const recordTypes = listRecordTypes(new FieldReader(fields.readBytes(extraSize)));
  let obstacle: MemberObstacle | undefined;
  if (recordTypes.has(RECORD_TYPE.encryption)) obstacle = 'encrypted';
  else if (recordTypes.has(RECORD_TYPE.link)) obstacle = 'link';
  else if (method !== 0) obstacle = 'compressed';
  else if (flags & FILE_FLAG.unknownSize) obstacle = 'unknown-size';
  return {
    type: 'file',
    name,
    unpackedSize,
    crc32: dataCrc,
    isFile: !(flags & FILE_FLAG.directory) && !recordTypes.has(RECORD_TYPE.oldVersion),
    obstacle,
    isContinuation: (blockFlags & BLOCK_FLAG.continuation) !== 0,
    isContinued: (blockFlags & BLOCK_FLAG.continued) !== 0,
  };
}

export function readRar5Block(input: VolumeInput, position: number): Block {
  const prefix = new FieldReader(readHeaderBytes(input, position, MIN_HEADER_SIZE));
  const expectedCrc = prefix.readUint(CRC_SIZE);
  const bodySize = prefix.readVint();
  if (bodySize > MAX_HEADER_BYTES)
    throw createDamageError(`a header has ${bodySize} bytes, and the limit is ${MAX_HEADER_BYTES}`);
  const headerSize = prefix.position + bodySize;
  const header = readHeaderBytes(input, position, headerSize);
  if (crc32(header.subarray(CRC_SIZE)) !== expectedCrc) throw createDamageError('a header has a wrong CRC');

  const fields = new FieldReader(header, prefix.position);
  const [type, flags] = [fields.readVint(), fields.readVint()];
  const extraSize = flags & BLOCK_FLAG.extraArea ? fields.readVint() : 0;
  const sizes = { headerSize, dataSize: flags & BLOCK_FLAG.data ? fields.readVint() : 0 };
  switch (type) {
    case BLOCK_TYPE.encryption:
      throw new RarError('is encrypted');
    case BLOCK_TYPE.file:
      return { ...parseFileHeader(fields, flags, extraSize), ...sizes };
    case BLOCK_TYPE.end:
      return { type: 'end', hasNextVolume: (fields.readVint() & END_FLAG.nextVolume) !== 0, ...sizes };
    case BLOCK_TYPE.main: {
      const volumeIndex = fields.readVint() & MAIN_FLAG.volumeIndex ? fields.readVint() : 0;
      return { type: 'main', volumeIndex, ...sizes };
    }
    default:
      return { type: 'other', ...sizes };
  }
}
