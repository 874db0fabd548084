import type { Catalog } from '../catalog/catalog.js';
import type { ScanSummary, SkipReason } from '../contracts/scan-output.js';
import { countResolvedLinks } from '../library/links/resolution.js';
import type { ScanReport } from '../model/scan-report.js';
import { formatPath } from '../util/byte-path.js';
import { omitUndefined } from '../util/omit-undefined.js';

const SKIP_DESCRIPTIONS: Record<SkipReason | 'leftOut', string> = {
  unreadable: 'could not be read; check their permissions and their disk',
  vanished: 'disappeared during the scan',
  empty: 'are empty',
  temporary: 'have temporary names; they will be listed when their download completes',
  link: 'are symbolic links to no media in any source; add their targets as sources',
  special: 'are not regular files',
  ignored: 'are hidden, are system files, or match an "ignore" pattern',
  archive: 'are in RAR sets that are compressed, encrypted, damaged or incomplete; see "midfs ls --skipped"',
  other: 'are not media',
  leftOut:
    'are hidden files, samples, or artwork and NFO files that belong to no media file; "midfs info PATH" gives the reason',
};

export function buildScanSummary(
  catalog: Catalog,
  { sourceId, readCount, unsettledCount, skipCounts, problem }: ScanReport,
): ScanSummary {
  const { name, root, offline, pendingDeletionCount } = catalog.sources.getById(sourceId);
  const { excluded, classified, unsorted, incomplete } = catalog.copies.countByStatus(sourceId);
  const unresolvedLinkCount = skipCounts.link ? skipCounts.link - countResolvedLinks(catalog, sourceId) : 0;
  const skippedBecause: ScanSummary['skippedBecause'] = omitUndefined({
    ...skipCounts,
    link: unresolvedLinkCount > 0 ? unresolvedLinkCount : undefined,
    leftOut: excluded > 0 ? excluded : undefined,
  });
  return {
    source: name,
    path: formatPath(root),
    offline: offline === 1,
    problem,
    read: readCount,
    filed: classified,
    unsorted,
    waiting: unsettledCount,
    incomplete,
    skipped: Object.values(skippedBecause).reduce((sum, count) => sum + count, 0),
    skippedBecause,
    held: pendingDeletionCount,
  };
}

/** Returns a line of totals, then a line with the remedy for each nonzero count that has one. */
export function formatScanSummary(summary: ScanSummary): string[] {
  const { source, offline, problem, filed, unsorted, waiting, incomplete, skipped, held } = summary;
  const remedies: [count: number, remedy: string][] = [
    [unsorted, 'unsorted: classify them with "midfs set", or give the source a hint in the config'],
    [waiting, 'waiting: still being written; scan again later, or lower --settle'],
    [incomplete, 'incomplete: let their downloads finish, or use --include-incomplete'],
    ...Object.entries(summary.skippedBecause).map(([reason, count]): [number, string] => [
      count,
      `skipped: they ${SKIP_DESCRIPTIONS[reason as SkipReason]}`,
    ]),
    [held, 'missing but still listed: if you deleted them, run "midfs forget"'],
  ];
  return [
    `${source}: ${filed} filed, ${unsorted} unsorted, ${waiting} waiting, ${incomplete} incomplete, ${skipped} skipped`,
    ...(problem ? [`  ${offline ? 'offline, but still listed' : 'partly unreadable'}: ${problem}`] : []),
    ...remedies.filter(([count]) => count > 0).map(([count, remedy]) => `  ${count} ${remedy}`),
  ];
}
