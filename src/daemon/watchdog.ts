import { spawn } from 'node:child_process';
import { closeSync, writeSync } from 'node:fs';
import { FUSERMOUNT_PROGRAMS } from '../fuse/fusermount.js';
import { createSocketPair } from '../linux/unix-socket.js';

const UNMOUNT_COMMANDS = [
  'umount -c -l -f',
  ...FUSERMOUNT_PROGRAMS.map((program) => `${program} -u -z`),
  'umount -l',
];
const SCRIPT = `trap '' HUP INT TERM; read -r _ || ${UNMOUNT_COMMANDS.map((command) => `${command} "$1"`).join(' || ')}`;

/**
 * Starts a shell that unmounts `mountPoint` if this process dies, even by SIGKILL, which closes the shell's
 * stdin. Returns this process's end of that socket, which a restart passes on.
 */
export function startWatchdog(mountPoint: string): number {
  const [watchdogFd, shellFd] = createSocketPair();
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'midfs-watchdog', mountPoint], {
    stdio: [shellFd, 'ignore', 'ignore'],
    detached: true,
    cwd: '/',
  });
  // Without a shell, the next start removes the stale mount instead.
  shell.on('error', () => {});
  shell.unref();
  closeSync(shellFd);
  return watchdogFd;
}

/** Stops the shell without unmounting. */
export function stopWatchdog(watchdogFd: number): void {
  try {
    writeSync(watchdogFd, '\n');
  } catch {
    // The shell has exited already.
  }
  closeSync(watchdogFd);
}
