import { expect, test } from 'vitest';
import { createHandleTableFd, HandleTable } from '../../src/fuse/handle-table.js';

const createHandle = (handle) => ({ handle, inode: handle + 1, backingId: handle + 2, copyId: handle + 3 });

test('a new table on the same descriptor restores the open handles, also after the table has grown', () => {
  const fd = createHandleTableFd();
  const table = new HandleTable(fd);
  const handles = Array.from({ length: 1000 }, (_, index) => 2 ** 40 + index);
  for (const handle of handles) table.add(createHandle(handle));
  const [releasedHandle, ...openHandles] = handles;
  table.remove(releasedHandle);

  const restored = new HandleTable(fd);
  expect(restored.size).toBe(openHandles.length);
  expect(openHandles.map((handle) => restored.get(handle))).toMatchObject(openHandles.map(createHandle));
  expect(restored.releasedBackingIds).toContain(createHandle(releasedHandle).backingId);

  restored.add(createHandle(7));
  expect(new HandleTable(fd).size).toBe(handles.length);
});
