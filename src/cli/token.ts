import { loadSettings } from '../config/load-settings.js';
import { deriveViewToken, readFullAccessToken } from '../config/token.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { UsageError } from '../util/errors.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';

/** `midfs token VIEW`: prints the HTTP token that gives access to one view. */
export async function runCommand(viewName: string, flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const views = await withCatalogSnapshot(settings, (catalog) => catalog.views.listConfiguredViews());
  const view = views.find(({ name }) => name === viewName.normalize('NFC'));
  if (!view)
    throw new UsageError(`there is no view "${viewName}"`, {
      remedy: 'add a [[views]] table to the config, and reload the daemon',
    });
  console.log(deriveViewToken(readFullAccessToken(settings.stateDirectory), view.name));
}
