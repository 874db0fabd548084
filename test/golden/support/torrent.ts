import { hash } from 'node:crypto';

const PIECE_LENGTH = 16_384;

/** Returns a version 1 torrent of `files`, whose names must be ASCII. */
export function encodeTorrent(files: Record<string, Buffer>): Buffer {
  const content = Buffer.concat(Object.values(files));
  let pieces = '';
  for (let offset = 0; offset < content.length; offset += PIECE_LENGTH)
    pieces += hash('sha1', content.subarray(offset, offset + PIECE_LENGTH), 'latin1');
  const fileList = Object.entries(files)
    .map(([name, { length }]) => `d6:lengthi${length}e4:pathl${name.length}:${name}ee`)
    .join('');
  return Buffer.from(
    `d4:infod5:filesl${fileList}e4:name4:Pack12:piece lengthi${PIECE_LENGTH}e6:pieces${pieces.length}:${pieces}ee`,
    'latin1',
  );
}
