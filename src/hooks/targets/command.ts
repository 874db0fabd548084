import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { CommandHookConfig } from '../../contracts/hook-config-schema.js';
import { formatHookInput } from '../../contracts/hook-input.js';
import { spawnWithCapabilities } from '../../linux/capabilities.js';
import { getSystemErrorCode } from '../../util/errors.js';
import type { ChangeBatch } from '../change-batch.js';

function killProcessGroup(leaderPid: number | undefined): void {
  try {
    if (leaderPid) process.kill(-leaderPid, 'SIGKILL');
  } catch {
    // The process group has already exited.
  }
}

/** Runs the hook's command with the changes on stdin. Its stdout and stderr go to the daemon's log. */
export async function runHookCommand(
  { command: [program = '', ...args] }: CommandHookConfig,
  mountPoint: string | undefined,
  { files }: ChangeBatch,
  signal: AbortSignal,
): Promise<void> {
  const env = {
    ...process.env,
    MIDFS_MOUNT: mountPoint,
    MIDFS_TOKEN: undefined,
    MIDFS_TMDB_KEY: undefined,
    NOTIFY_SOCKET: undefined,
  };
  // `detached` creates a process group, so that a timeout also kills the command's descendants.
  const child = spawnWithCapabilities([], () =>
    spawn(program, args, { env, stdio: ['pipe', process.stderr, process.stderr], detached: true }),
  );
  // Ignore EPIPE: the command is not required to read stdin.
  child.stdin.on('error', () => {}).end(formatHookInput(files));
  const [exitStatus, exitSignal] = await once(child, 'exit', { signal })
    .catch((error) => {
      killProcessGroup(child.pid);
      const code = getSystemErrorCode(error);
      throw new Error(`cannot execute ${program} (${code}); check its path and permissions`);
    })
    .finally(() => child.stdin.destroy());
  if (exitStatus !== 0) throw new Error(`the command exited with ${exitSignal ?? `status ${exitStatus}`}`);
}
