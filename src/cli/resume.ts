import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { callCommand } from './shared/call-command.js';

/** `midfs resume`: persists across restarts. */
export async function runCommand(flags: CliFlags): Promise<void> {
  await callCommand(await loadSettings(flags), 'pause', { paused: false });
}
