import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Catalog } from '../../catalog/catalog.js';
import type { CliFlags } from '../../contracts/cli-flags.js';
import type { ScanPreview } from '../../contracts/scan-output.js';
import { type ScanInput, scanSources } from '../../indexer/commands/scan.js';
import { Indexer } from '../../indexer/indexer.js';
import { getDisplayPath } from '../../model/copy.js';
import type { Settings } from '../../model/settings.js';
import { formatScanSummary } from '../../reports/scan-summary.js';
import { findCopyEntry } from '../../reports/targets.js';
import { logMessage } from '../../util/log.js';
import { withCatalogSnapshot } from '../shared/catalog-snapshot.js';
import { exitWithError } from '../shared/execute-in-process.js';
import { printItems } from '../shared/output.js';

/** `midfs scan --dry-run`: runs a real scan on a copy of the catalog, so that the preview is exact. */
export async function previewScan(settings: Settings, input: ScanInput, flags: CliFlags): Promise<void> {
  using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'midfs-'));
  const dryRunCatalogPath = join(temporaryDirectory.path, 'catalog.db');
  await withCatalogSnapshot(settings, (catalog) => catalog.copyToFile(dryRunCatalogPath));
  const indexer = await Indexer.open(settings, { onFatalError: exitWithError, dryRunCatalogPath });
  try {
    const { summaries } = await scanSources(indexer, input, {
      report() {},
      signal: new AbortController().signal,
    });
    const scannedSources = indexer.catalog.sources
      .listWithoutPeers()
      .filter(({ name }) => summaries.some(({ source }) => source === name));
    for (const { id } of scannedSources)
      await printItems(iteratePreviews(indexer.catalog, id), flags, formatPreview);
    for (const line of summaries.flatMap(formatScanSummary)) logMessage(line);
  } finally {
    indexer.close();
  }
}

const formatPreview = ({ source, path }: ScanPreview) => `${source} -> ${path ?? '(left out)'}`;

function* iteratePreviews(catalog: Catalog, sourceId: number): Generator<ScanPreview> {
  for (const copy of catalog.copies.iteratePresentInSource(sourceId)) {
    const entry = findCopyEntry(catalog, copy);
    yield {
      source: getDisplayPath(copy),
      path: entry ? catalog.entries.getPath(entry.inode) : null,
    };
  }
}
