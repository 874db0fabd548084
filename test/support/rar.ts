// Writes stored RAR sets. The RAR program is not free software, so `unar` verifies these instead.
import { crc32 } from 'node:zlib';

export interface RarMemberSpec {
  /** A buffer is written unchanged. */
  name: string | Buffer;
  content: Buffer;
  /** These set only the header's flags. The data is still stored. */
  isCompressed?: boolean;
  isEncrypted?: boolean;
  isDirectory?: boolean;
  isLink?: boolean;
}

export interface RarOptions {
  format?: 4 | 5;
  /** `old` is `.rar`, `.r00`, `.r01`. Default: `old` for RAR4, and `parts` for RAR5. */
  naming?: 'old' | 'parts';
  /** The data bytes in each volume. */
  volumeBytes?: number;
}

interface Part extends RarMemberSpec {
  data: Buffer;
  isContinuation: boolean;
  isContinued: boolean;
}

export function encodeUint(value: number, byteCount: number): Buffer {
  const bytes = Buffer.alloc(byteCount);
  bytes.writeUIntLE(value, 0, byteCount);
  return bytes;
}

export function encodeVints(...values: number[]): Buffer {
  const bytes: number[] = [];
  for (let value of values) {
    for (; value >= 0x80; value = Math.floor(value / 0x80)) bytes.push((value % 0x80) | 0x80);
    bytes.push(value);
  }
  return Buffer.from(bytes);
}

export function encodeRar4Header(type: number, flags: number, ...fields: Buffer[]): Buffer {
  const body = Buffer.concat(fields);
  const header = Buffer.concat([Buffer.of(type), encodeUint(flags, 2), encodeUint(body.length + 7, 2), body]);
  return Buffer.concat([encodeUint(crc32(header) & 0xffff, 2), header]);
}

export function encodeRar5Header(...fields: Buffer[]): Buffer {
  const body = Buffer.concat(fields);
  const header = Buffer.concat([encodeVints(body.length), body]);
  return Buffer.concat([encodeUint(crc32(header), 4), header]);
}

const sumFlags = (...flags: [boolean | undefined, number][]) =>
  flags.reduce((sum, [isSet, flag]) => sum + (isSet ? flag : 0), 0);
const encodeDataCrc = (part: Part) => encodeUint(crc32(part.isContinued ? part.data : part.content), 4);
const getMode = (part: Part) => (part.isDirectory ? 0o40755 : part.isLink ? 0o120777 : 0o100644);

function encodeRar4Volume(parts: Part[], index: number, volumeCount: number, naming: RarOptions['naming']) {
  const isSet = volumeCount > 1;
  const mainFlags = sumFlags([isSet, 0x01], [naming === 'parts', 0x10], [isSet && index === 0, 0x100]);
  const blocks = parts.flatMap((part) => {
    const name = typeof part.name === 'string' ? Buffer.from(part.name.replaceAll('/', '\\')) : part.name;
    const flags = sumFlags(
      [part.isContinuation, 0x01],
      [part.isContinued, 0x02],
      [part.isEncrypted, 0x04],
      [part.isDirectory, 0xe0],
      [name.some((byte) => byte === 0 || byte > 0x7f), 0x200],
    );
    const header = encodeRar4Header(
      0x74,
      0x8000 + flags,
      encodeUint(part.data.length, 4),
      encodeUint(part.content.length, 4),
      Buffer.of(3),
      encodeDataCrc(part),
      encodeUint(0x50210000, 4),
      Buffer.of(20, part.isCompressed ? 0x33 : 0x30),
      encodeUint(name.length, 2),
      encodeUint(getMode(part), 4),
      name,
    );
    return [header, part.data];
  });
  const end = encodeRar4Header(0x7b, index < volumeCount - 1 ? 0x01 : 0);
  return [
    Buffer.from('Rar!\x1a\x07\x00'),
    encodeRar4Header(0x73, mainFlags, Buffer.alloc(6)),
    ...blocks,
    end,
  ];
}

function encodeRar5Volume(parts: Part[], index: number, volumeCount: number) {
  const mainFields = index > 0 ? [0x03, index] : [volumeCount > 1 ? 0x01 : 0];
  const blocks = parts.flatMap((part) => {
    const name = Buffer.from(part.name);
    const extraArea = part.isEncrypted ? encodeVints(1, 1) : part.isLink ? encodeVints(1, 5) : undefined;
    const flags = sumFlags(
      [!!extraArea, 0x01],
      [true, 0x02],
      [part.isContinuation, 0x08],
      [part.isContinued, 0x10],
    );
    const header = encodeRar5Header(
      encodeVints(2, flags, ...(extraArea ? [extraArea.length] : []), part.data.length),
      encodeVints(part.isDirectory ? 0x05 : 0x04, part.content.length, getMode(part)),
      encodeDataCrc(part),
      encodeVints(part.isCompressed ? 3 << 7 : 0, 1, name.length),
      name,
      extraArea ?? Buffer.alloc(0),
    );
    return [header, part.data];
  });
  const end = encodeRar5Header(encodeVints(5, 0, index < volumeCount - 1 ? 0x01 : 0));
  return [
    Buffer.from('Rar!\x1a\x07\x01\x00'),
    encodeRar5Header(encodeVints(1, 0, ...mainFields)),
    ...blocks,
    end,
  ];
}

function splitIntoVolumes(members: RarMemberSpec[], volumeBytes: number): Part[][] {
  const volumes: Part[][] = [[]];
  let freeBytes = volumeBytes;
  for (const member of members) {
    let offset = 0;
    do {
      if (freeBytes === 0) {
        volumes.push([]);
        freeBytes = volumeBytes;
      }
      const data = member.content.subarray(offset, offset + freeBytes);
      const isContinued = offset + data.length < member.content.length;
      volumes.at(-1)?.push({ ...member, data, isContinuation: offset > 0, isContinued });
      offset += data.length;
      freeBytes -= data.length;
    } while (offset < member.content.length);
  }
  return volumes;
}

function formatVolumeSuffix(index: number, volumeCount: number, naming: RarOptions['naming']): string {
  if (naming === 'parts' && volumeCount > 1)
    return `.part${String(index + 1).padStart(String(volumeCount).length, '0')}.rar`;
  if (index === 0) return '.rar';
  return `.${'rstuvwxyz'[Math.floor((index - 1) / 100)]}${String((index - 1) % 100).padStart(2, '0')}`;
}

/** Returns the volumes in order, by path. `stem` is their path without a suffix. */
export function buildRarSet(
  stem: string,
  members: RarMemberSpec[] | Record<string, Buffer>,
  { format = 4, naming = format === 4 ? 'old' : 'parts', volumeBytes = 2 ** 31 }: RarOptions = {},
): Record<string, Buffer> {
  const specs = Array.isArray(members)
    ? members
    : Object.entries(members).map(([name, content]) => ({ name, content }));
  const encodeVolume = format === 4 ? encodeRar4Volume : encodeRar5Volume;
  return Object.fromEntries(
    splitIntoVolumes(specs, volumeBytes).map((parts, index, { length }) => [
      stem + formatVolumeSuffix(index, length, naming),
      Buffer.concat(encodeVolume(parts, index, length, naming)),
    ]),
  );
}
