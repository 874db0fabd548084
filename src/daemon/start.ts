// The ways in which a supervisor starts: in the foreground, detached, or in place of another one.
import { closeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FileLock, tryLockStateDirectory } from '../config/state-directory-lock.js';
import { openFuseDevice } from '../fuse/device.js';
import { prepareMountPoint } from '../fuse/mount-point.js';
import { type PackageSnapshot, readSnapshotFile } from '../ipc/package-snapshot.js';
import { close, exitImmediately } from '../linux/libc.js';
import { getErrorMessage, MidfsError, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { createPackageSnapshot } from './create-snapshot.js';
import { type Handover, type Launch, type RestartHandover, receiveHandover } from './handover.js';
import { type Configuration, loadConfiguration } from './invocation.js';
import { reapInheritedChildren } from './previous-server.js';
import { createRestartError, executePreviousProgram, type RunningProgram } from './restart.js';
import { LIVENESS_INTERVAL_MS, Supervisor } from './supervisor.js';
import { createErrorReply, type Reply, sendReply } from './supervisor-socket.js';

/** A daemon whose tree has just been unmounted holds the lock until its next check, and then exits. */
const LOCK_TIMEOUT_MS = LIVENESS_INTERVAL_MS + 1000;
const LOCK_POLL_INTERVAL_MS = 25;

type ReplySender = (reply: Reply) => void;

function describeProgram(launch: Launch, snapshot: PackageSnapshot): RunningProgram {
  const manifest = readSnapshotFile(snapshot, new URL('../../package.json', import.meta.url));
  return { launch, snapshot, release: JSON.parse(manifest.toString()).version };
}

async function lockStateDirectory(stateDirectory: string): Promise<FileLock> {
  for (let elapsedMs = 0; elapsedMs < LOCK_TIMEOUT_MS; elapsedMs += LOCK_POLL_INTERVAL_MS) {
    const lock = tryLockStateDirectory(stateDirectory);
    if (lock) return lock;
    await sleep(LOCK_POLL_INTERVAL_MS);
  }
  throw new UserError(`another midfs is using the state directory ${stateDirectory}`, {
    remedy: 'stop it, or give this one its own with --state',
  });
}

/** Runs the daemon until a signal or an unmount stops it. */
export async function runSupervisor(
  launch: Launch,
  configuration: Configuration,
  onReady: (message: string) => void = () => {},
): Promise<void> {
  const program = describeProgram(launch, createPackageSnapshot());
  const { stateDirectory, mount: configured } = configuration.settings;
  const lock = await lockStateDirectory(stateDirectory);
  try {
    if (configured) close(openFuseDevice());
    const mount = configured && {
      configured,
      resolved: { ...configured, mountPoint: await prepareMountPoint(configured.mountPoint, stateDirectory) },
    };
    await new Supervisor(program, { lockFd: lock.fd, configuration, stateDirectory, mount }, onReady).run();
  } finally {
    lock.release();
  }
}

/** Loads all that a daemon loads at start-up. Without a channel to a supervisor, the children's scripts stay idle. */
async function checkProgram({ invocation }: Launch): Promise<void> {
  await loadConfiguration(invocation);
  for (const script of ['./indexer-main.js', './fuse-server-main.js']) createRequire(import.meta.url)(script);
  exitImmediately(0);
}

async function takeOver(handover: Handover & RestartHandover, reply: ReplySender): Promise<void> {
  const { launch, state, inheritedMount, previous } = handover;
  let supervisor: Supervisor | undefined;
  let isReady = false;
  const rollBack = async (error: unknown) => {
    logMessage(`the restart failed: ${error instanceof MidfsError ? error.message : (error as Error).stack}`);
    await supervisor?.stopChildren();
    executePreviousProgram(handover, error);
  };
  process.on('uncaughtException', rollBack);
  try {
    const program = describeProgram(launch, createPackageSnapshot());
    const configuration = await loadConfiguration(launch.invocation);
    const onReady = (message: string) => {
      isReady = true;
      process.off('uncaughtException', rollBack);
      for (const fd of [previous.runtimeFd, previous.snapshot.fd]) closeSync(fd);
      reply({ messages: [`restarted midfs ${previous.release} as ${program.release}, ${message}`] });
    };
    const takeover = { inheritedMount, previousSettings: state.configuration.settings, isRollback: false };
    supervisor = new Supervisor(program, { ...state, configuration }, onReady, takeover);
    await supervisor.run();
  } catch (error) {
    if (isReady) throw error;
    await rollBack(error);
  }
}

function resumePreviousProgram(handover: Handover & RestartHandover, reply: ReplySender): Promise<void> {
  const { launch, state, inheritedMount, previous, failureReason = '' } = handover;
  closeSync(previous.runtimeFd);
  const onReady = () => reply(createErrorReply(createRestartError(failureReason, previous.release)));
  const takeover = { inheritedMount, previousSettings: state.configuration.settings, isRollback: true };
  return new Supervisor(describeProgram(launch, previous.snapshot), state, onReady, takeover).run();
}

/** The entry point of a process that another supervisor, or `startDetachedDaemon`, has started. */
export async function runHandover(): Promise<void> {
  // The log may be on a full disk.
  process.stderr.on('error', () => {});
  const handover = receiveHandover();
  if (handover.step === 'check') return checkProgram(handover.launch);
  reapInheritedChildren();
  let hasReplied = false;
  const reply: ReplySender = (value) => {
    if (!hasReplied) sendReply(handover.replyFd, value);
    hasReplied = true;
  };
  try {
    if (handover.step === 'start') {
      const configuration = await loadConfiguration(handover.launch.invocation);
      await runSupervisor(handover.launch, configuration, (message) => reply({ messages: [message] }));
    } else await (handover.step === 'restart' ? takeOver : resumePreviousProgram)(handover, reply);
  } catch (error) {
    reply(
      createErrorReply(
        error instanceof MidfsError ? error : new MidfsError('internal', getErrorMessage(error)),
      ),
    );
    throw error;
  }
}
