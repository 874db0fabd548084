import type { Copy } from '../../model/copy.js';
import type { Lookup } from '../../model/lookup.js';
import type { Context } from '../context.js';
import { type LookupRequest, toBlockerId } from './lookup-state.js';
import { isPrivateCopy, isUnanswered, registerRequest } from './requests.js';

export interface Blocked {
  blockedByDirectoryId: number;
}

/** For a private file, returns only a lookup that another file has caused, unless the user chose its id. */
export function requestLookup(
  { catalog, scans }: Context<'scans'>,
  copy: Copy,
  request: LookupRequest,
  isChosen = false,
): Lookup | undefined {
  if (!isChosen && !scans.lookups.settings?.includesPrivateFiles && isPrivateCopy(catalog, copy))
    return catalog.lookups.findByQuery(request.query);
  const lookup = registerRequest(catalog, request);
  if (isUnanswered(lookup)) scans.lookups.missedRequests?.push(request);
  return lookup;
}

/** Starts the timeout of `lookup`, which also gives it priority. */
export function startWaiting({ catalog, scans }: Context<'scans'>, { id, releaseAt }: Lookup): void {
  const waitMs = Math.round((scans.lookups.settings?.waitSeconds ?? 0) * 1000);
  if (releaseAt === null) catalog.lookups.updateLookup(id, { releaseAt: Date.now() + waitMs });
}

/** Returns the outcome that makes `copy` wait for `lookup`, or undefined if it must be classified now. */
export function blockUntilAnswered(
  context: Context<'dirty' | 'scans'>,
  copy: Copy,
  lookup: Lookup,
): Blocked | undefined {
  const { canWait, timedOutIds } = context.scans.lookups;
  if (!canWait || !isUnanswered(lookup) || timedOutIds.has(lookup.id)) return undefined;
  // A command reports the moves that it causes, so it cannot wait.
  if (context.dirty.reclassifiedContentIds.has(copy.contentId)) return undefined;
  startWaiting(context, lookup);
  return { blockedByDirectoryId: toBlockerId(lookup.id) };
}

/** Makes an extra wait with the videos in its owner's directory, which decide if it belongs to a series. */
export function blockWithDirectory({ catalog }: Context, directoryId: number): Blocked | undefined {
  const [first] = catalog.relations.listSiblings(directoryId, 1);
  const blockerId = (first && catalog.copies.findById(first.id)?.blockedByDirectoryId) ?? 0;
  return blockerId < 0 ? { blockedByDirectoryId: blockerId } : undefined;
}
