// A restart has three steps. The installed code checks itself in a child process. The supervisor then executes
// it. If it still fails to start, it executes the previous code again: a rollback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { createBootstrapCode, type PackageSnapshot } from '../ipc/package-snapshot.js';
import { spawnWithCapabilities } from '../linux/capabilities.js';
import { getErrorMessage, UserError } from '../util/errors.js';
import {
  buildHandoverEnvironment,
  createHandoverFile,
  type DaemonState,
  executeWithHandover,
  HANDOVER_VERSION,
  type Handover,
  type InheritedMount,
  type Launch,
  type RestartHandover,
} from './handover.js';
import { assertTrustedInstallation, buildSupervisorCommand } from './launch.js';
import { listDescriptors } from './mount-supervisor.js';
import { RUNNING_RUNTIME } from './supervised-process.js';

const CHECK_TIMEOUT_MS = 60_000;

/** The running code, as its own daemon knows it. */
export interface RunningProgram {
  launch: Launch;
  snapshot: PackageSnapshot;
  release: string;
}

export const createRestartError = (reason: string, release: string) =>
  new UserError(`the installed midfs did not start, and ${release} is still running: ${reason}`);

/** Picks the message out of an error line of midfs, or out of Node's report of an uncaught exception. */
function findFailureReason(stderr: string): string | undefined {
  const [, message, exception] = /^(?:(?:\S+Z )?midfs: (.*)|(\w*Error\b.*))$/m.exec(stderr) ?? [];
  return message ?? exception ?? stderr.trim().split('\n').findLast(Boolean);
}

/** Rejects unless the installed code loads, and accepts the config file and this handover version. */
export async function checkInstalledProgram(launch: Launch): Promise<void> {
  assertTrustedInstallation(launch);
  const [program, ...args] = buildSupervisorCommand(launch);
  const handoverFd = createHandoverFile({
    version: HANDOVER_VERSION,
    step: 'check',
    launch,
    replyFd: 2,
    inheritedFds: [],
  });
  try {
    const child = spawnWithCapabilities(['DAC_READ_SEARCH'], () =>
      spawn(program, args, {
        stdio: ['ignore', 'ignore', 'pipe', handoverFd],
        env: buildHandoverEnvironment(3),
        signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
        killSignal: 'SIGKILL',
      }),
    );
    const [[status, signal], stderr] = await Promise.all([
      once(child, 'exit'),
      child.stderr && text(child.stderr),
    ]);
    if (status !== 0)
      throw new UserError(
        findFailureReason(stderr ?? '') ?? `${program} exited (${signal ?? `status ${status}`})`,
      );
  } finally {
    closeSync(handoverFd);
  }
}

export function executeInstalledProgram(
  { launch, snapshot, release }: RunningProgram,
  {
    state,
    inheritedMount,
    replyFd,
  }: { state: DaemonState; inheritedMount?: InheritedMount; replyFd: number },
): never {
  const runtimeFd = openSync(RUNNING_RUNTIME, 'r');
  const bootstrapCode = createBootstrapCode(snapshot, new URL('../cli/main.js', import.meta.url));
  const args = [
    launch.command[0],
    '--title=midfs supervisor',
    '--input-type=commonjs',
    '--eval',
    bootstrapCode,
  ];
  const mountFds = inheritedMount
    ? [inheritedMount.watchdogFd, ...listDescriptors(inheritedMount.connection)]
    : [];
  const handover: Handover = {
    version: HANDOVER_VERSION,
    step: 'restart',
    launch,
    replyFd,
    inheritedFds: [replyFd, state.lockFd, runtimeFd, snapshot.fd, ...mountFds],
    state,
    inheritedMount,
    previous: { release, runtimeFd, args, snapshot },
  };
  try {
    return executeWithHandover(launch.command[0], buildSupervisorCommand(launch), handover);
  } catch (error) {
    return executePreviousProgram(handover, error);
  }
}

export function executePreviousProgram(handover: Handover & RestartHandover, error: unknown): never {
  const { runtimeFd, args } = handover.previous;
  const failureReason = getErrorMessage(error);
  return executeWithHandover(`/proc/self/fd/${runtimeFd}`, args, {
    ...handover,
    step: 'rollback',
    failureReason,
  });
}
