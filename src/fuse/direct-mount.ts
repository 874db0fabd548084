import { AT_FDCWD, bindCheckedCall, close, O_CLOEXEC } from '../linux/libc.js';
import { MIDFS_MOUNT_TYPE } from '../linux/mount-table.js';
import { openFuseDevice } from './device.js';
import { type KernelFeatures, negotiateInit } from './handshake.js';

// Mounts with CAP_SYS_ADMIN, without fusermount.

export interface MountRequest {
  mountPoint: string;
  /** Used as the mount's source, so that any command can find the daemon from the mount table. */
  stateDirectory: string;
  allowOther: boolean;
  passthrough: boolean;
  isWritable?: boolean;
}

export interface MountResult {
  device: number;
  features: KernelFeatures;
  writableRootFd?: number;
}

/** Older C libraries have no wrappers for these system calls. Their numbers are architecture-independent. */
function bindSystemCall(syscallNumber: number, parameters: string) {
  const call = bindCheckedCall(`long syscall(long, ${parameters})`);
  return (...values: Parameters<typeof call>) => call(syscallNumber, ...values);
}

const openTree = bindSystemCall(428, 'long, const char *, long');
const moveMount = bindSystemCall(429, 'long, const char *, long, const char *, long');
const fsopen = bindSystemCall(430, 'const char *, long');
const fsconfig = bindSystemCall(431, 'long, long, const char *, const char *, long');
const fsmount = bindSystemCall(432, 'long, long, long');
const mountSetattr = bindSystemCall(442, 'long, const char *, long, void *, long');
const mount = bindCheckedCall(
  'int mount(const char *, const char *, const char *, unsigned long, const char *)',
);

const CLOEXEC = 1;
const FSCONFIG = { SET_FLAG: 0, SET_STRING: 1, CMD_CREATE: 6 };
/** These three have the same values as mount flags and as mount attributes. */
const [READ_ONLY, NO_SUID, NO_DEVICES] = [1, 2, 4];
const MS_PRIVATE = 1 << 18;
const OPEN_TREE_CLONE = 1;
const AT_EMPTY_PATH = 0x1000;
const MOVE_MOUNT_F_EMPTY_PATH = 4;

const getMountFlags = (isWritable = false) => (isWritable ? 0 : READ_ONLY) | NO_SUID | NO_DEVICES;

export const buildAccessOptions = (allowOther: boolean) => [
  'default_permissions',
  ...(allowOther ? ['allow_other'] : []),
];

const buildMountOptions = (device: number, allowOther: boolean) => [
  `fd=${device}`,
  'rootmode=40000',
  `user_id=${process.geteuid?.()}`,
  `group_id=${process.getegid?.()}`,
  ...buildAccessOptions(allowOther),
];

/** Mounts a writable superblock, by default read-only, and creates a detached, writable clone of that mount. */
function mountWithWritableClone({
  mountPoint,
  stateDirectory,
  allowOther,
  passthrough,
  isWritable,
}: MountRequest): MountResult | undefined {
  const fdsToClose = new Set<number>();
  const trackFd = (fd: number) => {
    fdsToClose.add(fd);
    return fd;
  };
  let attached: MountResult | undefined;
  try {
    const device = trackFd(openFuseDevice());
    const contextFd = trackFd(fsopen('fuse', CLOEXEC));
    fsconfig(contextFd, FSCONFIG.SET_STRING, 'source', stateDirectory, 0);
    for (const option of ['subtype=midfs', ...buildMountOptions(device, allowOther)]) {
      const [key = '', value = null] = option.split('=');
      fsconfig(contextFd, value === null ? FSCONFIG.SET_FLAG : FSCONFIG.SET_STRING, key, value, 0);
    }
    fsconfig(contextFd, FSCONFIG.CMD_CREATE, null, null, 0);
    const features = negotiateInit(device, passthrough);
    // Without resend, a FUSE server that crashes during a call on the clone waits forever for its own reply.
    if (!features.resend) return undefined;

    const root = trackFd(fsmount(contextFd, CLOEXEC, getMountFlags(isWritable)));
    moveMount(root, '', AT_FDCWD, mountPoint, MOVE_MOUNT_F_EMPTY_PATH);
    attached = { device, features };
    fdsToClose.delete(device);

    const clone = trackFd(openTree(root, '', OPEN_TREE_CLONE | AT_EMPTY_PATH | O_CLOEXEC));
    const attributes = new Uint32Array([0, 0, READ_ONLY, 0, MS_PRIVATE, 0, 0, 0]);
    mountSetattr(clone, '', AT_EMPTY_PATH, attributes, attributes.byteLength);
    fdsToClose.delete(clone);
    return { ...attached, writableRootFd: clone };
  } catch {
    // Old kernels and seccomp filters reject these calls. `mountWithoutClone` reports any other cause.
    return attached;
  } finally {
    for (const fd of fdsToClose) close(fd);
  }
}

function mountWithoutClone({
  mountPoint,
  stateDirectory,
  allowOther,
  passthrough,
  isWritable,
}: MountRequest): MountResult {
  const device = openFuseDevice();
  try {
    mount(
      stateDirectory,
      mountPoint,
      MIDFS_MOUNT_TYPE,
      getMountFlags(isWritable),
      buildMountOptions(device, allowOther).join(),
    );
    return { device, features: negotiateInit(device, passthrough) };
  } catch (error) {
    close(device);
    throw error;
  }
}

export const mountDirectly = (request: MountRequest) =>
  mountWithWritableClone(request) ?? mountWithoutClone(request);
