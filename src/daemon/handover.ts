// The state that one supervisor passes to the next: to a detached process, or across `execve` to another release.
import { closeSync, readFileSync, writeFileSync } from 'node:fs';
import type { FuseConnection } from '../fuse/kernel-driver.js';
import type { PackageSnapshot } from '../ipc/package-snapshot.js';
import { createSealedFile, setCloseOnExec } from '../linux/descriptors.js';
import type { MountSettings } from '../model/settings.js';
import { UserError } from '../util/errors.js';
import type { Configuration, Invocation } from './invocation.js';
import { HANDOVER_VARIABLE } from './protocol.js';

/**
 * Increase this with any incompatible change to these types, or to the layout of `HandleTable`. To upgrade
 * without an unmount, a release must also accept the version of the release before it.
 */
export const HANDOVER_VERSION = 1;

/** How the daemon was started. It never changes, so no other process can choose the code of a restart. */
export interface Launch {
  /** Node.js, its flags and the script. Symbolic links are not resolved, since an upgrade may change them. */
  command: [string, ...string[]];
  invocation: Invocation;
  isLoggingToFile?: boolean;
}

export interface InheritedMount {
  connection: FuseConnection;
  watchdogFd: number;
  appliedChangeNumber?: number;
  /** The previous FUSE server, which serves until its successor is ready. */
  serverPid?: number;
}

export interface DaemonState {
  lockFd: number;
  configuration: Configuration;
  /** The state directory and the mount are fixed until the daemon exits, whatever `configuration` says. */
  stateDirectory: string;
  /** As configured at start-up, and with the mount point resolved. */
  mount?: { configured: MountSettings; resolved: MountSettings };
}

export interface RestartHandover {
  step: 'restart' | 'rollback';
  state: DaemonState;
  inheritedMount?: InheritedMount;
  /** How to run the previous code again. Its files, and its Node.js, may have been deleted. */
  previous: { release: string; runtimeFd: number; args: string[]; snapshot: PackageSnapshot };
  /** In a rollback, why the installed code failed. */
  failureReason?: string;
}

export type Handover = {
  version: number;
  launch: Launch;
  /** The socket of the command that waits for the result. */
  replyFd: number;
  /** Every descriptor that is named here. */
  inheritedFds: number[];
} & ({ step: 'start' } | { step: 'check' } | RestartHandover);

/** Not an argument or a variable, because the settings include passwords. */
export const createHandoverFile = (handover: Handover) =>
  createSealedFile('midfs-handover', (fd) => writeFileSync(fd, JSON.stringify(handover)));

export function buildHandoverEnvironment(handoverFd: number): NodeJS.ProcessEnv {
  return { ...process.env, [HANDOVER_VARIABLE]: String(handoverFd) };
}

/** Reads this process's handover, and keeps children from inheriting any of it. */
export function receiveHandover(): Handover {
  const fd = Number(process.env[HANDOVER_VARIABLE]);
  delete process.env[HANDOVER_VARIABLE];
  // By path, because the descriptor's own position is at the end.
  const handover: Handover = JSON.parse(readFileSync(`/proc/self/fd/${fd}`, 'utf8'));
  closeSync(fd);
  if (handover.version !== HANDOVER_VERSION)
    throw new UserError(
      `it cannot take over from this daemon (handover version ${handover.version}, not ${HANDOVER_VERSION}), so stop the daemon and start it again`,
    );
  for (const inheritedFd of handover.inheritedFds) setCloseOnExec(inheritedFd, true);
  return handover;
}

/** Replaces this process, which keeps its id, its children and `handover.inheritedFds`. */
export function executeWithHandover(program: string, args: string[], handover: Handover): never {
  const handoverFd = createHandoverFile(handover);
  for (const fd of [handoverFd, ...handover.inheritedFds]) setCloseOnExec(fd, false);
  return process.execve?.(program, args, buildHandoverEnvironment(handoverFd)) as never;
}
