import type { Catalog } from '../../catalog/catalog.js';
import { selectContentRecords } from '../../catalog/content-records.js';
import type { Correction } from '../../contracts/corrections.js';
import type { Properties } from '../../contracts/properties.js';
import type { Content } from '../../model/content.js';
import type { Copy } from '../../model/copy.js';
import { buildSubjectKey } from '../classify/keys.js';

/** Returns the corrections that apply to `content`, latest first. */
export function listContentCorrections(catalog: Catalog, content: Content): Correction[] {
  return selectContentRecords(catalog, catalog.corrections.listByMidhash(content.midhash), content);
}

/** Returns the correction that overrides the `parsedName` of `copy`. */
export function findCorrection(catalog: Catalog, copy: Copy, parsedName: Properties): Correction | undefined {
  if (catalog.corrections.isEmpty()) return undefined;
  const corrections = listContentCorrections(catalog, catalog.contents.getById(copy.contentId));
  if (corrections.length === 0) return undefined;
  const subjectKey = buildSubjectKey(parsedName);
  const isSameSubject = (properties: Properties) => buildSubjectKey(properties) === subjectKey;
  return (
    corrections.find(({ replaces }) => isSameSubject(replaces)) ??
    corrections.find(({ spares }) => !spares.some(isSameSubject))
  );
}
