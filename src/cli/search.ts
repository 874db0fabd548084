import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { iterateListedFiles } from '../reports/file-listing.js';
import { UsageError } from '../util/errors.js';
import { compareNaturally } from '../util/natural-order.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';

/** `midfs search`: lists the media files whose library path contains every word. */
export async function runCommand(words: string[], flags: CliFlags): Promise<void> {
  const text = words.join(' ').trim();
  if (text === '')
    throw new UsageError('there is no word to search for', { remedy: 'try: midfs search heat' });
  await withCatalogSnapshot(await loadSettings(flags), (catalog) => {
    const files = catalog.search
      .listInodesByPath(text)
      .flatMap((inode) => [...iterateListedFiles(catalog, inode)]);
    files.sort((left, right) => compareNaturally(left.path, right.path));
    return printItems(files, flags, ({ path }) => path);
  });
}
