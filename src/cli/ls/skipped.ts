import type { Catalog } from '../../catalog/catalog.js';
import type { CliFlags } from '../../contracts/cli-flags.js';
import type { SkippedFile } from '../../contracts/file-info.js';
import { getDisplayPath } from '../../model/copy.js';
import type { Source } from '../../model/source.js';
import { getFileInfoByCopy } from '../../reports/file-info.js';
import { findCopyEntry, findSourceLocation, type TargetArgument } from '../../reports/targets.js';
import { type BytePath, getRelativePath, ROOT_PATH } from '../../util/byte-path.js';
import { UserError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import { printItems } from '../shared/output.js';
import { SkippedFileFinder } from '../shared/skipped-files.js';

const formatSkippedFile = ({ path, why }: SkippedFile) => `${path}: ${why}`;

/** `midfs ls --skipped`: fails if a source is offline, because the list is then incomplete. */
export async function printSkippedFiles(
  catalog: Catalog,
  stateDirectory: string,
  argument: TargetArgument | undefined,
  flags: CliFlags,
): Promise<void> {
  for (const { source, relativePath } of listScopes(catalog, argument)) {
    await printItems(iterateExcludedCopies(catalog, source, relativePath), flags, formatSkippedFile);
    if (source.offline) {
      logMessage(
        `not listing the other skipped files of ${source.name}: it is offline; run "midfs scan" once it is back`,
      );
      process.exitCode = 1;
      continue;
    }
    for await (const file of new SkippedFileFinder(
      catalog,
      source,
      relativePath,
      stateDirectory,
    ).iterateFiles())
      await printItems([file], flags, formatSkippedFile);
  }
}

function listScopes(catalog: Catalog, argument: TargetArgument | undefined) {
  const sources = catalog.sources.listActive();
  const toScope = (source: Source) => ({ source, relativePath: ROOT_PATH });
  if (!argument) return sources.map(toScope);
  const namedSource = sources.find(({ name }) => name.normalize() === argument.text.normalize());
  const scope = namedSource ? toScope(namedSource) : findSourceLocation(catalog, argument);
  if (scope) return [scope];
  throw new UserError(`${argument.text} is not in a source; give the name of a source, or a path in one`);
}

/** Yields the copies that have no entry, such as samples and sidecars without an owner. */
function* iterateExcludedCopies(catalog: Catalog, source: Source, scope: BytePath): Generator<SkippedFile> {
  for (const copy of catalog.copies.iteratePresentInSource(source.id)) {
    if (getRelativePath(scope, copy.path) === undefined || findCopyEntry(catalog, copy)) continue;
    const { why } = getFileInfoByCopy(catalog, copy);
    yield { path: getDisplayPath(copy), source: source.name, reason: 'leftOut', why };
  }
}
