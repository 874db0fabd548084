import type { WritableCatalog } from '../catalog/catalog.js';
import { NumberedPaths } from '../layout/numbered-paths.js';
import { sanitizeNameWithLabel } from '../layout/safe-name.js';
import type { Access } from '../model/access.js';
import { NO_COPY_ID } from '../model/attachment.js';
import { type Change, type Entry, isFileEntry, type View } from '../model/entry.js';
import { toFlag } from '../model/flag.js';
import type { Item } from '../model/item.js';
import { getFileType, getStem, getStemKey } from '../parser/file-type.js';
import { getNameKey } from '../parser/keys.js';

/** A free name in a visible directory. */
export type EntryLocation = Pick<Entry, 'parentInode' | 'name' | 'nameKey'>;

type EntryPosition = Pick<Entry, 'parentInode' | 'name' | 'size'>;

/** An entry's position at the last commit, and now. Undefined means hidden or absent. */
interface EntryMove {
  from?: EntryPosition;
  to?: EntryPosition;
}

/** The names that depend on the order in which items were placed. */
export interface Collisions {
  /** The items that requested a path that was taken, and the items that held it. */
  itemIds: Set<number>;
  /** The directories that were requested in another letter case or Unicode form. */
  directoryInodes: Set<number>;
}

/** After this many taken names, the next free number is searched for. */
const MAX_SEQUENTIAL_ATTEMPTS = 8;

interface LocationConstraints {
  /** The item that needs the location. */
  itemId?: number;
  /** No other video may have the same name up to the extension, or subtitles would be ambiguous. */
  uniqueStem?: boolean;
  /** The search fails at the first path that already lists this content. */
  uniqueContentId?: number;
}

/** Writes the entries of one view. It keeps names unique, and logs the net effect of each commit. */
export class TreeWriter {
  /** The items whose entries have changed. Undefined while there is no attachment to follow them. */
  changedItemIds?: Set<number | null>;
  private readonly moves = new Map<number, EntryMove>();
  private readonly changedFiles = new Map<number, EntryPosition>();
  private readonly directoryInodes = new Map<string, number>();
  private readonly lastNumbers = new Map<string, number>();
  private hasInactiveSource?: boolean;

  constructor(
    readonly catalog: WritableCatalog,
    readonly view: View,
    private readonly collisions: Collisions,
  ) {
    if (!catalog.attachments.isEmpty()) this.changedItemIds = new Set();
  }

  /** Returns the first of `paths` that is free, and creates its parent directories. */
  findFreeLocation(
    paths: Iterable<string[]>,
    constraints: LocationConstraints = {},
  ): EntryLocation | undefined {
    const { itemId, uniqueStem, uniqueContentId } = constraints;
    let takenCount = 0;
    for (const path of paths) {
      if (takenCount === 0) this.displaceAttachment(path);
      const location = this.resolveLocation(path);
      const holderId = this.findHolderId(location, uniqueStem);
      if (holderId === undefined && itemId && this.isReserved(location, itemId)) continue;
      if (holderId === undefined) return location;
      for (const id of [itemId, holderId]) if (id) this.collisions.itemIds.add(id);
      if (uniqueContentId && this.catalog.items.findById(holderId)?.contentId === uniqueContentId) break;
      if (++takenCount === MAX_SEQUENTIAL_ATTEMPTS && paths instanceof NumberedPaths)
        return this.findNumberedLocation(paths, location, uniqueStem);
    }
    return undefined;
  }

  /** Returns the inode of the directory at `path`, and creates it if necessary. */
  ensureDirectoryPath(path: string[]): number {
    return path.reduce((inode, name) => this.ensureDirectory(inode, name), this.view.rootInode);
  }

  addFile(location: EntryLocation, item: Item, size: number, { mode, uid, gid }: Access): void {
    const { parentInode, name, nameKey } = location;
    const [itemId, mtime] = [item.id, item.addedAt * 1000];
    const entry = { viewId: this.view.id, parentInode, name, nameKey, mtime, size, mode, uid, gid, itemId };
    this.recordMove(this.catalog.entries.insertEntry(entry), undefined, entry);
    this.changedItemIds?.add(itemId);
  }

