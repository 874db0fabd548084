import { describe, expect, test } from 'vitest';
import { listRarMembers, toSafeMemberPath } from '../../src/parser/rar/members.ts';
import { groupVolumeNames } from '../../src/parser/rar/volume-names.ts';
import { decodePath, toBytePath } from '../../src/util/byte-path.ts';
import { flipByte, generateBytes } from '../support/files.ts';
import { buildRarSet, encodeRar4Header, encodeRar5Header, encodeUint, encodeVints } from '../support/rar.ts';

const MOVIE = generateBytes('movie', 2500);
const SUBTITLE = generateBytes('subtitle', 500);

const toVolume = (bytes, index) => ({
  name: `volume${index}`,
  size: bytes.length,
  readBytes: (position, length) => bytes.subarray(position, position + length),
});
const listMembers = (volumes) => listRarMembers(volumes.map(toVolume));
const extractMembers = (volumes) =>
  Object.fromEntries(
    listMembers(volumes).map(({ name, parts }) => [
      decodePath(name),
      Buffer.concat(parts.map(({ volume, offset, length }) => volume.readBytes(offset, length))),
    ]),
  );

describe.each([4, 5] as const)('RAR%i', (format) => {
  const buildVolumes = (members, volumeBytes = 1000) =>
    Object.values(buildRarSet('set', members, { format, volumeBytes }));

  test.each([4, 500, 1000, 2500, 9999])('maps members to ranges of volumes of %i bytes', (volumeBytes) => {
    const members = { 'Amélie.mkv': MOVIE, 'Subs/en.srt': SUBTITLE };
    expect(extractMembers(buildVolumes(members, volumeBytes))).toEqual(members);
  });

  test('omits directories, and marks the members that are not stored', () => {
    const volumes = buildVolumes([
      { name: 'directory', content: Buffer.alloc(0), isDirectory: true },
      { name: 'a', content: MOVIE, isCompressed: true },
      { name: 'b', content: MOVIE, isEncrypted: true },
      { name: 'c', content: SUBTITLE, isLink: true },
      { name: 'd', content: MOVIE },
    ]);
    expect(listMembers(volumes).map(({ obstacle }) => obstacle)).toEqual([
      'compressed',
      'encrypted',
      'link',
      undefined,
    ]);
  });

  test('rejects a set that lacks any volume, or any final bytes of one', () => {
    const volumes = buildVolumes({ 'a.mkv': MOVIE });
    for (const [index, volume] of volumes.entries()) {
      expect(() => listMembers(volumes.toSpliced(index, 1))).toThrow('is incomplete');
      for (const length of [0, 30, 100, volume.length - 1])
        expect(() => listMembers(volumes.with(index, volume.subarray(0, length)))).toThrow('is incomplete');
    }
  });

  test('rejects a set whose last volume would start a new member', () => {
    const volumes = buildVolumes({ 'a.mkv': MOVIE, 'b.srt': SUBTITLE }, MOVIE.length);
    expect(() => listMembers(volumes.slice(0, 1))).toThrow('its last volume is missing');
  });

  test('rejects a damaged header, an unwritten volume, and a volume of another set', () => {
    const volumes = buildVolumes({ 'a.mkv': MOVIE });
    const replaceVolume = (bytes) => () => listMembers(volumes.with(1, bytes));
    expect(replaceVolume(flipByte(volumes[1], 35))).toThrow(
      'is damaged: a header has a wrong CRC (at volume1)',
    );
    expect(replaceVolume(Buffer.alloc(1100))).toThrow('a volume has not been written');
    expect(replaceVolume(buildVolumes({ 'b.mkv': MOVIE })[1])).toThrow('belongs to another set');
  });

  test('reads separate archives whose names look like parts of one', () => {
    const volumes = [...buildVolumes({ 'a.mkv': MOVIE }, 9999), ...buildVolumes({ 'b.mkv': SUBTITLE })];
    expect(extractMembers(volumes)).toEqual({ 'a.mkv': MOVIE, 'b.mkv': SUBTITLE });
  });

  test('rejects more than 10,000 members', () => {
    const members = Array.from({ length: 10_001 }, (_, index) => ({
      name: `${index}`,
      content: Buffer.of(1),
    }));
    expect(() => listMembers(buildVolumes(members, 99_999))).toThrow('has more than 10000 members');
  });
});

