import { setTimeout } from 'node:timers/promises';
import type {
  CommandInput,
  CommandName,
  CommandOutput,
  CommandProgress,
} from '../../indexer/commands/index.js';
import { type CommandRequest, sendCommand } from '../../ipc/control-socket.js';
import type { Settings } from '../../model/settings.js';
import { UserError } from '../../util/errors.js';

/** Long enough for a daemon to start, or to restart its indexer. */
const CONNECT_TIMEOUT_MS = 20_000;
const RETRY_DELAY_MS = 50;

/** Executes `command` in the running daemon, or in this process if the state directory is not locked. */
export async function callCommand<Name extends CommandName>(
  settings: Settings,
  command: Name,
  input: CommandInput<Name>,
  onProgress?: (progress: CommandProgress<Name>) => void,
): Promise<CommandOutput<Name>> {
  const reportProgress = (progress: unknown) => onProgress?.(progress as CommandProgress<Name>);
  const request: CommandRequest = { command, input };
  const deadline = performance.now() + CONNECT_TIMEOUT_MS;
  while (performance.now() < deadline) {
    const response =
      (await sendCommand(settings.stateDirectory, request, reportProgress)) ??
      (await (await import('./execute-in-process.js')).executeInProcess(settings, request, reportProgress));
    if (response) return response.result as CommandOutput<Name>;
    await setTimeout(RETRY_DELAY_MS);
  }
  throw new UserError(
    `timed out after ${CONNECT_TIMEOUT_MS} ms connecting to the process that locks state directory ${settings.stateDirectory}; check its log, or stop it`,
  );
}
