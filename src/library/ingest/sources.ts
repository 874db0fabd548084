import { isDeepStrictEqual } from 'node:util';
import type { SourceOptions } from '../../contracts/config-choices.js';
import { toFlag } from '../../model/flag.js';
import type { SourceSetting } from '../../model/settings.js';
import type { Source } from '../../model/source.js';
import { type BytePath, decodePath, getBaseName, ROOT_PATH } from '../../util/byte-path.js';
import { UserError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { Context } from '../context.js';
import { markSubtreeDirty } from './directories.js';

export interface ResolvedSource extends SourceSetting {
  /** Null if the root was not accessed. */
  realRoot: BytePath | null;
}

/** Adds or updates the `requested` sources, and returns their ids. `exclusive` deactivates all others. */
export function registerSources(
  context: Context<'dirty' | 'sources'>,
  requested: ResolvedSource[],
  exclusive: boolean,
): number[] {
  const { sources } = context.catalog;
  const stored = sources.listWithoutPeers();
  const matches = requested.map((setting) => findStoredSource(setting, stored, requested));
  if (exclusive)
    for (const source of stored.filter((other) => other.active && !matches.includes(other))) {
      logMessage(
        `hiding ${decodePath(source.root)}, which is not among the given sources; give it again to restore it`,
      );
      setSourceActive(context, source.id, false);
    }
  // Two paths to one new directory match once the first has been added.
  const ids = requested.map((setting, index) =>
    saveSource(
      context,
      setting,
      matches[index] ?? findStoredSource(setting, sources.listWithoutPeers(), requested),
    ),
  );
  return [...new Set(ids)];
}

export function setSourceActive(
  context: Context<'dirty' | 'sources'>,
  sourceId: number,
  active: boolean,
): void {
  const { catalog, sources } = context;
  sources.updateSource(sourceId, { active: toFlag(active) });
  const root = catalog.directories.findByPath(sourceId, ROOT_PATH);
  if (!root) return;
  markSubtreeDirty(context, root.id);
  if (active) catalog.classificationQueue.enqueueUnclassifiedInSubtree(root.id);
}

function findStoredSource(
  { root, realRoot, name }: ResolvedSource,
  stored: Source[],
  requested: ResolvedSource[],
): Source | undefined {
  return (
    stored.find((source) => source.root === root) ??
    stored.find((source) => realRoot !== null && source.realRoot === realRoot) ??
    stored.find((source) => source.name === name && !requested.some((other) => other.root === source.root))
  );
}

function saveSource(
  context: Context<'dirty' | 'sources'>,
  setting: ResolvedSource,
  existing: Source | undefined,
): number {
  const { catalog, sources } = context;
  const { root, realRoot, kind, hint, ignore, priority } = setting;
  const givenOptions = omitUndefined<SourceOptions>({ kind, hint, ignore, priority });
  if (!existing) {
    const id = catalog.sources.insertSource(allocateName(context, setting), root, givenOptions);
    sources.updateSource(id, { realRoot });
    return id;
  }
  const keepsName = setting.name === undefined || setting.name === existing.name;
  const name = keepsName ? existing.name : allocateName(context, setting);
  // A plain path on the command line does not override the options that the config file set.
  const isPlainPath =
    setting.name === undefined && Object.keys(givenOptions).length === 0 && !setting.isFromConfig;
  const options = isPlainPath ? existing.options : givenOptions;
  sources.updateSource(existing.id, { name, root, options });
  if (!existing.active) setSourceActive(context, existing.id, true);
  const rootDirectory = catalog.directories.findByPath(existing.id, ROOT_PATH);
  if (rootDirectory && (name !== existing.name || !isDeepStrictEqual(options, existing.options)))
    catalog.classificationQueue.enqueueUnclassifiedInSubtree(rootDirectory.id);
  return existing.id;
}

/** Returns a unique source name. An inactive source that has the requested name is renamed. */
function allocateName({ catalog, sources }: Context<'sources'>, { name, root }: ResolvedSource): string {
  const requestedName = name ?? (decodePath(getBaseName(root)) || 'root');
  const stored = catalog.sources.listWithPeers();
  const conflicting = stored.find((source) => source.name === requestedName);
  if (!conflicting) return requestedName;
  let suffix = 2;
  while (stored.some((source) => source.name === `${requestedName} ${suffix}`)) suffix++;
  const numberedName = `${requestedName} ${suffix}`;
  if (conflicting.active && name === undefined) return numberedName;
  if (conflicting.active)
    throw new UserError(
      `${decodePath(conflicting.root)} is already named "${name}"; choose another name for ${decodePath(root)}`,
    );
  sources.updateSource(conflicting.id, { name: numberedName });
  return requestedName;
}
