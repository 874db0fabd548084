import { type Flags, loadSettings } from '../config/load.js';
import { ask } from './shared/ask.js';

/** `midfs pause`. It holds across restarts. */
export async function run(flags: Flags): Promise<void> {
  await ask(await loadSettings(flags), 'pause', { paused: true });
}
