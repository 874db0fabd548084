// Resolves symbolic links in the catalog alone. Resolving them on disk could block on another source.
import type { Catalog } from '../../catalog/catalog.js';
import type { SymbolicLink } from '../../catalog/symbolic-links.js';
import type { Copy } from '../../model/copy.js';
import type { Directory, Source } from '../../model/source.js';
import {
  type BytePath,
  getBaseName,
  getParentPath,
  getRelativePath,
  joinPath,
} from '../../util/byte-path.js';

/** Another absolute path of a file, with the last link on the way from the file to it. */
export interface Alias {
  path: BytePath;
  link: SymbolicLink;
}

/** Both limits also end a cycle. */
const MAX_CHAIN_LENGTH = 40;
const MAX_ALIAS_COUNT = 32;

export const getRealRoot = ({ root, realRoot }: Source) => realRoot ?? root;

function listAncestorPaths(path: BytePath): BytePath[] {
  const paths: BytePath[] = [];
  for (let ancestor = path; ancestor !== ''; ancestor = getParentPath(ancestor)) paths.push(ancestor);
  return paths;
}

const replacePrefix = (path: BytePath, from: BytePath, to: BytePath) =>
  joinPath(to, getRelativePath(from, path) as BytePath);

/** Returns `path` with the root of a source, which may itself contain a link, replaced by its real path. */
export function toRealPath(sources: Source[], path: BytePath): BytePath {
  const source = sources.find(
    ({ root, realRoot }) => realRoot !== root && getRelativePath(root, path) !== undefined,
  );
  return source ? replacePrefix(path, source.root, getRealRoot(source)) : path;
}

/** Returns the file or directory that `target` leads to, if it is in one of `sources`. */
export function resolveTarget(
  catalog: Catalog,
  sources: Source[],
  target: BytePath,
): Copy | Directory | undefined {
  let path = target;
  for (let length = 0; length < MAX_CHAIN_LENGTH; length++) {
    const link = catalog.symbolicLinks.findByPaths(listAncestorPaths(path));
    if (!link)
      return sources
        .values()
        .map((source) => findInSource(catalog, source, path))
        .find(Boolean);
    path = replacePrefix(path, link.path, link.target);
  }
  return undefined;
}

function findInSource({ copies, directories }: Catalog, source: Source, absolutePath: BytePath) {
  const path = getRelativePath(getRealRoot(source), absolutePath);
  if (path === undefined) return undefined;
  const parent = directories.findByPath(source.id, getParentPath(path));
  const row =
    (parent && copies.findByName(parent.id, getBaseName(path))) ?? directories.findByPath(source.id, path);
  return row?.missing ? undefined : row;
}

/** Returns the paths that lead to `realPath` through links to it or to its ancestors, shortest chain first. */
export function listAliases({ symbolicLinks }: Catalog, realPath: BytePath): Alias[] {
  const aliases: Alias[] = [];
  const paths = new Set([realPath]);
  for (const path of paths)
    for (const link of symbolicLinks.listByTargets(
      listAncestorPaths(path),
      MAX_ALIAS_COUNT - aliases.length,
    )) {
      const alias = { path: replacePrefix(path, link.target, link.path), link };
      aliases.push(alias);
      paths.add(alias.path);
    }
  return aliases;
}

export const isResolvedLink = (catalog: Catalog, realPath: BytePath) =>
  resolveTarget(catalog, catalog.sources.listActive(), realPath) !== undefined;

/** Returns the number of links in a source that lead to a file or directory in any source. */
export function countResolvedLinks(catalog: Catalog, sourceId: number): number {
  const sources = catalog.sources.listActive();
  const targets = catalog.symbolicLinks.listTargetsInSource(sourceId);
  return targets.filter((target) => resolveTarget(catalog, sources, target)).length;
}
