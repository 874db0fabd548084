import { CommanderError } from 'commander';
import { HANDOVER_VARIABLE } from '../daemon/protocol.js';
import { getSystemErrorCode, MidfsError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { EXIT_STATUS_BY_CODE } from './exit-status.js';

/** Logs an expected error and returns its exit status. Rethrows any other error. */
function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof MidfsError)) throw error;
  logMessage(error.message);
  return EXIT_STATUS_BY_CODE[error.code];
}

// EPIPE is not an error: it is how `midfs ls | head` ends.
process.stdout.on('error', (error) => {
  if (getSystemErrorCode(error) !== 'EPIPE') logMessage(`cannot write the output: ${error.message}`);
  process.exit(getSystemErrorCode(error) === 'EPIPE' ? 0 : 1);
});

/**
 * Exits once stdout is flushed. A thread blocked on a hung disk would keep the process alive indefinitely.
 */
async function forceExit(): Promise<void> {
  if (process.stdout.writableLength === 0)
    (await import('../linux/libc.js')).exitImmediately(Number(process.exitCode ?? 0));
}

async function runProgram(): Promise<void> {
  if (process.env[HANDOVER_VARIABLE]) return (await import('../daemon/start.js')).runHandover();
  const args = process.argv.slice(2);
  // `mount.midfs` adds its name. If only `midfs` is installed, mount.fuse runs `midfs SOURCE DIRECTORY -o OPTIONS`.
  const isHelper = args[0] === 'mount.midfs';
  if (isHelper || (args.length === 4 && args[1]?.startsWith('/') && args[2] === '-o'))
    process.exitCode = await (await import('./mount-helper/index.js')).runMountHelper(
      args.slice(isHelper ? 1 : 0),
    );
  else await (await import('./program.js')).program.parseAsync();
}

void runProgram()
  .catch((error) => {
    process.exitCode = reportError(error);
  })
  .then(() => setInterval(forceExit, 500).unref());
