import { UserError } from '../util/errors.js';
import { MAX_WRITE, OPCODE } from './protocol.js';
import { Reply } from './reply.js';
import { Request } from './request.js';

/** The features negotiated by INIT. The kernel sends INIT once, so a restarted FUSE server is given these. */
export interface KernelFeatures {
  passthrough: boolean;
  /** Whether the kernel can resend the requests that a crashed FUSE server had read. */
  resend: boolean;
}

const [MAJOR, MINOR] = [7, 40];
/** Since Linux 5.1. Without it, the ENOSYS reply to OPENDIR would make every `opendir` fail. */
const NO_OPENDIR_SUPPORT = 1 << 24;
const FLAG = {
  ASYNC_READ: 1 << 0,
  EXPORT_SUPPORT: 1 << 4,
  BIG_WRITES: 1 << 5,
  DO_READDIRPLUS: 1 << 13,
  PARALLEL_DIROPS: 1 << 18,
  MAX_PAGES: 1 << 22,
  INIT_EXT: 1 << 30,
};
const FLAG2 = { PASSTHROUGH: 1 << 5, HAS_RESEND: 1 << 7 };
const REQUESTED_FLAGS = Object.values(FLAG).reduce((mask, flag) => mask | flag);

/** All sources share these, so they are the largest values. Without privileges, the kernel lowers them. */
const [MAX_BACKGROUND, CONGESTION_THRESHOLD] = [0xffff, 0xffff];
const TIME_GRANULARITY_NS = 1000;
const MAX_PAGES = 256;
/** Allows overlayfs on top of the mount. Files on a stacked file system then cannot use passthrough. */
const MAX_STACK_DEPTH = 1;

/** Replies to INIT, which the kernel queues when it creates the file system. */
export function negotiateInit(device: number, isPassthroughRequested: boolean): KernelFeatures {
  const request = new Request();
  if (request.readNext(device) !== 'read' || request.opcode !== OPCODE.INIT)
    throw new UserError('the FUSE connection closed before initialization; mount again');
  const [major, minor, readahead, flags] = [
    request.readU32(0),
    request.readU32(4),
    request.readU32(8),
    request.readU32(12),
  ];
  if (major !== MAJOR || !(flags & NO_OPENDIR_SUPPORT))
    throw new UserError(
      `the kernel's FUSE protocol version ${major}.${minor} is unsupported (minimum 7.29, from Linux 5.1); try --driver fuse-native`,
    );

  const flags2 = flags & FLAG.INIT_EXT ? request.readU32(16) : 0;
  const passthrough = isPassthroughRequested && (flags2 & FLAG2.PASSTHROUGH) !== 0;
  new Reply(device)
    .writeU32(MAJOR)
    .writeU32(Math.min(minor, MINOR))
    .writeU32(readahead)
    .writeU32(flags & REQUESTED_FLAGS)
    .writeU32(MAX_BACKGROUND | (CONGESTION_THRESHOLD << 16))
    .writeU32(MAX_WRITE)
    .writeU32(TIME_GRANULARITY_NS)
    .writeU32(MAX_PAGES)
    .writeU32(passthrough ? FLAG2.PASSTHROUGH : 0)
    .writeU32(passthrough ? MAX_STACK_DEPTH : 0)
    .writeZeros(24)
    .send(request.id);
  return { passthrough, resend: (flags2 & FLAG2.HAS_RESEND) !== 0 };
}
