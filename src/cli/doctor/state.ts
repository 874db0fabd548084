import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { type Catalog, createCatalog } from '../../catalog/catalog.js';
import { openReadOnlyDatabase, translateCatalogError } from '../../catalog/open.js';
import { createStateDirectoryError, getCatalogPath } from '../../config/state-directory.js';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import { MountTable } from '../../linux/mount-table.js';
import type { Source } from '../../model/source.js';
import { getSourceKind } from '../../scanner/file-system-types.js';
import { toBytePath } from '../../util/byte-path.js';
import { getFreeBytes } from '../../util/free-space.js';
import { formatCount } from '../shared/output.js';
import { createFault, createOkResult, createWarning, describeError } from './diagnostic-result.js';

const MIN_FREE_BYTES = 16 * 2 ** 20;
/** Space for the write-ahead log. A migration also needs space for a backup of the catalog. */
const RECOMMENDED_FREE_BYTES = 256 * 2 ** 20;

export type SavedSource = Source & { directoryCount: number };

type CatalogSummary = { sources: SavedSource[]; mountPoint?: string };

interface StateCheckResult {
  results: DiagnosticResult[];
  /** The state directory is safe to read. */
  isAccessible: boolean;
  catalogSummary?: CatalogSummary;
}

const findExistingAncestor = (path: string): string =>
  existsSync(path) ? path : findExistingAncestor(dirname(path));

function findNetworkFault(stateDirectory: string, path: string): DiagnosticResult | undefined {
  const { type } = new MountTable().findContainingMount(toBytePath(path));
  if (getSourceKind(type) === 'local') return undefined;
  return createFault(
    'state',
    `${stateDirectory} is on a network file system (${type}), where SQLite cannot lock safely`,
    'move it to a local disk, and pass the new path with --state',
  );
}

/** Returns a fault if `stateDirectory`, or the directory in which it would be created, is unusable. */
function findDirectoryFault(stateDirectory: string): DiagnosticResult | undefined {
  try {
    // Check the literal path first, because resolving it could block on a network file system.
    const networkResult =
      findNetworkFault(stateDirectory, stateDirectory) ??
      findNetworkFault(stateDirectory, realpathSync(findExistingAncestor(stateDirectory)));
    if (!networkResult)
      accessSync(join(findExistingAncestor(stateDirectory), '/'), constants.W_OK | constants.X_OK);
    return networkResult;
  } catch (error) {
    return createFault('state', ...describeError(createStateDirectoryError(stateDirectory, error)));
  }
}

function checkFreeSpace(stateDirectory: string): DiagnosticResult {
  const freeBytes = getFreeBytes(findExistingAncestor(stateDirectory));
  const catalogSize = statSync(getCatalogPath(stateDirectory), { throwIfNoEntry: false })?.size ?? 0;
  const recommendedBytes = RECOMMENDED_FREE_BYTES + catalogSize;
  if (freeBytes >= recommendedBytes)
    return createOkResult(
      'state',
      `${stateDirectory} is writable and local, with ${prettyBytes(freeBytes)} free`,
    );
  return (freeBytes < MIN_FREE_BYTES ? createFault : createWarning)(
    'state',
    `the disk of ${stateDirectory} ${freeBytes === 0 ? 'is full' : `has only ${prettyBytes(freeBytes)} free`}`,
    `make at least ${prettyBytes(recommendedBytes)} available`,
  );
}

function checkCatalog(file: string): { result: DiagnosticResult; catalogSummary?: CatalogSummary } {
  let catalog: Catalog | undefined;
  try {
    const database = openReadOnlyDatabase(file);
    if (!database)
      return {
        result: createOkResult('catalog', `the next scan ${existsSync(file) ? 'upgrades' : 'creates'} it`),
      };
    catalog = createCatalog(database);
    catalog.checkIntegrity();
    const { sources, directories, state, views } = catalog;
    return {
      result: createOkResult('catalog', `intact, with ${formatCount(views.getTotals().files, 'file')}`),
      catalogSummary: {
        sources: sources
          .listActive()
          .map(
            (source): SavedSource => ({ ...source, directoryCount: directories.countInSource(source.id) }),
          ),
        mountPoint: state.getValue('mountPoint'),
      },
    };
  } catch (error) {
    return { result: createFault('catalog', ...describeError(translateCatalogError(error, file))) };
  } finally {
    catalog?.close();
  }
}

export function checkState(stateDirectory: string): StateCheckResult {
  const directoryFault = findDirectoryFault(stateDirectory);
  if (directoryFault) return { results: [directoryFault], isAccessible: false };
  const { result, catalogSummary } = checkCatalog(getCatalogPath(stateDirectory));
  return { results: [checkFreeSpace(stateDirectory), result], isAccessible: true, catalogSummary };
}
