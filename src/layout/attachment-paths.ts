import type { Properties } from '../contracts/properties.js';
import type { AttachmentName } from '../model/attachment.js';
import { getSeasonNumber } from '../model/item.js';
import { getStem } from '../parser/file-type.js';
import type { Layout } from './layout.js';
import { buildSiblingPath, getSeasonDirectory, getWorkDirectory, listSidecarPaths } from './sidecar-paths.js';

/** With these, a role has a path that is named after the file. */
const UNCLASSIFIED_PROPERTIES: Properties = { kind: 'movie', title: 'Unsorted' };

/**
 * Returns the only path of an attachment whose owner is at `ownerPath`, or undefined if the layout has none.
 * `properties` is undefined for an unclassified owner.
 */
export function findAttachmentPath(
  name: AttachmentName,
  ownerPath: string[],
  properties: Properties | undefined,
  layout: Layout,
): string[] | undefined {
  const owner = { path: ownerPath, properties: properties ?? UNCLASSIFIED_PROPERTIES };
  if ('role' in name) {
    const [bestPath, secondPath] = listSidecarPaths(owner, name.role, name.extension, layout);
    if (properties) return bestPath;
    const stem = getStem(ownerPath.join('/'));
    return [bestPath, secondPath].find((path) => path?.join('/').startsWith(stem));
  }
  const [firstName = '', ...otherNames] = name.path.split('/');
  if (name.scope === 'file') return [...buildSiblingPath(owner, firstName), ...otherNames];
  if (!properties) return undefined;
  const directory =
    name.scope === 'work'
      ? getWorkDirectory(owner, layout)
      : getSeasonDirectory(owner, getSeasonNumber(properties), layout);
  return directory && [...directory, firstName, ...otherNames];
}
