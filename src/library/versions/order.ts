import { findFlagRule } from '../../catalog/content-records.js';
import { parseDetails } from '../../model/classification.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import type { Item } from '../../model/item.js';
import { getExtension } from '../../parser/file-type.js';
import {
  parseReleaseQuality,
  parseVersionLabels,
  type ReleaseQuality,
} from '../../parser/release-quality.js';
import { type Rank, sortByRank } from '../../util/sort-by-rank.js';
import type { Context } from '../context.js';
import {
  getEvidenceRank,
  getEvidenceStrength,
  getLocationRank,
  sortByEvidence,
} from '../items/evidence-rank.js';

/** An item with the evidence for its quality, which may be in the name of any copy. */
interface Version extends ReleaseQuality {
  item: Item;
  namingCopy: Copy;
  /** In lines. Undefined if no name gives it. */
  height: number | undefined;
  /** In KiB, because a difference of a few bytes is only metadata. 0 for a part, whose length is arbitrary. */
  size: number;
  isPreRelease: boolean;
  isStereo: boolean;
}

const STANDARD_DEFINITION_HEIGHT = 480;
/** A file is a clip, such as an unlabelled sample, if another version is this many times larger. */
const CLIP_SIZE_RATIO = 20;
/** A file of this size is never a clip, and a smaller one does not make another file a clip. */
const MIN_FULL_LENGTH_KIB = 200 * 1024;
const MAX_COMPARED_COPIES = 16;

/**
 * Returns `items` in the order in which they should get their paths. The order does not depend on when they
 * were found. `getTieBreaker` decides between versions of equal quality, before their locations do.
 */
export function sortVersions(
  context: Context<'sources'>,
  items: Item[],
  getTieBreaker: (item: Item) => Rank = () => [],
): Item[] {
  const ranks = new Map<Item, Rank>();
  for (const group of Map.groupBy(items, ({ itemKey }) => itemKey).values()) {
    const versions = group.flatMap((item) => loadVersion(context, item) ?? []);
    const largestSize = versions.reduce((largest, { size }) => Math.max(largest, size), 0);
    const estimateHeight = createHeightEstimator(versions);
    for (const version of versions) {
      const { item, namingCopy, size } = version;
      const isClip =
        size < MIN_FULL_LENGTH_KIB && largestSize >= Math.max(MIN_FULL_LENGTH_KIB, size * CLIP_SIZE_RATIO);
      ranks.set(item, [
        Date.parse(findFlagRule(context.catalog, item.contentId, 'main')?.at ?? '') || 0,
        !isClip && getExtension(namingCopy.name) !== 'strm',
        !version.isStereo,
        !version.isPreRelease,
        getEvidenceStrength(context, namingCopy).priority,
        version.height ?? estimateHeight(size),
        version.mediumRank,
        version.isRevision,
        size,
        ...getTieBreaker(item),
        ...getEvidenceRank(context, namingCopy),
        ...getLocationRank(namingCopy),
      ]);
    }
  }
  return sortByRank([...ranks.keys()], (item) => ranks.get(item) as Rank);
}

function loadVersion(context: Context<'sources'>, item: Item): Version | undefined {
  const { properties } = parseDetails(item);
  const copies = sortByEvidence(context, listCopies(context, item));
  const namingCopy = copies.find(({ itemKey }) => itemKey === item.itemKey) ?? copies[0];
  if (!namingCopy) return undefined;
  const paths = properties ? copies.slice(0, MAX_COMPARED_COPIES).map(getDisplayPath) : [];
  const qualities = paths.map(parseReleaseQuality);
  const labels = paths.map((path) => properties && parseVersionLabels(path, properties));
  const isStandardDefinition = qualities.some((quality) => quality.isStandardDefinition);
  const resolution =
    properties?.resolution ?? copies.map((copy) => parseDetails(copy).properties?.resolution).find(Boolean);
  const defaultHeight = isStandardDefinition ? STANDARD_DEFINITION_HEIGHT : undefined;
  return {
    item,
    namingCopy,
    height: Number.parseInt(resolution ?? '', 10) || defaultHeight,
    size: properties && properties.part === undefined ? Math.floor(namingCopy.size / 1024) : 0,
    mediumRank: Math.max(0, ...qualities.map(({ mediumRank }) => mediumRank)),
    isStandardDefinition,
    isRevision: qualities.some(({ isRevision }) => isRevision),
    isPreRelease: labels.some((label) => label?.preRelease),
    isStereo: labels.some((label) => label?.stereoFormat),
  };
}

/** One poster can have thousands of copies, so a sidecar's are limited to those with its key. */
function listCopies({ catalog }: Context, item: Item): Copy[] {
  return item.ownerItemId === null
    ? catalog.copies.listByContent(item.contentId)
    : catalog.arrivals.listSidecarCopies(item);
}

/** A file with no resolution in its name equals any version of its size or less, and beats one of half its size. */
function createHeightEstimator(versions: Version[]): (size: number) => number {
  const smallestSizes = new Map<number, number>();
  for (const { height, size, isPreRelease } of versions)
    if (height && !isPreRelease) smallestSizes.set(height, Math.min(size, smallestSizes.get(height) ?? size));
  return (size) => {
    const estimates = [...smallestSizes]
      .filter(([, smallestSize]) => size >= smallestSize)
      .map(([height, smallestSize]) => height + Number(size > 2 * smallestSize));
    return Math.max(0, ...estimates);
  };
}
