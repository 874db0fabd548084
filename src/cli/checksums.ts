import type { Catalog } from '../catalog/catalog.js';
import type { ChecksumCopy } from '../catalog/queries/integrity.js';
import { loadSettings } from '../config/load-settings.js';
import { FULL_ALGORITHMS, type FullAlgorithm, isFullAlgorithm } from '../contracts/algorithms.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { ChecksumOutput } from '../contracts/command-output.js';
import { isArchiveMember } from '../model/archive.js';
import { getAbsolutePath, isLocalCopy } from '../model/copy.js';
import { findCopyEntry, listTargetCopies, resolveTarget } from '../reports/targets.js';
import { type BytePath, formatPath, toBytePath, toPathBuffer } from '../util/byte-path.js';
import { UsageError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { formatChecksumLine } from './hash/checksum-line.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { formatCount, writeStdout } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs checksums`: fails if any file is omitted, because the list is then incomplete. */
export async function runCommand(targets: string[], flags: CliFlags): Promise<void> {
  const algorithm = (flags.algo ?? 'sha256').toLowerCase().replace('sfv', 'crc32');
  if (!isFullAlgorithm(algorithm))
    throw new UsageError(`unknown --algo "${algorithm}"; choose from ${FULL_ALGORITHMS.join(', ')}`);

  const omittedCounts = new Map<string, number>();
  const onOmitted = (reason: string) => omittedCounts.set(reason, (omittedCounts.get(reason) ?? 0) + 1);
  await withCatalogSnapshot(await loadSettings(flags), async (catalog) => {
    const targetCopies = parseTargetArguments(targets)
      .flatMap((argument) => listTargetCopies(catalog, resolveTarget(catalog, argument)))
      .filter(isLocalCopy);
    const copies = targets.length > 0 ? targetCopies : catalog.integrity.iterateCompleteCopies();
    await writeStdout(formatChecksumLines(catalog, copies, algorithm, flags, onOmitted), 'latin1');
  });
  for (const [reason, count] of omittedCounts)
    logMessage(`${formatCount(count, 'file')} left out: ${reason}`);
  if (omittedCounts.size > 0) process.exitCode = 1;
}

/** Yields Latin-1 strings, with one character per output byte. */
function* formatChecksumLines(
  catalog: Catalog,
  copies: Iterable<ChecksumCopy>,
  algorithm: FullAlgorithm,
  { json, tree }: CliFlags,
  onOmitted: (reason: string) => void,
): Generator<string> {
  for (const copy of copies) {
    const path = tree ? getLibraryPath(catalog, copy.id) : getAbsolutePath(copy);
    if (path === undefined) continue;
    const digest = getExpectedDigest(catalog, copy, algorithm);
    // Other programs cannot open the source path of an archive member, so its line is a comment.
    const commentMarker = algorithm === 'crc32' ? '; ' : '# ';
    const prefix = !tree && isArchiveMember(copy) ? commentMarker : '';
    if (digest === undefined)
      onOmitted(
        `no ${algorithm} yet; add it to "hashes" in the config if needed, and run "midfs scan --full"`,
      );
    else if (json)
      yield toBytePath(
        `${JSON.stringify({ path: formatPath(path), [algorithm]: digest } satisfies ChecksumOutput)}\n`,
      );
    else if (algorithm !== 'crc32')
      yield prefix + formatChecksumLine(digest, toPathBuffer(path)).toString('latin1');
    else if (/[\n\r\\]/.test(path))
      onOmitted('an SFV path cannot contain a line break or a backslash; use --tree, or another --algo');
    else yield `${prefix}${path} ${digest.toUpperCase()}\n`;
  }
}

/** Returns the last good digest for a corrupted copy, so that checking it fails. */
function getExpectedDigest(
  catalog: Catalog,
  copy: ChecksumCopy,
  algorithm: FullAlgorithm,
): string | undefined {
  const contentId = copy.lastGoodContentId ?? (copy.verifiedAt === null ? null : copy.contentId);
  const sha256 = contentId === null ? null : catalog.contents.getById(contentId).sha256;
  return sha256 === null ? undefined : catalog.contents.getDigests(sha256)[algorithm];
}

function getLibraryPath(catalog: Catalog, copyId: number): BytePath | undefined {
  const copy = catalog.copies.findById(copyId);
  const entry = copy && findCopyEntry(catalog, copy);
  return entry?.copyId === copyId ? toBytePath(catalog.entries.getPath(entry.inode)) : undefined;
}
