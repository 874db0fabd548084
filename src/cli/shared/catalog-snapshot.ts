import { existsSync } from 'node:fs';
import { type Catalog, createCatalog } from '../../catalog/catalog.js';
import { openReadOnlyDatabase, openWritableDatabase, translateCatalogError } from '../../catalog/open.js';
import { getCatalogPath } from '../../config/state-directory.js';
import type { Settings } from '../../model/settings.js';
import { MidfsError } from '../../util/errors.js';
import { callCommand } from './call-command.js';

/** Runs `read` on a snapshot of the catalog, without a lock or a daemon. A missing catalog reads as empty. */
export async function withCatalogSnapshot<Result>(
  settings: Settings,
  read: (catalog: Catalog) => Result | Promise<Result>,
): Promise<Result> {
  const file = getCatalogPath(settings.stateDirectory);
  let database = openReadOnlyDatabase(file);
  if (!database && existsSync(file)) {
    // Any command makes the holder of the lock migrate the catalog, unless that is an older daemon.
    await callCommand(settings, 'status', {});
    database = openReadOnlyDatabase(file);
    if (!database)
      throw new MidfsError('version-mismatch', `the catalog ${file} is in use by an older midfs daemon`, {
        remedy: 'restart the daemon, which upgrades the catalog',
      });
  }
  const catalog = createCatalog(database ?? openWritableDatabase(':memory:'));
  try {
    catalog.beginSnapshot();
    return await read(catalog);
  } catch (error) {
    throw translateCatalogError(error, file);
  } finally {
    catalog.close();
  }
}
