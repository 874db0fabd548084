import { MIDFS_MOUNT_TYPE, MountTable } from '../linux/mount-table.js';
import { MountTableWatcher } from '../linux/mount-table-watcher.js';
import type { BytePath } from '../util/byte-path.js';

const POLL_INTERVAL_MS = 1000;

function readDevicesByMountPoint(): Map<BytePath, string> {
  const mounts = new MountTable().listMounts().filter(({ type }) => type !== MIDFS_MOUNT_TYPE);
  return new Map(mounts.map(({ mountPoint, device }) => [mountPoint, device]));
}

/** Calls `onChange` for each mount and unmount, since inotify reports neither in the parent directory. */
export function watchMountChanges(onChange: (mountPoint: BytePath) => void): { close(): void } {
  const watcher = new MountTableWatcher();
  let current = readDevicesByMountPoint();
  const timer = setInterval(() => {
    if (!watcher.hasChanged()) return;
    const previous = current;
    current = readDevicesByMountPoint();
    for (const mountPoint of new Set([...previous.keys(), ...current.keys()]))
      if (previous.get(mountPoint) !== current.get(mountPoint)) onChange(mountPoint);
  }, POLL_INTERVAL_MS).unref();
  return {
    close() {
      clearInterval(timer);
      watcher.close();
    },
  };
}
