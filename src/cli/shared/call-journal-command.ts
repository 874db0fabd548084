import type { CommandInput, CommandOutput } from '../../indexer/commands/index.js';
import type { Settings } from '../../model/settings.js';
import { getErrorCode } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import { callCommand } from './call-command.js';

/**
 * Calls a command that writes the journal. If the daemon dies before it responds, the command may still take
 * effect, so it must neither fail nor run twice. Returns undefined if it took effect without a response.
 */
export async function callJournalCommand<Name extends 'set' | 'unset' | 'import'>(
  settings: Settings,
  command: Name,
  input: CommandInput<Name>,
): Promise<CommandOutput<Name> | undefined> {
  const startTime = Date.now();
  try {
    return await callCommand(settings, command, input);
  } catch (error) {
    if (getErrorCode(error) !== 'disconnected') throw error;
  }
  // An import keeps the times of its lines, and can be repeated.
  const lines = command === 'import' ? [] : await callCommand(settings, 'export', {});
  if (!lines.some(({ at }) => Date.parse(at) >= startTime && Date.parse(at) <= Date.now()))
    return callCommand(settings, command, input);
  logMessage('the change is saved, but the daemon stopped before it reported the moves; see its log');
  return undefined;
}
