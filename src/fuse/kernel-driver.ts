import { ioctl } from '../linux/libc.js';
import { openFuseDevice } from './device.js';
import type { DriverContext, FuseDriver } from './driver.js';
import { HandleManager } from './handle-manager.js';
import { HandleTable } from './handle-table.js';
import type { KernelFeatures } from './handshake.js';
import { Notifier } from './notifier.js';
import { Passthrough } from './passthrough.js';
import { IOCTL, NOTIFY } from './protocol.js';
import { Reply } from './reply.js';
import { FuseSession } from './session.js';
import { SyntheticNodes } from './synthetic-nodes.js';
import { MountWriter, type WriteContext } from './writing/mount-writer.js';

/** A mounted file system that has completed INIT. The numbers are file descriptors. */
export interface FuseConnection {
  device: number;
  handleTableFd: number;
  /** The root of the writable mount clone, which is used to generate inotify events. */
  writableRootFd?: number;
  features: KernelFeatures;
}

/**
 * Closing a cloned device fails the requests read from it, which would otherwise hang forever after a crash.
 */
function cloneDevice(device: number): number {
  const clone = openFuseDevice();
  ioctl(clone, IOCTL.CLONE, Uint32Array.of(device));
  return clone;
}

function getNoPassthroughReason(isRequested: boolean, { passthrough }: KernelFeatures): string | null {
  if (!isRequested) return 'passthrough is turned off';
  return passthrough ? null : 'this kernel has no passthrough, which came with Linux 6.9';
}

/** Serves `connection`, resuming from the previous FUSE server's handles and change log position. */
export function startKernelDriver(
  context: DriverContext,
  connection: FuseConnection,
  options: { passthrough: boolean; appliedChangeNumber: number; writing?: WriteContext },
): FuseDriver & Pick<FuseSession, 'drainRequests'> {
  const { features, handleTableFd, writableRootFd } = connection;
  const device = features.resend ? connection.device : cloneDevice(connection.device);
  const table = new HandleTable(handleTableFd);
  const passthrough = new Passthrough(device, getNoPassthroughReason(options.passthrough, features));
  const { writing } = options;
  const handles = new HandleManager(
    context.opener,
    table,
    passthrough,
    context.onActivity,
    writing?.isMediaName,
  );
  passthrough.start(handleTableFd, table.releasedBackingIds, handles.backingIds);

  const syntheticNodes = new SyntheticNodes();
  const notifier = new Notifier(context.catalog, {
    device,
    appliedChangeNumber: options.appliedChangeNumber,
    inotify: writableRootFd === undefined ? undefined : { rootFd: writableRootFd, syntheticNodes },
    visibility: context.vfs.visibility,
    isOpenWithoutPassthrough: (inode) => handles.isOpenWithoutPassthrough(inode),
    onChangesApplied: (changeNumber) => {
      writer?.barrier.markApplied(changeNumber);
      context.onChangesApplied(changeNumber);
    },
  });
  const applyPendingChanges = () => {
    writing?.vfs.loadPinnedEntries();
    void notifier.applyPendingChanges();
  };
  const notification = new Reply(device);
  const writer: MountWriter | undefined =
    writing &&
    new MountWriter(
      context,
      writing,
      {
        invalidateAttributes: (inode) => notification.sendInodeInvalidation(inode, -1),
        discardOpenFile: (inode) => handles.discardFile(inode),
        applyPendingChanges,
      },
      features.resend,
    );
  if (features.resend) notification.sendNotification(NOTIFY.RESEND);
  const session = new FuseSession(device, context, handles, syntheticNodes, notifier, writer);
  session.start();

  return {
    drainRequests: () => session.drainRequests(),
    applyPendingChanges,
    getStatus: () => ({
      passthrough: passthrough.isAvailable,
      fallbackReason: passthrough.fallbackReason,
      handleCount: handles.handleCount,
      backingIdCount: handles.backingIds.size,
    }),
  };
}
