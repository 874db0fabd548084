import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { TorrentMatch } from '../contracts/command-output.js';
import { computeFullDigestsSync } from '../hashing/full-digests.js';
import type { SyncReader } from '../hashing/reader.js';
import { checkPiecesSync, readTorrentFile, type Torrent, type TorrentFile } from '../hashing/torrent.js';
import { type Copy, getDisplayPath } from '../model/copy.js';
import { withCopyReader } from '../storage/copy-file.js';
import { getFileErrorReason } from '../util/file-error.js';
import { logMessage } from '../util/log.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';
import { restoreArgumentBytes } from './shared/raw-arguments.js';

/** A file is rejected after this many sampled pieces if none of them matches. */
const MAX_SAMPLED_PIECES = 16;

/** `midfs match`: reads only files whose size matches a file in the torrent. */
export async function runCommand(file: string, flags: CliFlags): Promise<void> {
  const torrent = await readTorrentFile(restoreArgumentBytes([file])[0] ?? file);
  const sizes = torrent.files.map(({ length }) => length);
  const copiesBySize = await withCatalogSnapshot(await loadSettings(flags), ({ integrity }) =>
    Map.groupBy(integrity.listCopiesBySize(sizes), ({ size }) => size),
  );

  for (const torrentFile of torrent.files) {
    const match = findBestMatch(torrent, torrentFile, copiesBySize.get(torrentFile.length) ?? []);
    await printItems([match], flags, formatMatch);
  }
}

function formatMatch({ path, status, source, pieces, matched }: TorrentMatch): string {
  const pieceCounts = status === 'partial' ? ` (${matched} of ${pieces} pieces)` : '';
  return `${status.padEnd(8)}${path}${source ? ` <- ${source}` : ''}${pieceCounts}`;
}

function findBestMatch(torrent: Torrent, torrentFile: TorrentFile, candidates: Copy[]): TorrentMatch {
  let best: TorrentMatch = {
    path: torrentFile.path,
    size: torrentFile.length,
    status: 'unknown',
    source: null,
    pieces: 0,
    matched: 0,
  };
  for (const copy of candidates) {
    const comparison = tryReadCopy(copy, (reader) => comparePieces(torrent, torrentFile, reader));
    if (comparison?.status === 'certain') return { ...best, ...comparison, source: getDisplayPath(copy) };
    if (comparison && comparison.matched > best.matched)
      best = { ...best, ...comparison, source: getDisplayPath(copy) };
  }
  return best;
}

function comparePieces(
  torrent: Torrent,
  torrentFile: TorrentFile,
  reader: SyncReader,
): Pick<TorrentMatch, 'status' | 'pieces' | 'matched'> {
  const { interior: pieces, matched } = checkPiecesSync(reader, torrent, torrentFile, {
    giveUpAfter: MAX_SAMPLED_PIECES,
  });
  // The pieces root also covers both ends of the file, so it is decisive when present.
  const isCertain =
    matched === pieces &&
    (torrentFile.piecesRoot
      ? computeFullDigestsSync(reader, ['bt2-root'])['bt2-root']?.equals(torrentFile.piecesRoot)
      : pieces > 0);
  return { status: isCertain ? 'certain' : matched > 0 ? 'partial' : 'unknown', pieces, matched };
}

function tryReadCopy<Result>(copy: Copy, callback: (reader: SyncReader) => Result): Result | undefined {
  try {
    if (!copy.offline) return withCopyReader(copy, callback);
    logMessage(`not comparing ${getDisplayPath(copy)}: its source is offline`);
  } catch (error) {
    if (getFileErrorReason(error) === undefined) throw error;
    logMessage(`not comparing ${getDisplayPath(copy)}: ${getFileErrorReason(error)}`);
  }
  return undefined;
}
