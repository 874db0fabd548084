import prettyBytes from 'pretty-bytes';
import type { Catalog } from '../catalog/catalog.js';
import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { DuplicateGroup, UniqueCopy } from '../contracts/duplicates.js';
import { MAX_FULLY_HASHED_SIZE } from '../hashing/sampling.js';
import { getDisplayPath } from '../model/copy.js';
import { iterateDuplicateGroups } from '../reports/duplicates.js';
import { resolveSourceArgument } from '../reports/targets.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { formatCount, printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs duplicates`: reads only the catalog. */
export async function runCommand(flags: CliFlags): Promise<void> {
  await withCatalogSnapshot(await loadSettings(flags), async (catalog) => {
    const [sourceArgument] = parseTargetArguments(flags.onlyOn === undefined ? [] : [flags.onlyOn]);
    if (!sourceArgument) return printDuplicateGroups(catalog, flags);
    const { id } = resolveSourceArgument(catalog, sourceArgument, catalog.sources.listWithPeers());
    await printItems(iterateUniqueCopies(catalog, id), flags, ({ copy, elsewhere }) =>
      elsewhere === 'none' ? copy : `${copy} (a probable copy elsewhere is not yet verified)`,
    );
  });
}

function* iterateUniqueCopies(catalog: Catalog, sourceId: number): Generator<UniqueCopy> {
  for (const copy of catalog.integrity.iterateUnreplicatedCopies(sourceId, MAX_FULLY_HASHED_SIZE))
    yield { copy: getDisplayPath(copy), size: copy.size, elsewhere: copy.hasDuplicate ? 'probable' : 'none' };
}

async function printDuplicateGroups(catalog: Catalog, flags: CliFlags): Promise<void> {
  const total = { groups: 0, reclaimable: 0, probablyReclaimable: 0 };
  await printItems(iterateDuplicateGroups(catalog), flags, (group) => {
    total.groups++;
    total.reclaimable += group.reclaimable;
    total.probablyReclaimable += group.probablyReclaimable;
    return [
      `${group.path ?? '(left out)'}: ${formatReclaimableBytes(group)}`,
      ...group.copies.map(({ status, path }) => `  ${status.padEnd(9)}${path}`),
    ];
  });
  const remedy = total.probablyReclaimable > 0 ? '; "midfs scan --full" verifies them' : '';
  if (!flags.json)
    console.log(
      `${formatCount(total.groups, 'file')} with several copies: ${formatReclaimableBytes(total)}${remedy}`,
    );
}

function formatReclaimableBytes({
  reclaimable,
  probablyReclaimable,
}: Pick<DuplicateGroup, 'reclaimable' | 'probablyReclaimable'>): string {
  const probableSuffix =
    probablyReclaimable > 0 ? `, and probably ${prettyBytes(probablyReclaimable)} more` : '';
  return `${prettyBytes(reclaimable)} reclaimable${probableSuffix}`;
}
