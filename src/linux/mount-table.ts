import { readFileSync } from 'node:fs';
import { type BytePath, getParentPath, ROOT_PATH } from '../util/byte-path.js';

export interface MountInfo {
  mountPoint: BytePath;
  /** `ext4`, `fuse.rclone` */
  type: string;
  /** A device, a network address or, for a midfs mount, its state directory. */
  source: BytePath;
  /** `major:minor` */
  device: string;
  /** The mount propagation tags: `shared:1`, `master:2`. */
  propagation: string[];
}

export const MIDFS_MOUNT_TYPE = 'fuse.midfs';

const unescapeField = (field = '') =>
  field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))) as BytePath;

/** davfs2 sets no subtype, but its source is the server's URL. */
const completeType = (type: string, source: string) =>
  type === 'fuse' && /^https?:\/\//i.test(source) ? 'fuse.davfs' : type;

/** A snapshot of this process's mounts. Reading it involves no disk I/O, so it cannot block. */
export class MountTable {
  private readonly mountsByPath = new Map<BytePath, MountInfo>();

  constructor(mountinfo = readFileSync('/proc/self/mountinfo', 'latin1')) {
    for (const line of mountinfo.trimEnd().split('\n')) {
      const fields = line.split(' ');
      const separatorIndex = fields.indexOf('-', 6);
      const mountPoint = unescapeField(fields[4]);
      const source = unescapeField(fields[separatorIndex + 2]);
      // A later mount at the same mount point hides the earlier one.
      this.mountsByPath.set(mountPoint, {
        mountPoint,
        type: completeType(fields[separatorIndex + 1] ?? '', source),
        source,
        device: fields[2] ?? '',
        propagation: fields.slice(6, separatorIndex),
      });
    }
  }

  listMounts(): MountInfo[] {
    return [...this.mountsByPath.values()];
  }

  getMount(mountPoint: BytePath): MountInfo | undefined {
    return this.mountsByPath.get(mountPoint);
  }

  /** Returns the mount that contains `path`, which must be absolute and have no symbolic links. */
  findContainingMount(path: BytePath): MountInfo {
    for (let ancestor = path; ancestor !== ROOT_PATH; ancestor = getParentPath(ancestor)) {
      const mount = this.mountsByPath.get(ancestor);
      if (mount) return mount;
    }
    const mountPoint = '/' as BytePath;
    // In a chroot, `/` may not be a mount point.
    const unknownMount = { mountPoint, type: '', source: ROOT_PATH, device: '', propagation: [] };
    return this.mountsByPath.get(mountPoint) ?? unknownMount;
  }
}
