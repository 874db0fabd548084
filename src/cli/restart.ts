import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { getLockPath } from '../config/state-directory.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { hasSupervisorSocket } from '../daemon/supervisor-socket.js';
import { getErrorMessage, UsageError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { printItems } from './shared/output.js';
import { requestSupervisor, selectStateDirectory } from './shared/request-supervisor.js';

function findLockedStateDirectory(pid: string): string | undefined {
  return tryOrUndefined(() => readdirSync(`/proc/${pid}/fd`))
    ?.map((fd) =>
      tryOrUndefined(() => {
        const path = readlinkSync(`/proc/${pid}/fd/${fd}`);
        return path === getLockPath(dirname(path)) && hasSupervisorSocket(dirname(path)) && dirname(path);
      }),
    )
    .find((directory) => typeof directory === 'string');
}

/** A process may exit, close a descriptor, or belong to another user. */
function tryOrUndefined<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Finds daemons by their locks, because the mount table lacks those of `midfs serve`. */
function listStateDirectories(): Set<string> {
  const locks = readFileSync('/proc/locks', 'latin1').matchAll(/^\d+: FLOCK +\w+ +WRITE (\d+)/gm);
  return new Set(
    locks.flatMap(([, pid = '']) => [findLockedStateDirectory(pid)].filter((path) => path !== undefined)),
  );
}

export async function runCommand(mountpoint: string | undefined, flags: CliFlags): Promise<void> {
  const restartDaemon = async (stateDirectory: string) =>
    printItems(await requestSupervisor(stateDirectory, 'restart'), flags, String);
  if (!flags.all) return restartDaemon(await selectStateDirectory(mountpoint, flags));
  if (mountpoint !== undefined) throw new UsageError('give either a mount point or --all');
  await Promise.all(
    Array.from(listStateDirectories(), (stateDirectory) =>
      restartDaemon(stateDirectory).catch((error) => {
        logMessage(`${stateDirectory}: ${getErrorMessage(error)}`);
        process.exitCode = 1;
      }),
    ),
  );
}
