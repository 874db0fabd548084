import type { Catalog } from '../../catalog/catalog.js';
import type { FileType, Properties } from '../../contracts/properties.js';
import type { Copy } from '../../model/copy.js';
import type { ParseResult } from '../../parser/index.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';

/** Only the oldest files of a larger directory are evidence, which bounds the cost of each arrival. */
export const MAX_SIBLING_COUNT = 500;

/** A video or audio file that is evidence for the files in its directory. */
export interface Sibling {
  copyId: number;
  name: string;
  type: FileType;
  size: number;
  parsedName: ParseResult;
  /** The properties from its audio tags. */
  tags: Partial<Properties> | undefined;
}

type FileParser = (file: Pick<Copy, 'name' | 'type'>) => ParseResult;

export function loadSiblings({ relations }: Catalog, directoryId: number, parseFile: FileParser): Sibling[] {
  return relations
    .listSiblings(directoryId, MAX_SIBLING_COUNT)
    .sort((left, right) => (left.name < right.name ? -1 : 1))
    .map((row) => ({
      copyId: row.id,
      name: decodePath(getBaseName(row.name)),
      type: row.type,
      size: row.size,
      parsedName: parseFile(row),
      tags: row.embeddedMetadata ? JSON.parse(row.embeddedMetadata) : undefined,
    }));
}

const parseCache = { directoryKey: '', results: new Map<string, ParseResult>() };

/** Caches the results for the latest directory, whose siblings are needed again by each batch of its files. */
export function memoizeParser(directoryKey: string, parseFile: FileParser): FileParser {
  if (parseCache.directoryKey !== directoryKey || parseCache.results.size > 20 * MAX_SIBLING_COUNT)
    Object.assign(parseCache, { directoryKey, results: new Map() });
  const { results } = parseCache;
  return (file) => results.getOrInsertComputed(file.name, () => parseFile(file));
}

/** Makes `summarize` run once per list of siblings, so that a rule takes constant time per file. */
export function memoizeSummary<Summary>(summarize: (siblings: Sibling[]) => Summary) {
  const summaries = new WeakMap<Sibling[], Summary>();
  return (siblings: Sibling[]): Summary => summaries.getOrInsertComputed(siblings, summarize);
}
