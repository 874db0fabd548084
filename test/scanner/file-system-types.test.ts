import { expect, test } from 'vitest';
import { MountTable } from '../../src/linux/mount-table.js';
import { getSourceKind, hasStableInodes } from '../../src/scanner/file-system-types.js';

test.each([
  ['fuse https://cloud.example.org/dav/', 'remote', false],
  ['fuse http://nas.example.org:8080/My\\040Films', 'remote', false],
  ['fuse.rclone drive:', 'remote', false],
  ['fuse /dev/fuse', 'local', true],
  ['ext4 /dev/sda1', 'local', true],
])('a mount with the type and source "%s" is %s', (typeAndSource, expectedKind, expectsStableInodes) => {
  const [{ type }] = new MountTable(`90 25 0:50 / /mnt rw shared:7 - ${typeAndSource} rw\n`).listMounts();
  expect([getSourceKind(type), hasStableInodes(type)]).toEqual([expectedKind, expectsStableInodes]);
});
