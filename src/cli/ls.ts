import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { ROOT_INODE } from '../model/entry.js';
import { iterateListedFiles } from '../reports/file-listing.js';
import { iterateNewFiles } from '../reports/new-files.js';
import { findCopyEntry, resolveTarget } from '../reports/targets.js';
import { listHiddenFiles } from './ls/hidden.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs ls`: lists the files under a target, or the whole library. */
export async function runCommand(targetText: string | undefined, flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const [argument] = parseTargetArguments(targetText === undefined ? [] : [targetText]);
  await withCatalogSnapshot(settings, async (catalog) => {
    if (flags.skipped) {
      const { printSkippedFiles } = await import('./ls/skipped.js');
      return printSkippedFiles(catalog, settings.stateDirectory, argument, flags);
    }
    if (flags.hidden) return printItems(listHiddenFiles(catalog, argument), flags, ({ path }) => path);
    const target = argument && resolveTarget(catalog, argument);
    const entries =
      !target || 'entry' in target
        ? [target?.entry]
        : target.copies.flatMap((copy) => findCopyEntry(catalog, copy) ?? []);
    const inodes = new Set(entries.map((entry) => entry?.inode ?? ROOT_INODE));
    if (flags.new !== undefined)
      return printItems(iterateNewFiles(catalog, inodes, Date.now() - flags.new), flags, ({ path }) => path);
    for (const inode of inodes)
      await printItems(iterateListedFiles(catalog, inode), flags, ({ path }) => path);
  });
}