  /** Makes a hidden entry visible at `location`. */
  showEntry(entry: Entry, location: EntryLocation, access?: Access): void {
    const { inode, size, mode, uid, gid } = entry;
    // The log omits a move to the same path, but not a change of permissions.
    if (access && (access.mode !== mode || access.uid !== uid || access.gid !== gid))
      this.invalidateFile({ ...entry, ...location });
    this.catalog.entries.updateEntry(inode, { ...location, ...access, visible: 1 });
    this.recordMove(inode, undefined, { ...location, size });
    this.changedItemIds?.add(entry.itemId);
  }

  /** Also hides the entry's attachments, and the directories that become empty. */
  hideEntry(entry: Entry): void {
    const { attachments, entries } = this.catalog;
    if (entry.itemId !== null && this.changedItemIds?.add(entry.itemId))
      for (const attached of attachments.listVisibleEntries(entry.itemId, this.view.id))
        this.hideEntry(attached);
    entries.updateEntry(entry.inode, { visible: 0 });
    this.recordMove(entry.inode, entry, undefined);
    if (entry.parentInode === this.view.rootInode || entries.hasChildren(entry.parentInode)) return;
    this.directoryInodes.clear();
    this.hideEntry(entries.findByInode(entry.parentInode) as Entry);
  }

  /** Logs a change to a file, so that the kernel drops its cached pages and attributes. */
  invalidateFile(entry: Entry): void {
    this.changedFiles.set(entry.inode, entry);
    this.changedItemIds?.add(entry.itemId);
  }

  /** Returns the visible entry at `path`, in any letter case. It creates no directory. */
  findEntry(path: string[]): Entry | undefined {
    const { entries } = this.catalog;
    let inode: number | undefined = this.view.rootInode;
    for (const name of path) inode &&= entries.findByNameKey(inode, getNameKey(name))?.inode;
    return inode === undefined ? undefined : entries.findByInode(inode);
  }

  /** Returns the files that were added, removed or moved since the last flush. */
  listFileMoves(): EntryMove[] {
    return [...this.moves.values()].filter(({ from, to }) => typeof (from ?? to)?.size === 'number');
  }

  /**
   * Writes the change log, the directory mtimes and the totals. The writer must not be used afterwards.
   * `advancedInodes` is shared by the views, so that the mtime of a common ancestor advances once.
   */
  flushChanges(advancedInodes: Set<number>): void {
    if (this.moves.size + this.changedFiles.size === 0) return;
    const moves = [...this.moves].filter(
      ([, { from, to }]) => from?.parentInode !== to?.parentInode || from?.name !== to?.name,
    );
    const totals = { files: 0, bytes: 0 };
    const changedDirectories = new Set<number>();
    const logMove = (kind: 'added' | 'removed', inode: number, position: EntryPosition) => {
      this.logChange(kind, inode, position);
      changedDirectories.add(position.parentInode);
      if (position.size === null) return;
      totals.files += kind === 'added' ? 1 : -1;
      totals.bytes += kind === 'added' ? position.size : -position.size;
    };
    // Files are removed before their directories, and added after them.
    for (const [inode, { from }] of moves) if (from && from.size !== null) logMove('removed', inode, from);
    for (const [inode, { from }] of moves) if (from?.size === null) logMove('removed', inode, from);
    for (const [inode, { to }] of moves) if (to?.size === null) logMove('added', inode, to);
    for (const [inode, { to }] of moves) if (to && to.size !== null) logMove('added', inode, to);
    for (const [inode, position] of this.changedFiles) this.logChange('changed', inode, position);
    this.advanceMtimes(changedDirectories, advancedInodes);
    if (moves.length > 0) this.catalog.views.addToTotals(this.view.id, totals);
  }

  /** Includes all ancestors, because Kodi's quick scan skips a directory whose mtime is unchanged. */
  private advanceMtimes(directoryInodes: Set<number>, advancedInodes: Set<number>): void {
    const now = Date.now() * 1000;
    for (const inode of directoryInodes) {
      if (advancedInodes.has(inode)) continue;
      advancedInodes.add(inode);
      const { parentInode, name, visible } = this.catalog.entries.advanceMtime(inode, now);
      if (visible) this.logChange('changed', inode, { parentInode, name, size: null });
      if (parentInode !== 0) directoryInodes.add(parentInode);
    }
  }

  private logChange(kind: Change['kind'], inode: number, { parentInode, name, size }: EntryPosition): void {
    const isDirectory = toFlag(size === null);
    this.catalog.changes.insertChange({ viewId: this.view.id, kind, inode, parentInode, name, isDirectory });
  }

