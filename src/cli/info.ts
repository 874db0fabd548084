import prettyBytes from 'pretty-bytes';
import type { Catalog } from '../catalog/catalog.js';
import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { FileInfo, SkippedFileInfo } from '../contracts/file-info.js';
import { getFileInfoByCopy, getFileInfoByEntry } from '../reports/file-info.js';
import {
  findSourceLocation,
  listFileEntries,
  resolveTarget,
  type Target,
  type TargetArgument,
  tryResolveTarget,
} from '../reports/targets.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs info`: describes one file, or each file under a directory. */
export async function runCommand(targetText: string, flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  await withCatalogSnapshot(settings, async (catalog) => {
    for (const argument of parseTargetArguments([targetText])) {
      const skipReason = tryResolveTarget(catalog, argument)
        ? undefined
        : await explainSkippedFile(catalog, settings.stateDirectory, argument);
      if (skipReason)
        await printItems<SkippedFileInfo>([{ path: null, why: skipReason }], flags, ({ why }) => [
          '(left out)',
          formatRow('why', why),
        ]);
      else
        await printItems(iterateFileInfos(catalog, resolveTarget(catalog, argument)), flags, formatFileInfo);
    }
  });
}

/** Explains why a file in a source is not in the catalog. Returns undefined if the file does not exist. */
async function explainSkippedFile(
  catalog: Catalog,
  stateDirectory: string,
  argument: TargetArgument,
): Promise<string | undefined> {
  const location = findSourceLocation(catalog, argument);
  if (!location) return undefined;
  const { SkippedFileFinder } = await import('./shared/skipped-files.js');
  const finder = new SkippedFileFinder(catalog, location.source, location.relativePath, stateDirectory);
  return (await finder.iterateFiles().next()).value?.why;
}

function* iterateFileInfos(catalog: Catalog, target: Target): Generator<FileInfo> {
  if ('copies' in target) for (const copy of target.copies) yield getFileInfoByCopy(catalog, copy);
  else for (const entry of listFileEntries(catalog, target.entry)) yield getFileInfoByEntry(catalog, entry);
}

const formatRow = (label: string, value: unknown) => `  ${label.padEnd(18)} ${value}`;
const formatPairs = (values: object) =>
  Object.entries(values)
    .map(([key, value]) => `${key}=${value}`)
    .join(' ');

function formatFileInfo(info: FileInfo): string[] {
  const { path, why, id, size, otherPaths, copies, hashes, properties, corrections } = info;
  return [
    path ?? '(left out)',
    formatRow('why', why),
    formatRow('id', id ?? 'none yet'),
    formatRow('size', `${size} bytes (${prettyBytes(size)})`),
    ...otherPaths.map((otherPath) => formatRow('also at', otherPath)),
    ...copies.map(({ path, state, serving }) =>
      formatRow('copy', `${path} (${state}${serving && copies.length > 1 ? ', serving' : ''})`),
    ),
    ...corrections.map((fields) => formatRow('correction', formatPairs(fields))),
    ...Object.entries<unknown>({ ...properties, ...hashes }).map(([key, value]) =>
      formatRow(key, value instanceof Object && !Array.isArray(value) ? formatPairs(value) : value),
    ),
  ];
}
