import type { Catalog } from '../catalog/catalog.js';
import { type Access, isWorldReadable } from '../model/access.js';
import { BY_ID_INODE, type Change, ROOT_INODE, type StatRow } from '../model/entry.js';
import type { Caller } from './caller.js';
import type { Permissions } from './permissions.js';

/** Who may see a name: everyone, or whoever may read a file with one of these permissions. */
type Audience = 'everyone' | ReadonlySet<Access>;

const ROWS_PER_QUERY = 256;
const MAX_REPLAYED_CHANGES = 10_000;

function mergeAudiences(audiences: Iterable<Audience>): Audience {
  let merged: ReadonlySet<Access> = new Set();
  for (const audience of audiences) {
    if (audience === 'everyone') return audience;
    if (!audience.isSubsetOf(merged)) merged = merged.size === 0 ? audience : merged.union(audience);
  }
  return merged;
}

const containsAudience = (outer: Audience, inner: Audience) =>
  outer === 'everyone' || (inner !== 'everyone' && inner.isSubsetOf(outer));

/**
 * Decides, from the catalog alone, which names each user of a shared mount may see: a file that the user may
 * read, and a directory with such a file at any depth. Call the other methods within `withSnapshot`.
 */
export class Visibility {
  /** False while every name is public, which needs no further query. */
  hasPrivateFiles = false;
  /** True if the kernel may have cached something for a private name. */
  hasHadPrivateFiles = false;
  private changeNumber = -1;
  /** The root of a view is public even while it is empty, so that a media server does not lose its library. */
  private viewRootInodes: number[] = [];
  private readonly audienceByDirectory = new Map<number, Audience>();
  /** Equal permissions share one object, so that sets can compare them. */
  private readonly audienceByAccess = new Map<string, Audience>();

  constructor(
    private readonly catalog: Catalog,
    private readonly permissions: Permissions,
  ) {}

  /** Runs `read` on one state of the catalog, which this object then reflects. */
  withSnapshot<Result>(read: () => Result): Result {
    return this.catalog.withSnapshot(() => {
      const latestNumber = this.catalog.changes.getLatestNumber();
      if (latestNumber !== this.changeNumber) {
        this.hasPrivateFiles = this.catalog.views.hasPrivateFiles();
        this.viewRootInodes = this.catalog.views.listConfiguredViews().map(({ rootInode }) => rootInode);
        this.hasHadPrivateFiles ||= this.hasPrivateFiles;
        this.discardChangedAudiences(latestNumber);
        this.changeNumber = latestNumber;
      }
      return read();
    });
  }

  /** The kernel shares its caches between users, so it may cache only a public name. */
  isPublic(inode: number): boolean {
    return this.getAudience(inode) === 'everyone';
  }

  isVisibleTo(caller: Caller, inode: number): boolean {
    const audience = this.getAudience(inode);
    return (
      audience === 'everyone' || audience.values().some((access) => this.permissions.canRead(caller, access))
    );
  }

  /** Returns true if every user gets the same listing. */
  isListingPublic(directoryInode: number): boolean {
    return (
      !this.hasPrivateFiles ||
      this.iterateChildAudiences(directoryInode).every((audience) => audience === 'everyone')
    );
  }

  /** Returns the changes whose names are hidden from a user who can see, and so watch, their directory. */
  listPrivateChanges(changes: Change[]): Change[] {
    // A removed directory has no children, so the changes supply its audience. Children are removed first.
    const removedAudiences = new Map<number, Audience>();
    const getChangeAudience = (inode: number) =>
      mergeAudiences([removedAudiences.get(inode) ?? new Set(), this.computeAudience(inode)]);
    for (const { kind, inode, parentInode } of changes) {
      if (kind !== 'removed') continue;
      const siblingAudience = removedAudiences.get(parentInode) ?? new Set();
      removedAudiences.set(parentInode, mergeAudiences([siblingAudience, getChangeAudience(inode)]));
    }
    return changes.filter(
      ({ kind, inode, parentInode }) =>
        kind !== 'changed' && !containsAudience(getChangeAudience(inode), getChangeAudience(parentInode)),
    );
  }

  private getAudience(inode: number): Audience {
    return this.hasPrivateFiles ? this.computeAudience(inode) : 'everyone';
  }

  private computeAudience(inode: number): Audience {
    if (inode === ROOT_INODE || inode === BY_ID_INODE) return 'everyone';
    const cached = this.audienceByDirectory.get(inode);
    if (cached) return cached;
    const row = this.catalog.entries.findStat(inode);
    return row ? this.getRowAudience(row) : new Set();
  }

  private getRowAudience([inode, , size, , mode, uid, gid]: StatRow): Audience {
    if (size === null && this.viewRootInodes.includes(inode)) return 'everyone';
    if (size === null)
      return this.audienceByDirectory.getOrInsertComputed(inode, () =>
        mergeAudiences(this.iterateChildAudiences(inode)),
      );
    if (isWorldReadable(mode)) return 'everyone';
    return this.audienceByAccess.getOrInsertComputed(`${mode} ${uid} ${gid}`, () =>
      isWorldReadable(this.permissions.getFileAccess(mode, uid, gid).mode)
        ? 'everyone'
        : new Set([{ mode, uid, gid }]),
    );
  }

  /** Lazy, because the first public child decides a directory's audience. */
  private *iterateChildAudiences(directoryInode: number): Generator<Audience> {
    for (let afterInode: number | undefined = 0; afterInode !== undefined;) {
      const rows = this.catalog.entries.listStats(directoryInode, afterInode, ROWS_PER_QUERY);
      for (const row of rows) yield this.getRowAudience(row);
      afterInode = rows[ROWS_PER_QUERY - 1]?.[0];
    }
  }

  /** A cached audience depends only on cached ones, so each walk stops at the first directory without one. */
  private discardChangedAudiences(latestNumber: number): void {
    const { audienceByDirectory, changeNumber } = this;
    const { changes, entries } = this.catalog;
    if (audienceByDirectory.size === 0) return;
    if (latestNumber - changeNumber > MAX_REPLAYED_CHANGES || changes.getEarliestNumber() > changeNumber + 1)
      audienceByDirectory.clear();
    else
      for (let { parentInode } of changes.listAfter(changeNumber, MAX_REPLAYED_CHANGES))
        while (audienceByDirectory.delete(parentInode))
          parentInode = entries.findParentInode(parentInode) ?? 0;
  }
}
