import { tryLockStateDirectory } from '../../config/state-directory-lock.js';
import { executeCommand } from '../../indexer/commands/index.js';
import { Indexer } from '../../indexer/indexer.js';
import { type CommandRequest, listenForCommands } from '../../ipc/control-socket.js';
import type { CallContext } from '../../ipc/rpc-channel.js';
import { exitImmediately } from '../../linux/libc.js';
import type { Settings } from '../../model/settings.js';
import { MidfsError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';

export function exitWithError(error: unknown): never {
  if (error instanceof MidfsError) logMessage(error.message);
  else console.error(error);
  return exitImmediately(1) as never;
}

/**
 * Executes `request` in this process, and serves other commands meanwhile as a daemon would. Returns
 * undefined if another process holds the lock.
 */
export async function executeInProcess(
  settings: Settings,
  request: CommandRequest,
  reportProgress: (progress: unknown) => void,
): Promise<{ result: unknown } | undefined> {
  const lock = tryLockStateDirectory(settings.stateDirectory);
  if (!lock) return undefined;
  try {
    const indexer = await Indexer.open(settings, { onFatalError: exitWithError });
    const { catalog, library } = indexer;
    indexer.commitListeners.add(() => library.trimChangeLog(catalog.changes.getLatestNumber()));
    const controlServer = await listenForCommands(settings.stateDirectory, (otherRequest, context) =>
      executeCommand(indexer, otherRequest, context),
    );
    try {
      const context: CallContext = { report: reportProgress, signal: new AbortController().signal };
      return { result: await executeCommand(indexer, request, context) };
    } finally {
      await controlServer.close();
      indexer.close();
    }
  } finally {
    lock.release();
  }
}