  private recordMove(inode: number, from: EntryPosition | undefined, to: EntryPosition | undefined): void {
    const existing = this.moves.get(inode);
    if (existing) existing.to = to;
    else this.moves.set(inode, { from, to });
  }

  /** An attachment never costs a file its best path. It is placed again afterwards, and may then shadow the file. */
  private displaceAttachment(path: string[]): void {
    const holder = this.changedItemIds && this.findEntry(path);
    if (holder && isFileEntry(holder) && holder.copyId === NO_COPY_ID) this.hideEntry(holder);
  }

  private resolveLocation(path: string[]): EntryLocation {
    const name = path.at(-1) ?? '';
    return { parentInode: this.ensureDirectoryPath(path.slice(0, -1)), name, nameKey: getNameKey(name) };
  }

  /** Returns the id of the item that occupies `location`, null for a directory, or undefined if it is free. */
  private findHolderId(
    { parentInode, name, nameKey }: EntryLocation,
    uniqueStem = false,
  ): number | null | undefined {
    const { entries } = this.catalog;
    const existing = entries.findByNameKey(parentInode, nameKey);
    if (existing || !uniqueStem) return existing?.itemId;
    const stem = getStemKey(name);
    const videoName = entries
      .listNamesByStem(parentInode, stem)
      .find((other) => getFileType(other) === 'video' && getStemKey(other) === stem);
    return videoName === undefined
      ? undefined
      : entries.findByNameKey(parentInode, getNameKey(videoName))?.itemId;
  }

  /** A file in a source that the daemon was not given keeps its name, because that source may be given again. */
  private isReserved({ parentInode, name }: EntryLocation, itemId: number): boolean {
    this.hasInactiveSource ??= this.catalog.sources.listWithoutPeers().some(({ active }) => !active);
    if (!this.hasInactiveSource) return false;
    const stem = getStem(name);
    const holders = this.catalog.entries
      .listReservedByStem(parentInode, stem)
      .filter((holder) => getStem(holder.name) === stem && getFileType(holder.name) === getFileType(name));
    return holders.length > 0 && holders.every((holder) => holder.itemId !== itemId);
  }

  /** Resumes after the number that the same sequence last gave, so that n collisions take O(n) lookups. */
  private findNumberedLocation(
    paths: NumberedPaths,
    lastTaken: EntryLocation,
    uniqueStem?: boolean,
  ): EntryLocation {
    const isTaken = (path: string[]) =>
      this.findHolderId(this.resolveLocation(path), uniqueStem) !== undefined;
    const sequenceKey = `${lastTaken.parentInode}/${lastTaken.nameKey}`;
    const lastNumber = this.lastNumbers.get(sequenceKey);
    const start = lastNumber && isTaken(paths.getPath(lastNumber)) ? lastNumber : MAX_SEQUENTIAL_ATTEMPTS;
    const number = paths.findFreeNumber(start, isTaken);
    this.lastNumbers.set(sequenceKey, number);
    return this.resolveLocation(paths.getPath(number));
  }

  /** Returns the inode of a visible directory. It gets a numbered name if a file or `Views/` has `requestedName`. */
  private ensureDirectory(parentInode: number, requestedName: string): number {
    const cacheKey = `${parentInode}/${requestedName}`;
    let inode = this.directoryInodes.get(cacheKey);
    for (let attempt = 1; inode === undefined; attempt++) {
      const name = attempt === 1 ? requestedName : sanitizeNameWithLabel(requestedName, ` - ${attempt}`);
      const location = { parentInode, name, nameKey: getNameKey(name) };
      const existing = this.catalog.entries.findByNameKey(parentInode, location.nameKey);
      if (!existing) inode = this.createDirectory(location);
      else if (existing.itemId === null && existing.viewId === this.view.id) {
        inode = existing.inode;
        if (!this.catalog.entries.findStatByName(parentInode, name))
          this.collisions.directoryInodes.add(inode);
      }
    }
    this.directoryInodes.set(cacheKey, inode);
    return inode;
  }

  private createDirectory({ parentInode, name, nameKey }: EntryLocation): number {
    const { entries } = this.catalog;
    const entry = { viewId: this.view.id, parentInode, name, nameKey, mtime: 0, size: null, itemId: null };
    let inode = entries.findHiddenDirectoryInode(this.view.id, parentInode, name);
    if (inode === undefined) inode = entries.insertEntry(entry);
    else entries.updateEntry(inode, { visible: 1 });
    this.recordMove(inode, undefined, entry);
    return inode;
  }
}
