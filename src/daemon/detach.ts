import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { MidfsError } from '../util/errors.js';
import { LOG_TIMES_VARIABLE } from '../util/log.js';
import { connectToJournal, getLogPath, openLogFile } from './daemon-log.js';
import { buildHandoverEnvironment, createHandoverFile, HANDOVER_VERSION } from './handover.js';
import type { Invocation } from './invocation.js';
import { buildSupervisorCommand, createLaunch } from './launch.js';
import { readReply } from './supervisor-socket.js';

const [REPLY_FD, HANDOVER_FD] = [3, 4];
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Starts a daemon in its own session, and returns its messages once it is serving. If it fails, or a signal
 * interrupts the wait, this rejects after the daemon has exited.
 */
export async function startDetachedDaemon(invocation: Invocation, stateDirectory: string): Promise<string[]> {
  const journal = await connectToJournal();
  const log = journal ?? openLogFile(stateDirectory);
  const logName = journal ? 'the journal ("journalctl -t midfs")' : getLogPath(stateDirectory);
  const launch = { ...createLaunch(invocation), isLoggingToFile: !journal };
  const handoverFd = createHandoverFile({
    version: HANDOVER_VERSION,
    step: 'start',
    launch,
    replyFd: REPLY_FD,
    inheritedFds: [REPLY_FD],
  });
  const [program, ...args] = buildSupervisorCommand(launch);
  const daemon = spawn(program, args, {
    stdio: ['ignore', log, log, 'pipe', handoverFd],
    env: { ...buildHandoverEnvironment(HANDOVER_FD), [LOG_TIMES_VARIABLE]: journal ? undefined : '1' },
    detached: true,
    cwd: '/',
  });
  closeSync(handoverFd);
  journal?.destroy();

  const exited = once(daemon, 'exit');
  const stopDaemon = () => daemon.kill('SIGTERM');
  for (const signal of STOP_SIGNALS) process.on(signal, stopDaemon);
  try {
    const messages = await readReply(daemon.stdio[REPLY_FD] as Readable);
    if (daemon.killed) throw new MidfsError('cancelled', 'interrupted by a signal; nothing is mounted');
    if (!messages)
      throw new MidfsError('disconnected', 'the daemon exited before it was ready', {
        remedy: `see ${logName}`,
      });
    daemon.unref();
    return [...messages, `logging to ${logName}`];
  } catch (error) {
    await exited;
    throw error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stopDaemon);
  }
}
