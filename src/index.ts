/// <reference types="node" preserve="true" />
// The public API, documented in docs/hashing.md.

export {
  ALGORITHMS,
  type Algorithm,
  DEFAULT_ALGORITHMS,
  FULL_ALGORITHMS,
  type FullAlgorithm,
  isAlgorithm,
  QUICK_ALGORITHMS,
  type QuickAlgorithm,
} from './contracts/algorithms.js';
export { cidOf, type ParsedCid, parseCid } from './hashing/cid.js';
export { type FilePath, hashFileSync, withFileSync } from './hashing/hash-file.js';
export { type Hashes, type HashOptions, hashReader, hashReaderSync } from './hashing/hash-reader.js';
export {
  bytesReader,
  descriptorReader,
  type Reader,
  type SyncReader,
} from './hashing/reader.js';
export { type HashFileOptions, hashFile } from './hashing/threads/hash-pool.js';
export {
  checkPieces,
  checkPiecesSync,
  type PieceCheck,
  type PieceCheckOptions,
  readTorrent,
  readTorrentFile,
  type Torrent,
  type TorrentFile,
} from './hashing/torrent.js';
export { ChangedError, UsageError, UserError } from './util/errors.js';
