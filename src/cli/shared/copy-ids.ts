import type { Settings } from '../../model/settings.js';
import { listTargetCopies, resolveTarget } from '../../reports/targets.js';
import { withCatalogSnapshot } from './catalog-snapshot.js';
import { parseTargetArguments } from './paths.js';

// Targets may be relative to the working directory, so the CLI resolves them and sends ids to the daemon.

export function resolveAllCopyIds(settings: Settings, args: string[]): Promise<number[]> {
  return withCatalogSnapshot(settings, (catalog) => {
    const copies = parseTargetArguments(args).flatMap((argument) =>
      listTargetCopies(catalog, resolveTarget(catalog, argument)),
    );
    return [...new Set(copies.map(({ id }) => id))];
  });
}
