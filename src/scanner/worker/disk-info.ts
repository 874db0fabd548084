import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { MountInfo } from '../../linux/mount-table.js';

export interface DiskInfo {
  name: string;
  isRotational: boolean;
}

/** Virtual disks report `rotational` regardless of their backing storage. */
const VIRTUAL_DISK_PATTERN = /^(?:x?vd|loop)/;

/** Resolves a block device to its disks in sysfs, through partitions, device-mapper and RAID. */
function listPhysicalDisks(device: string): string[] {
  const realPath = realpathSync(device);
  const diskPath = existsSync(join(realPath, 'partition')) ? dirname(realPath) : realPath;
  const members = readdirSync(join(diskPath, 'slaves'));
  return members.length > 0
    ? members.flatMap((name) => listPhysicalDisks(join(diskPath, 'slaves', name)))
    : [diskPath];
}

function getSysfsDevicePath({ device, source }: MountInfo): string {
  const pathByNumber = `/sys/dev/block/${device}`;
  if (existsSync(pathByNumber) || !source.startsWith('/dev/')) return pathByNumber;
  // Btrfs reports anonymous device numbers, which sysfs does not list.
  return `/sys/class/block/${basename(realpathSync(source))}`;
}

const isRotationalDisk = (disk: string) =>
  !VIRTUAL_DISK_PATTERN.test(basename(disk)) &&
  readFileSync(join(disk, 'queue/rotational'), 'latin1').startsWith('1');

export function getDiskInfo(mount: MountInfo): DiskInfo {
  // The datasets of a ZFS pool share disks that sysfs does not show. Most media pools are rotational.
  if (mount.type === 'zfs') return { name: `zfs:${mount.source.split('/')[0]}`, isRotational: true };
  try {
    const disks = [...new Set(listPhysicalDisks(getSysfsDevicePath(mount)))].sort();
    return {
      name: disks.map((disk) => basename(disk)).join('+'),
      isRotational: disks.some(isRotationalDisk),
    };
  } catch {
    return { name: `${mount.type}:${mount.device}`, isRotational: false };
  }
}
