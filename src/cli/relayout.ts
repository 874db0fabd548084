import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { logMessage } from '../util/log.js';
import { callCommand } from './shared/call-command.js';
import { formatCount, printMoves } from './shared/output.js';

export async function runCommand(flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const { apply = false } = flags;
  const moves = await callCommand(settings, 'relayout', {
    layout: settings.layout,
    views: settings.views,
    apply,
  });
  await printMoves(moves, flags);
  const fileCountText = formatCount(moves.length, 'file');
  if (apply) logMessage(`renamed ${fileCountText}`);
  else
    logMessage(`${fileCountText} would be renamed${moves.length > 0 ? '; use --apply to rename them' : ''}`);
}
