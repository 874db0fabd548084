import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { ARTWORK_ACTION, type Lookup, type LookupSettings } from '../../model/lookup.js';
import { applyWorkProperties } from '../../model/work.js';
import { sortByRank } from '../../util/sort-by-rank.js';
import { getKnownIds } from '../classify/work-ids.js';
import type { Context } from '../context.js';
import { listWorkCopies } from '../rules/affected.js';
import { buildRequest, isPrivateCopy, registerRequest } from './requests.js';

/** The lookup of one file, which may become that of its work. */
export interface FileLookup {
  /** Undefined if the file is private, or of a kind that no provider describes. */
  lookup?: Lookup;
  isNamedByMatch: boolean;
  /** The user entered its id. */
  isChosen?: boolean;
}

const isAmbiguousMovie = ({ query, result }: Lookup) =>
  query.kind === 'movie' && result?.outcome === 'ambiguous';

/** Call it when the metadata of a work has appeared, changed or expired. It moves no file. */
export function markWorkChanged({ catalog, dirty }: Context<'dirty'>, workId: number): void {
  catalog.sidecarJobs.enqueueWork(workId);
  for (const contentId of catalog.items.listContentIdsByWork(workId)) dirty.markContent(contentId);
}

/** Gives a work the best lookup among its files. Call it before the file's classification is saved. */
export function linkWork(context: Context<'dirty'>, workId: number, file: FileLookup): void {
  const { lookups, classifications, sidecarJobs } = context.catalog;
  const { lookup, isNamedByMatch, isChosen } = file;
  const link = lookups.findWorkLookup(workId);
  const isFirstFile = !classifications.hasWork(workId);
  // A reclassified file may bring the generated files of its previous work.
  if (link || context.dirty.reclassifiedContentIds.size > 0) sidecarJobs.enqueueWork(workId);
  if (!lookup) {
    if (isFirstFile) lookups.deleteWorkLookup(workId);
    return;
  }
  if (!isFirstFile && link) {
    if (link.lookupId === lookup.id) return;
    const [best] = sortByRank(
      [lookups.findById(link.lookupId) ?? lookup, lookup],
      ({ id, query, recordKey }) => [
        isChosen === true && id === lookup.id,
        query.ids !== undefined,
        recordKey !== null,
        query.year !== undefined,
      ],
    );
    if (best !== lookup) return;
  }
  if (lookups.findByWork(workId)?.recordKey !== lookup.recordKey)
    sidecarJobs.enqueueWork(workId, ARTWORK_ACTION.discard);
  // Its file may have been probed while it waited.
  if (!link && isAmbiguousMovie(lookup)) lookups.updateLookup(lookup.id, { dueAt: 0 });
  lookups.setWorkLookup(workId, {
    lookupId: lookup.id,
    isNamedByMatch: isFirstFile ? (isNamedByMatch ? 1 : 0) : (link?.isNamedByMatch ?? 0),
  });
  if (!isFirstFile) markWorkChanged(context, workId);
}

/** Queues the works that were filed before a provider was configured, or while they were private. */
export function linkExistingWorks(context: Context<'dirty'>, { includesPrivateFiles }: LookupSettings): void {
  const { catalog } = context;
  for (const work of catalog.lookups.listWorksWithoutLookup()) {
    let lookup: Lookup | undefined;
    for (const copy of listWorkCopies(catalog, work.id)) {
      const { properties } = parseDetails(copy);
      if (!properties || (!includesPrivateFiles && isPrivateCopy(catalog, copy))) continue;
      const named = { ...applyWorkProperties(work, properties), year: work.year ?? undefined };
      const request = buildRequest(copy, named, getKnownIds(work));
      if (request) lookup = registerRequest(catalog, request);
    }
    if (!lookup) continue;
    catalog.lookups.setWorkLookup(work.id, { lookupId: lookup.id, isNamedByMatch: 0 });
    if (lookup.recordKey !== null) markWorkChanged(context, work.id);
  }
}

/** Call it when `copy` has been probed, because its duration may tell the candidates for a movie apart. */
export function repeatAmbiguousLookup({ catalog, scans }: Context<'scans'>, { id }: Copy): void {
  if (!scans.lookups.settings) return;
  const lookup = catalog.lookups.findByWork(catalog.copies.findById(id)?.workId ?? null);
  if (lookup && isAmbiguousMovie(lookup)) catalog.lookups.updateLookup(lookup.id, { dueAt: 0 });
}