test('rejects encrypted headers', () => {
  const rar4 = [Buffer.from('Rar!\x1a\x07\x00'), encodeRar4Header(0x73, 0x80, Buffer.alloc(6)), MOVIE];
  const rar5 = [Buffer.from('Rar!\x1a\x07\x01\x00'), encodeRar5Header(encodeVints(4, 0, 0, 0, 15)), MOVIE];
  for (const blocks of [rar4, rar5])
    expect(() => listMembers([Buffer.concat(blocks)])).toThrow('is encrypted');
});

test('rejects RAR5 volumes in the wrong order', () => {
  const [first, second, third, last] = Object.values(
    buildRarSet('set', { a: MOVIE }, { format: 5, volumeBytes: 700 }),
  );
  expect(() => listMembers([first, third, second, last])).toThrow('missing or misnamed');
});

test('decodes each operation of a RAR4 Unicode name', () => {
  // One byte; a byte with the high byte; a 16-bit unit; a run with a delta. Then a plain run.
  const encoded = Buffer.of(0x04, 0b00_01_10_11, 0x41, 0x16, 0x2c, 0x67, 0x80, 0x10, 0b11_000000, 2);
  const name = Buffer.concat([Buffer.from('A__ !.mkv\0'), encoded]);
  expect(Object.keys(extractMembers(Object.values(buildRarSet('set', [{ name, content: MOVIE }]))))).toEqual([
    'AЖ本аб.mkv',
  ]);
});

test('reads RAR4 sizes above 4 GiB, skips a recovery record, and needs no end header', () => {
  const size = 2 ** 32 + 5;
  const encodeFileHeader = (type, name, high) =>
    encodeRar4Header(
      type,
      0x8100,
      encodeUint(5, 4),
      encodeUint(5, 4),
      Buffer.alloc(10),
      Buffer.of(0x30),
      encodeUint(name.length, 2),
      Buffer.alloc(4),
      encodeUint(high, 4),
      encodeUint(high, 4),
      Buffer.from(name),
    );
  const headers = Buffer.concat([
    Buffer.from('Rar!\x1a\x07\x00'),
    encodeRar4Header(0x73, 0, Buffer.alloc(6)),
    encodeFileHeader(0x7a, 'RR', 0),
    Buffer.alloc(5),
    encodeFileHeader(0x74, 'a.mkv', 1),
  ]);
  expect(listRarMembers([{ ...toVolume(headers, 0), size: headers.length + size }])).toMatchObject([
    { name: 'a.mkv', size, parts: [{ offset: headers.length, length: size }] },
  ]);
});

test.each([
  ['/etc//./a.mkv', 'etc/a.mkv'],
  ['a\n\x1b[2J\0\u009b.mkv', 'a__[2J__.mkv'],
  ['Škoda….mkv', 'Škoda….mkv'],
  ['a/../../b.mkv', undefined],
  ['./', undefined],
  [`${'a'.repeat(252)}.mkv`, undefined],
])('makes the member name %j safe', (name, expected) => {
  expect(toSafeMemberPath(toBytePath(name))).toBe(expected && toBytePath(expected));
});

test.each([
  [[['a.rar', 'a.r00', 'a.r99', 'a.s00']]],
  [[['A.RAR', 'a.r00', 'A.R01']]],
  [[['a.part9.rar', 'a.PART10.rar'], ['a.rar']]],
  [
    [
      ['a.Part1.rar', 'a.Part1.r00'],
      ['a.Part2.rar', 'a.Part2.r00'],
    ],
  ],
  [
    [
      ['A.rar', 'A.r00'],
      ['a.rar', 'a.r00'],
    ],
  ],
  [[['e01.rar'], ['e02.r00', 'e02.r01']]],
])('groups and orders the volumes %j', (sets) => {
  expect(groupVolumeNames([...sets.flat().reverse(), 'split.z01', 'game.v64'])).toEqual(sets);
});
