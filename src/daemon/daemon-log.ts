// A detached daemon's standard error, which all its processes share: the journal, or a file of bounded size.
import { once } from 'node:events';
import { constants, fstatSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createStateDirectoryError } from '../config/state-directory.js';

const JOURNAL_SOCKET = '/run/systemd/journal/stdout';
/** As sd_journal_stream_fd(3) sends: identifier, unit, priority, level prefixes, and three kinds of forwarding. */
const JOURNAL_HEADER = 'midfs\n\n6\n0\n0\n0\n0\n';
const MAX_LOG_BYTES = 1024 * 1024;

export const getLogPath = (stateDirectory: string) => join(stateDirectory, 'midfs.log');

/** Returns undefined if journald is not running. */
export async function connectToJournal(): Promise<Socket | undefined> {
  const socket = connect(JOURNAL_SOCKET);
  try {
    await once(socket, 'connect');
    await new Promise((resolve) => socket.write(JOURNAL_HEADER, resolve));
    return socket;
  } catch {
    return undefined;
  }
}

export function openLogFile(stateDirectory: string): number {
  // The indexer could leave a symbolic link to a file that only the supervisor may write.
  const { O_RDWR, O_CREAT, O_APPEND, O_NOFOLLOW } = constants;
  try {
    mkdirSync(stateDirectory, { recursive: true, mode: 0o700 });
    return openSync(getLogPath(stateDirectory), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW, 0o600);
  } catch (error) {
    throw createStateDirectoryError(stateDirectory, error);
  }
}

/** Cuts a full log down to its newest lines. It is not renamed, because other processes have it open. */
export function trimLogFile(fd: number): void {
  try {
    const { size } = fstatSync(fd);
    if (size <= MAX_LOG_BYTES) return;
    const tail = Buffer.alloc(MAX_LOG_BYTES / 2);
    readSync(fd, tail, 0, tail.length, size - tail.length);
    ftruncateSync(fd);
    writeSync(fd, tail.subarray(tail.indexOf('\n') + 1));
  } catch {
    // A full disk must not stop the daemon, and there is nowhere to report it.
  }
}
