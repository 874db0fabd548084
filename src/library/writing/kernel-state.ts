import type { Change, Entry } from '../../model/entry.js';
import type { EntryName, WriteResult } from '../../model/mount-write.js';
import { findListedEntry, listAncestors } from './entries.js';
import type { RecordEditor } from './records.js';

const TOLERATED_MTIME_SKEW_MS = 2000;

const getKey = ({ parentInode, name }: EntryName) => `${parentInode}/${name}`;

/**
 * What the kernel assumes once an operation succeeds. It updates its own caches and raises its own inotify events,
 * so the change log must make it forget only what turned out differently.
 */
export class KernelState {
  private readonly firstChangeNumber: number;
  private readonly pinnedInodes: Set<number>;
  private readonly visibleInodes = new Set<number>();
  private readonly expectedNames = new Map<string, EntryName & { inode?: number }>();
  private readonly inodeTransfers: [oldInode: number, newInode: number][] = [];

  constructor(private readonly editor: RecordEditor) {
    const { changes, writtenFiles } = editor.context.catalog;
    this.firstChangeNumber = changes.getLatestNumber();
    this.pinnedInodes = new Set(writtenFiles.listPinnedEntries().map(({ inode }) => inode));
  }

  /** Call it before the change. `inode` is undefined if the name will not exist. */
  expectEntry({ parentInode, name }: EntryName, inode: number | undefined): void {
    this.expectedNames.set(getKey({ parentInode, name }), { parentInode, name, inode });
    for (const directory of listAncestors(this.editor.context.catalog, parentInode).ancestors)
      if (directory.visible) this.visibleInodes.add(directory.inode);
  }

  clearExpectations(): void {
    this.expectedNames.clear();
  }

  /** Gives `newEntry` the inode of `oldEntry`, which callers may have open. */
  keepInode(oldEntry: Entry, newEntry: Entry): void {
    if (oldEntry.inode !== newEntry.inode) this.inodeTransfers.push([oldEntry.inode, newEntry.inode]);
  }

  wasPinned(inode: number): boolean {
    return this.pinnedInodes.has(inode);
  }

  /** For the ancestors of an expected name. */
  wasListed(inode: number): boolean {
    return this.pinnedInodes.has(inode) || this.visibleInodes.has(inode);
  }

  /** Ends the operation. `isDeletion`: the caller may go on to delete the files that have disappeared. */
  reconcileChanges(isDeletion: boolean): WriteResult {
    const { editor, firstChangeNumber } = this;
    const { catalog, views } = editor.context;
    const { mountEdits } = catalog;
    views.flushChanges();
    for (const inodes of this.inodeTransfers) mountEdits.transferInode(...inodes, firstChangeNumber);
    mountEdits.limitMtimeSkew(firstChangeNumber, (Date.now() + TOLERATED_MTIME_SKEW_MS) * 1000);

    const matchingKeys = new Set<string>();
    for (const [key, expected] of this.expectedNames) {
      const actual = findListedEntry(catalog, expected);
      if (actual?.inode === expected.inode) matchingKeys.add(key);
      else this.logMismatch(expected, actual);
    }
    const isKnown = (change: Change) =>
      matchingKeys.has(getKey(change)) ||
      (change.isDirectory &&
        this.wasListed(change.inode) &&
        findListedEntry(catalog, change)?.inode === change.inode);
    const changes = mountEdits.listChanges(firstChangeNumber).filter(({ kind }) => kind !== 'changed');
    const { known = [], unknown = [] } = Object.groupBy(changes, (change) =>
      isKnown(change) ? 'known' : 'unknown',
    );
    for (const { number } of known) mountEdits.markKnownToKernel(number);
    const removedEntries = unknown
      .filter(({ kind, isDirectory }) => kind === 'removed' && (isDeletion || isDirectory))
      .filter((change) => !this.expectedNames.has(getKey(change)))
      .map(({ parentInode, name, inode }) => ({ parentInode, name, inode }));
    return {
      removedEntries,
      changeNumber: unknown.length > 0 ? catalog.changes.getLatestNumber() : undefined,
    };
  }

  private logMismatch(expected: EntryName & { inode?: number }, actual: Entry | undefined): void {
    const { catalog } = this.editor.context;
    const isLogged = catalog.mountEdits
      .listChanges(this.firstChangeNumber)
      .some((change) => change.kind !== 'changed' && getKey(change) === getKey(expected));
    if (isLogged) return;
    const { inode = 0 } = expected;
    const viewId = listAncestors(catalog, expected.parentInode).view.id;
    const size = catalog.entries.findStat(inode)?.[2] === null ? null : 0;
    this.editor.logChange(actual ? 'added' : 'removed', actual ?? { ...expected, viewId, inode, size });
  }
}
