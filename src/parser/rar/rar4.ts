// The block headers of RAR 1.5 to 4.
import { crc32 } from 'node:zlib';
import {
  type Block,
  createDamageError,
  FieldReader,
  type FileBlock,
  type MemberObstacle,
  RarError,
  readHeaderBytes,
  type VolumeInput,
} from './volume.js';

export const RAR4_SIGNATURE = Buffer.from('Rar!\x1a\x07\x00', 'latin1');

const BASE_HEADER_SIZE = 7;
const HAS_DATA = 0x8000;
const BLOCK_TYPE = { main: 0x73, file: 0x74, service: 0x7a, end: 0x7b };
const MAIN_FLAG = { encryptedHeaders: 0x80, firstVolume: 0x100 };
const END_FLAG = { nextVolume: 0x01, dataCrc: 0x02, volumeIndex: 0x08 };
const FILE_FLAG = {
  continuation: 0x01,
  continued: 0x02,
  encrypted: 0x04,
  directory: 0xe0,
  large: 0x100,
  unicode: 0x200,
  oldVersion: 0x800,
};
/** The main header without an embedded comment, which its CRC does not cover. */
const MAIN_HEADER_SIZE = 13;
const METHOD_STORED = 0x30;
const HOST_UNIX = 3;
const [S_IFMT, S_IFLNK] = [0o170000, 0o120000];

/** Decodes the UTF-16 name that follows the NUL in `field`, as differences from the 8-bit name before it. */
function decodeUnicodeName(field: Buffer, separatorIndex: number): Buffer {
  const encoded = new FieldReader(field, separatorIndex + 1);
  const highBits = encoded.readUint(1) << 8;
  const units: number[] = [];
  while (encoded.remainingBytes > 0) {
    const operations = encoded.readUint(1);
    for (let shift = 6; shift >= 0 && encoded.remainingBytes > 0; shift -= 2) {
      const operation = (operations >> shift) & 3;
      const operand = encoded.readUint(operation === 2 ? 2 : 1);
      if (operation < 3) {
        units.push(operation === 1 ? operand + highBits : operand);
        continue;
      }
      const delta = operand & 0x80 ? encoded.readUint(1) : undefined;
      for (const byte of field.subarray(units.length, units.length + (operand & 0x7f) + 2))
        units.push(delta === undefined ? byte : ((byte + delta) & 0xff) + highBits);
    }
  }
  return Buffer.from(units.map((unit) => String.fromCharCode(unit)).join(''));
}

function decodeName(field: Buffer, flags: number): Buffer {
  const separatorIndex = flags & FILE_FLAG.unicode ? field.indexOf(0) : -1;
  const name = separatorIndex < 0 ? field : decodeUnicodeName(field, separatorIndex);
  return Buffer.from(name.toString('latin1').replaceAll('\\', '/'), 'latin1');
}

/** Service blocks have the same layout. */
function parseFileHeader(fields: FieldReader, flags: number): FileBlock & { dataSize: number } {
  const [dataSize, unpackedSize] = [fields.readUint(4), fields.readUint(4)];
  const [hostSystem, dataCrc] = [fields.readUint(1), fields.readUint(4)];
  fields.readBytes(5); // The DOS time and the format version.
  const [method, nameSize, attributes] = [fields.readUint(1), fields.readUint(2), fields.readUint(4)];
  const readHighBits = () => (flags & FILE_FLAG.large ? fields.readUint(4) * 2 ** 32 : 0);
  let obstacle: MemberObstacle | undefined;
  if (flags & FILE_FLAG.encrypted) obstacle = 'encrypted';
  else if (method !== METHOD_STORED) obstacle = 'compressed';
  else if (hostSystem === HOST_UNIX && (attributes & S_IFMT) === S_IFLNK) obstacle = 'link';
  return {
    type: 'file',
    dataSize: dataSize + readHighBits(),
    unpackedSize: unpackedSize + readHighBits(),
    name: decodeName(fields.readBytes(nameSize), flags),
    crc32: dataCrc,
    isFile: (flags & FILE_FLAG.directory) !== FILE_FLAG.directory && !(flags & FILE_FLAG.oldVersion),
    obstacle,
    isContinuation: (flags & FILE_FLAG.continuation) !== 0,
    isContinued: (flags & FILE_FLAG.continued) !== 0,
  };
}

export function readRar4Block(input: VolumeInput, position: number): Block {
  const base = readHeaderBytes(input, position, BASE_HEADER_SIZE);
  const [type, flags, headerSize] = [base.readUInt8(2), base.readUInt16LE(3), base.readUInt16LE(5)];
  if (headerSize < BASE_HEADER_SIZE) throw createDamageError(`a header has size ${headerSize}`);
  const header = readHeaderBytes(input, position, headerSize);
  const hasValidCrc = (end: number) => (crc32(header.subarray(2, end)) & 0xffff) === base.readUInt16LE(0);
  // Other blocks only need to be skipped, and the CRC of some old ones covers a different range.
  const isChecked = Object.values(BLOCK_TYPE).includes(type);
  if (isChecked && !hasValidCrc(headerSize) && !(type === BLOCK_TYPE.main && hasValidCrc(MAIN_HEADER_SIZE)))
    throw createDamageError('a header has a wrong CRC');

  const fields = new FieldReader(header, BASE_HEADER_SIZE);
  if (type === BLOCK_TYPE.file) return { ...parseFileHeader(fields, flags), headerSize };
  if (type === BLOCK_TYPE.service)
    return { type: 'other', headerSize, dataSize: parseFileHeader(fields, flags).dataSize };
  const sizes = { headerSize, dataSize: flags & HAS_DATA ? fields.readUint(4) : 0 };
  if (type === BLOCK_TYPE.main) {
    if (flags & MAIN_FLAG.encryptedHeaders) throw new RarError('is encrypted');
    return { type: 'main', volumeIndex: flags & MAIN_FLAG.firstVolume ? 0 : undefined, ...sizes };
  }
  if (type !== BLOCK_TYPE.end) return { type: 'other', ...sizes };
  if (flags & END_FLAG.dataCrc) fields.readBytes(4);
  const volumeIndex = flags & END_FLAG.volumeIndex ? fields.readUint(2) : undefined;
  return { type: 'end', hasNextVolume: (flags & END_FLAG.nextVolume) !== 0, volumeIndex, ...sizes };
}
