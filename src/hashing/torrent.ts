import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { UserError } from '../util/errors.js';
import { wrapFileError } from '../util/file-error.js';
import {
  type BencodeDictionary,
  createInvalidTorrentError,
  decodeDictionary,
  requireByteString,
  requireDictionary,
  requireInteger,
  requireList,
  toDictionaryKey,
} from './bencode.js';
import {
  getInteriorPieceRange,
  PIECE_HASH_BYTES,
  type PieceFileLayout,
  type PieceLayout,
} from './check-pieces.js';
import { MIB } from './sampling.js';

export type { PieceCheck, PieceCheckOptions, PieceFileLayout, PieceLayout } from './check-pieces.js';
export { checkPieces, checkPiecesSync } from './check-pieces.js';

export const MAX_TORRENT_BYTES = 64 * MIB;

export interface TorrentFile extends PieceFileLayout {
  /** Includes the torrent's directory. For display only: it may contain `..` or control characters. */
  path: string;
  /** The file's `bt2-root`. Absent in a v1-only torrent, and for an empty file. */
  piecesRoot?: Uint8Array;
}

export interface Torrent extends PieceLayout {
  name: string;
  version: 'v1' | 'v2' | 'hybrid';
  /** Excludes padding files and symbolic links. */
  files: TorrentFile[];
}

/** `key` is the file's path in a v2 file tree: its dictionary keys, joined by slashes. */
type KeyedFile = [key: string, file: TorrentFile];

/** Parses a v1, v2 or hybrid torrent. Throws a `UserError` if it is malformed or too large. */
export function readTorrent(bytes: Uint8Array): Torrent {
  if (bytes.length > MAX_TORRENT_BYTES)
    throw new UserError(`too large for a torrent (over ${MAX_TORRENT_BYTES / MIB} MiB)`, {
      remedy: 'pass the .torrent file, not the downloaded file',
    });
  const info = requireDictionary(decodeDictionary(bytes).info, '"info"');
  const name = requireByteString(info['name.utf-8'] ?? info.name, '"name"').toString();
  const pieceLength = requireInteger(info['piece length'], '"piece length"', 1);
  if (info['meta version'] === undefined) {
    const files = parseV1Files(info, name, pieceLength).map(([, file]) => file);
    return { name, version: 'v1', pieceLength, files };
  }
  if (info['meta version'] !== 2) throw createInvalidTorrentError('"meta version" must be 2');

  const treeFiles = [...parseV2Files(requireDictionary(info['file tree'], '"file tree"'), '')];
  if (info.pieces === undefined) {
    // Clients save a single top-level file under its own name, with no directory.
    const directory = treeFiles.length === 1 && !treeFiles[0]?.path.includes('/') ? '' : `${name}/`;
    const files = treeFiles.map((file) => ({ ...file, path: directory + file.path }));
    return { name, version: 'v2', pieceLength, files };
  }

  const v2FilesByPath = new Map(treeFiles.map((file) => [file.path, file]));
  const files = parseV1Files(info, name, pieceLength).map(([key, file]) => {
    const v2File = v2FilesByPath.get(key);
    if (v2File?.length !== file.length) throw createInvalidTorrentError('its v1 and v2 file lists differ');
    return { ...v2File, ...file };
  });
  return { name, version: 'hybrid', pieceLength, files };
}

/** Reads and parses a torrent from a file or a pipe. Reading stops after `MAX_TORRENT_BYTES`. */
export async function readTorrentFile(path: string | Buffer): Promise<Torrent> {
  try {
    return readTorrent(await buffer(createReadStream(path, { end: MAX_TORRENT_BYTES, highWaterMark: MIB })));
  } catch (error) {
    throw wrapFileError(path, error);
  }
}

function parseV1Files(info: BencodeDictionary, name: string, pieceLength: number): KeyedFile[] {
  const pieces = requireByteString(info.pieces, '"pieces"');
  if (pieces.length % PIECE_HASH_BYTES !== 0)
    throw createInvalidTorrentError(
      `"pieces" has ${pieces.length} bytes, which is not a multiple of ${PIECE_HASH_BYTES}`,
    );
  const isSingleFile = info.files === undefined;
  const entries = isSingleFile
    ? [{ length: info.length, path: [info.name] }]
    : requireList(info.files, '"files"');
  const files: KeyedFile[] = [];
  let totalLength = 0;
  for (const value of entries) {
    const entry = requireDictionary(value, 'a file');
    // BEP 47 lets a symbolic link omit its length.
    const defaultLength = parseAttributes(entry).includes('l') ? 0 : undefined;
    const length = requireInteger(entry.length ?? defaultLength, `a file's "length"`);
    const start = totalLength;
    totalLength = requireInteger(totalLength + length, 'the total length');
    if (!isRegularFile(entry)) continue;
    const components = parsePathComponents(entry.path);
    // BitComet marks padding files by name, a convention that predates BEP 47.
    if (components.at(-1)?.toString().startsWith('_____padding_file_')) continue;
    const path = isSingleFile
      ? name
      : [name, ...parsePathComponents(entry['path.utf-8'] ?? entry.path)].join('/');
    const { first, count } = getInteriorPieceRange(start, length, pieceLength);
    // Copied, because posting a view to a thread clones its whole underlying buffer.
    const pieceHashes = new Uint8Array(
      pieces.subarray(first * PIECE_HASH_BYTES, (first + count) * PIECE_HASH_BYTES),
    );
    files.push([components.map(toDictionaryKey).join('/'), { path, length, start, pieceHashes }]);
  }
  const expectedCount = Math.ceil(totalLength / pieceLength);
  const actualCount = pieces.length / PIECE_HASH_BYTES;
  if (actualCount !== expectedCount)
    throw createInvalidTorrentError(`expected ${expectedCount} piece hashes, got ${actualCount}`);
  return files;
}

function* parseV2Files(directory: BencodeDictionary, prefix: string): Generator<TorrentFile> {
  for (const [name, value] of Object.entries(directory)) {
    const path = prefix + name;
    const node = requireDictionary(value, 'an entry of "file tree"');
    if (node[''] === undefined) {
      yield* parseV2Files(node, `${path}/`);
      continue;
    }
    const entry = requireDictionary(node[''], 'a file');
    if (!isRegularFile(entry)) continue;
    const length = requireInteger(entry.length, `a file's "length"`);
    yield length === 0 ? { path, length } : { path, length, piecesRoot: parsePiecesRoot(entry) };
  }
}

function parsePiecesRoot(entry: BencodeDictionary): Uint8Array {
  const root = requireByteString(entry['pieces root'], '"pieces root"');
  if (root.length !== 32)
    throw createInvalidTorrentError(`"pieces root" must have 32 bytes, got ${root.length}`);
  return new Uint8Array(root);
}

const parsePathComponents = (path: unknown) =>
  requireList(path, `a file's "path"`).map((component) => requireByteString(component, 'a file name'));

const parseAttributes = ({ attr }: BencodeDictionary) =>
  attr === undefined ? '' : requireByteString(attr, '"attr"').toString();

/** BEP 47 marks padding with `p` and symbolic links with `l`. */
const isRegularFile = (entry: BencodeDictionary) => !/[pl]/.test(parseAttributes(entry));
