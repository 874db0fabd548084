import type { Catalog } from '../catalog/catalog.js';
import type { ResolvedSource } from '../library/ingest/sources.js';
import type { SourceSetting } from '../model/settings.js';
import type { Scanner } from '../scanner/scanner.js';
import { type BytePath, decodePath } from '../util/byte-path.js';
import { UserError } from '../util/errors.js';
import { deserializeError, getErrorReason, isSerializedError } from '../util/serialized-error.js';

const MESSAGES_BY_ERROR_CODE: Record<string, string> = {
  ENOENT: 'does not exist; check the path, or mount its disk first',
  ENOTDIR: 'is not a directory; give the directory that contains the media files',
  EACCES: 'is not readable by this user; grant read permission',
};

/**
 * A new source must exist, so that a mistyped path is not treated as an offline disk. A stored source is
 * not accessed: its entries are served even if its disk is spun down or offline.
 */
export function resolveSources(
  { catalog, scanner }: { catalog: Catalog; scanner: Scanner },
  settings: SourceSetting[],
): Promise<ResolvedSource[]> {
  const storedRoots = new Set(catalog.sources.listWithoutPeers().map(({ root }) => root));
  return Promise.all(
    settings.map(async (setting) => ({
      ...setting,
      realRoot: storedRoots.has(setting.root) ? null : await resolveRealRoot(scanner, setting.root),
    })),
  );
}

/**
 * Returns the sources that a running daemon keeps active under new settings: the configured ones, and those
 * that `midfs scan` has added since it started.
 */
export function addScannedSources(
  catalog: Catalog,
  configured: SourceSetting[],
  previouslyConfigured: SourceSetting[],
): SourceSetting[] {
  if (configured.length === 0 || previouslyConfigured.length === 0) return configured;
  const knownRoots = new Set([...configured, ...previouslyConfigured].map(({ root }) => root));
  const scanned = catalog.sources.listActive().filter(({ root }) => !knownRoots.has(root));
  return [...configured, ...scanned.map(({ root }) => ({ root }))];
}

/** Returns true if `settings` select the sources that are active already. */
export function hasExactSources(catalog: Catalog, settings: SourceSetting[]): boolean {
  const activeRoots = new Set(catalog.sources.listActive().map(({ root }) => root));
  return (
    settings.length === 0 ||
    activeRoots.symmetricDifference(new Set(settings.map(({ root }) => root))).size === 0
  );
}

async function resolveRealRoot(scanner: Scanner, root: BytePath): Promise<BytePath> {
  const result = await scanner.resolveNewRoot(root);
  if (!isSerializedError(result)) return result.path;
  const problem =
    MESSAGES_BY_ERROR_CODE[result.systemCode ?? ''] ?? `is not accessible: ${getErrorReason(result)}`;
  throw new UserError(`the source ${decodePath(root)} ${problem}`, { cause: deserializeError(result) });
}
