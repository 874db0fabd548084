import { fstatSync, ftruncateSync } from 'node:fs';
import koffi from 'koffi';
import { bindCheckedCall } from '../linux/libc.js';

const memfdCreate = bindCheckedCall('int memfd_create(const char *, unsigned int)');
const mmap = bindCheckedCall('intptr_t mmap(void *, size_t, int, int, int, long)');
const [MFD_CLOEXEC, PROT_READ_WRITE, MAP_SHARED] = [1, 3, 1];

export interface SavedHandle {
  handle: number;
  inode: number;
  /** 0 if the handle does not use passthrough. */
  backingId: number;
  copyId: number;
}

const FIELD_COUNT = 4;
const SLOT_SIZE = FIELD_COUNT * Float64Array.BYTES_PER_ELEMENT;
const MIN_SLOT_COUNT = 128;

/** Creates the memfd for a `HandleTable`. The supervisor keeps it open across FUSE server restarts. */
export const createHandleTableFd = () => memfdCreate('midfs-handles', MFD_CLOEXEC);

/** The open handles, in shared memory, so that a restarted FUSE server can restore them. */
export class HandleTable {
  /** The backing ids in free slots. The previous FUSE server may have crashed before closing them. */
  readonly releasedBackingIds = new Set<number>();
  private readonly handlesById = new Map<number, SavedHandle & { slot: number }>();
  private readonly freeSlots: number[] = [];
  /** A slot is free while its first field, the handle, is 0. */
  private fields = new Float64Array();

  constructor(private readonly fd: number) {
    this.mapSlots(Math.max(MIN_SLOT_COUNT, fstatSync(fd).size / SLOT_SIZE));
  }

  get size(): number {
    return this.handlesById.size;
  }

  listHandles(): SavedHandle[] {
    return [...this.handlesById.values()];
  }

  get(handle: number): SavedHandle | undefined {
    return this.handlesById.get(handle);
  }

  add({ handle, inode, backingId, copyId }: SavedHandle): void {
    if (this.freeSlots.length === 0) this.mapSlots(2 * this.size);
    const slot = this.freeSlots.pop() as number;
    this.fields.set([0, inode, backingId, copyId], slot * FIELD_COUNT);
    // Last, so that a crash cannot leave a partly written slot in use.
    this.fields[slot * FIELD_COUNT] = handle;
    this.handlesById.set(handle, { handle, inode, backingId, copyId, slot });
  }

  remove(handle: number): SavedHandle | undefined {
    const saved = this.handlesById.get(handle);
    if (!saved) return undefined;
    this.fields[saved.slot * FIELD_COUNT] = 0;
    this.handlesById.delete(handle);
    this.freeSlots.push(saved.slot);
    return saved;
  }

  /** Grows the table and loads the new slots. Earlier mappings stay, at a cost of only address space. */
  private mapSlots(slotCount: number): void {
    const [firstSlot, byteCount] = [this.fields.length / FIELD_COUNT, slotCount * SLOT_SIZE];
    ftruncateSync(this.fd, byteCount);
    const address = mmap(null, byteCount, PROT_READ_WRITE, MAP_SHARED, this.fd, 0);
    this.fields = new Float64Array(koffi.view(BigInt(address), byteCount));
    for (let slot = firstSlot; slot < slotCount; slot++) {
      const [handle = 0, inode = 0, backingId = 0, copyId = 0] = this.fields.subarray(slot * FIELD_COUNT);
      if (handle !== 0) this.handlesById.set(handle, { handle, inode, backingId, copyId, slot });
      else {
        this.freeSlots.push(slot);
        this.releasedBackingIds.add(backingId);
      }
    }
  }
}
