import type { Catalog } from '../catalog/catalog.js';
import { type MetadataStatus, PROVIDER_NOTICES } from '../contracts/metadata.js';

/** `problems` is by provider name, and known only to a process that performs lookups. */
export function getMetadataStatus(
  catalog: Catalog,
  problems: Record<string, string | null> = {},
): MetadataStatus | undefined {
  const settings = catalog.state.getValue('lookupSettings');
  if (!settings) return undefined;
  return {
    ...catalog.lookups.countByState(),
    providers: settings.providers.map((name) => ({
      name,
      problem: problems[name] ?? null,
      notice: PROVIDER_NOTICES[name],
    })),
  };
}
