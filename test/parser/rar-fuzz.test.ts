import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { test } from 'vitest';
import { listRarMembers, toSafeMemberPath } from '../../src/parser/rar/members.ts';
import { FieldReader, RarError } from '../../src/parser/rar/volume.ts';
import { generateBytes } from '../support/files.ts';
import { assertFuzzProperty, mutateBytes } from '../support/fuzz.ts';
import { buildRarSet } from '../support/rar.ts';

const MEMBERS = [
  { name: 'Subs', content: Buffer.alloc(0), isDirectory: true },
  { name: Buffer.from('ab.srt\0\x04\x1b\x41\x16\x2c\x67\x80\x10', 'latin1'), content: generateBytes('a', 5) },
  { name: 'Subs/é.mkv', content: generateBytes('b', 30) },
  { name: 'c.nfo', content: generateBytes('c', 4), isEncrypted: true },
];

/** Returns the offset of each header, found as the position whose CRC is right. */
const findHeaderOffsets = (bytes: Buffer, format) =>
  [...bytes.keys()].filter((offset) => signHeader(Buffer.from(bytes), offset, format)?.equals(bytes));

/** Rewrites the CRC of a header in place. Without this, almost no mutation would reach the field parsers. */
function signHeader(bytes: Buffer, offset: number, format): Buffer | undefined {
  if (offset + 7 > bytes.length) return undefined;
  if (format === 4) {
    const size = bytes.readUInt16LE(offset + 5);
    if (size < 7) return undefined;
    bytes.writeUInt16LE(crc32(bytes.subarray(offset + 2, offset + size)) & 0xffff, offset);
    return bytes;
  }
  const fields = new FieldReader(Buffer.concat([bytes.subarray(offset + 4, offset + 7), Buffer.of(0)]));
  const size = fields.readVint() + fields.position;
  bytes.writeUInt32LE(crc32(bytes.subarray(offset + 4, offset + 4 + size)), offset);
  return bytes;
}

const toVolume = (bytes: Buffer) => ({
  name: 'volume',
  size: bytes.length,
  readBytes(position, length) {
    assert(position >= 0 && position + length <= bytes.length, 'a read is outside the volume');
    return bytes.subarray(position, position + length);
  },
});

function checkMembers(volumes: Buffer[]): void {
  for (const { name, size, parts, obstacle } of listRarMembers(volumes.map(toVolume))) {
    assert.doesNotMatch(toSafeMemberPath(name) ?? 'rejected', /^\/|\/$|(^|\/)\.\.?(\/|$)|[^ -~\x80-\xff]/);
    for (const { volume, offset, length } of parts) assert(offset > 0 && offset + length <= volume.size);
    if (!obstacle)
      assert.equal(
        parts.reduce((sum, { length }) => sum + length, 0),
        size,
      );
  }
}

test.each([4, 5] as const)(
  'a mutated RAR%i set gives ranges within its volumes, or a RarError',
  async (format) => {
    const volumes = Object.values(buildRarSet('set', MEMBERS, { format, volumeBytes: 14 }));
    const mutatedSets = volumes.map((volume, index) => {
      const headerOffsets = findHeaderOffsets(volume, format);
      assert(headerOffsets.length >= 3);
      return mutateBytes(volume, ['../', '..\\', '\0']).map((bytes) => {
        for (const offset of headerOffsets) signHeader(bytes, offset, format);
        return volumes.with(index, bytes);
      });
    });
    const property = fc.property(fc.oneof(...mutatedSets), (set) => {
      try {
        checkMembers(set);
      } catch (error) {
        if (!(error instanceof RarError)) throw error;
      }
    });
    await assertFuzzProperty(property, 3000);
  },
);
