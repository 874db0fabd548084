import { getNodeId } from '../model/node-id.js';
import type { OpenFile } from '../storage/open-file.js';
import { getErrorMessage } from '../util/errors.js';
import type { VfsNode } from '../vfs/vfs.js';
import {
  BLOCK_SIZE,
  ERRNO,
  getBlockCount,
  getFileMode,
  getFileSystemUsage,
  getXattr,
  hasWriteFlags,
  listXattrNames,
  NAME_MAX,
} from './attributes.js';
import type { MountRequest } from './direct-mount.js';
import type { DriverContext, FuseDriver } from './driver.js';
import { logAndGetErrno } from './errno.js';
import { buildLibfuseOptions, createFusermountError } from './fusermount.js';
import { loadFuseNative, type NativeOperations, type NativeStat } from './native-binding.js';

function toNativeStat(node: VfsNode): NativeStat {
  const { inode, size, access } = node;
  // The binding cannot represent a time before 1970.
  const time = new Date(Math.max(0, node.mtime / 1000));
  const times = { atime: time, mtime: time, ctime: time };
  return {
    ...access,
    ...times,
    ino: inode,
    mode: getFileMode(node),
    size: size ?? 0,
    blocks: getBlockCount(node),
  };
}

/** Calls `callback` with the node at `path`, or `onError` with a negative errno if either step fails. */
type WithNode = (
  path: string,
  onError: (status: number) => void,
  callback: (node: VfsNode) => unknown,
) => void;

function createOperations(
  context: DriverContext,
  filesByHandle: Map<number, OpenFile>,
  withNode: WithNode,
): NativeOperations {
  const { vfs, opener, onActivity } = context;
  let lastHandle = 0;
  return {
    getxattr: true,
    listxattr: true,
    getattr: (path, done) => withNode(path, done, (node) => done(0, toNativeStat(node))),
    readdir: (path, done) =>
      withNode(path, done, (directory) => {
        const parent = vfs.getNode(vfs.getParentInode(directory.inode)) ?? directory;
        const nodes = [
          { ...directory, name: '.' },
          { ...parent, name: '..' },
          ...vfs.listDirectory(directory.inode),
        ];
        const names = nodes.map(({ name }) => name);
        done(0, names, nodes.map(toNativeStat));
      }),
    statfs: (_path, done) =>
      withNode('/', done, () => {
        // The binding's counts have 32 bits, so a large library needs larger blocks.
        const { blockCount, fileCount } = getFileSystemUsage(vfs);
        const scale = 2 ** Math.max(0, Math.ceil(Math.log2((blockCount + 1) / 2 ** 32)));
        const size = BLOCK_SIZE * scale;
        done(0, {
          blocks: Math.ceil(blockCount / scale),
          files: fileCount,
          bsize: size,
          frsize: size,
          namemax: NAME_MAX,
        });
      }),
    open: (path, flags, done) =>
      withNode(path, done, async (node) => {
        if (hasWriteFlags(flags)) return done(-ERRNO.EROFS);
        const file = await opener.open(getNodeId(node));
        filesByHandle.set(++lastHandle, file);
        done(0, lastHandle);
        onActivity();
      }),
    read(_path, handle, buffer, size, position, done) {
      const file = filesByHandle.get(handle);
      if (!file) return done(-ERRNO.EBADF);
      file.read(buffer.subarray(0, size), position).then(done, (error) => done(-logAndGetErrno(error)));
    },
    release(_path, handle, done) {
      filesByHandle.get(handle)?.close();
      filesByHandle.delete(handle);
      done(0);
      onActivity();
    },
  };
}

function copyXattr(asciiValue: string | undefined, buffer: Buffer): number {
  if (asciiValue === undefined) return -ERRNO.ENODATA;
  if (buffer.length === 0) return asciiValue.length;
  return asciiValue.length > buffer.length ? -ERRNO.ERANGE : buffer.write(asciiValue);
}

/** Mounts through libfuse 2, which has no cache invalidation. The kernel's cache expires after one second. */
export async function startFuseNativeDriver(
  context: DriverContext,
  request: MountRequest,
): Promise<FuseDriver> {
  const { vfs, catalog } = context;
  const filesByHandle = new Map<number, OpenFile>();
  const withNode: WithNode = async (path, onError, callback) => {
    try {
      const node = vfs.resolvePath(path);
      if (node) await callback(node);
      else onError(path.split('/').some(isNameTooLong) ? -ERRNO.ENAMETOOLONG : -ERRNO.ENOENT);
    } catch (error) {
      onError(-logAndGetErrno(error));
    }
  };

  const binding = new (loadFuseNative())(
    request.mountPoint,
    createOperations(context, filesByHandle, withNode),
    {
      timeout: false,
    },
  );
  binding._fuseOptions = () => `-o${['use_ino', ...buildLibfuseOptions(request)].join()}`;
  binding._op_getxattr = (signal, path, name, buffer) => {
    const done = (status: number) => signal(status, buffer.buffer);
    withNode(path, done, ({ inode }) => done(copyXattr(getXattr(vfs, inode, name), buffer)));
  };
  binding._op_listxattr = (signal, path, buffer) => {
    const done = (status: number) => signal(status, buffer.buffer);
    withNode(path, done, ({ inode }) => done(copyXattr(listXattrNames(vfs, inode), buffer)));
  };
  await new Promise<void>((resolve, reject) =>
    binding.mount((error) =>
      error ? reject(createFusermountError(request, getErrorMessage(error))) : resolve(),
    ),
  );

  return {
    applyPendingChanges: () => context.onChangesApplied(catalog.changes.getLatestNumber()),
    getStatus: () => ({
      passthrough: false,
      fallbackReason: 'the fuse-native driver has no passthrough',
      handleCount: filesByHandle.size,
      backingIdCount: 0,
    }),
  };
}

const isNameTooLong = (name: string) => Buffer.byteLength(name) > NAME_MAX;
