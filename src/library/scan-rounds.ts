import type { Copy } from '../model/copy.js';
import type { Item } from '../model/item.js';

/** The highest ids in the catalog at some moment. Later rows have higher ones. */
export interface LastIds {
  copyId: number;
  itemId: number;
}

type CopyReference = Pick<Copy, 'id' | 'sourceId'>;

/**
 * Scans that began together. Their files are listed at once, but under provisional names: better evidence
 * or a better version from the same round can still take the name. A file from any other round cannot.
 */
export class ScanRound {
  /** By source id, the last copy id of its scan. It is infinite until that scan ends. */
  readonly lastCopyIds = new Map<number, number>();
  /** The items that competed with another for a path. */
  readonly collidingItemIds = new Set<number>();
  /** The directories that were requested in several spellings. */
  readonly ambiguousDirectoryInodes = new Set<number>();
  /** The classified copies that a symbolic link was then found for. */
  readonly linkedCopyIds = new Set<number>();
  /** The sources that stay in the round for one more scan. */
  readonly extendedSourceIds = new Set<number>();
  /** Its files are being classified again, so their earlier classifications do not count. */
  isAssigningNames = false;
  /** No scan has ended yet, so others can join. */
  isJoinable = true;

  constructor(readonly previousIds: LastIds) {}

  hasCopy({ id, sourceId }: CopyReference): boolean {
    return id > this.previousIds.copyId && id <= (this.lastCopyIds.get(sourceId) ?? 0);
  }

  hasItem({ id }: Item, servingCopy: CopyReference | undefined): boolean {
    return id > this.previousIds.itemId && servingCopy !== undefined && this.hasCopy(servingCopy);
  }
}

/** The rounds that have a running scan. */
export class ScanRounds {
  private readonly roundsBySourceId = new Map<number, ScanRound>();

  listRounds(): ScanRound[] {
    return [...new Set(this.roundsBySourceId.values())];
  }

  findBySource(sourceId: number): ScanRound | undefined {
    return this.roundsBySourceId.get(sourceId);
  }

  findByCopy(copy: CopyReference): ScanRound | undefined {
    return this.roundsBySourceId.values().find((round) => round.hasCopy(copy));
  }

  addSource(sourceId: number, lastIds: LastIds): void {
    if (this.roundsBySourceId.has(sourceId)) return;
    const round =
      this.roundsBySourceId.values().find(({ isJoinable }) => isJoinable) ?? new ScanRound(lastIds);
    round.lastCopyIds.set(sourceId, Number.POSITIVE_INFINITY);
    this.roundsBySourceId.set(sourceId, round);
  }

  removeSource(sourceId: number, lastIds: LastIds): void {
    this.roundsBySourceId.get(sourceId)?.lastCopyIds.set(sourceId, lastIds.copyId);
    this.roundsBySourceId.delete(sourceId);
  }
}
