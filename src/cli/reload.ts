import type { CliFlags } from '../contracts/cli-flags.js';
import { printItems } from './shared/output.js';
import { requestSupervisor, selectStateDirectory } from './shared/request-supervisor.js';

export async function runCommand(mountpoint: string | undefined, flags: CliFlags): Promise<void> {
  const changes = await requestSupervisor(await selectStateDirectory(mountpoint, flags), 'reload');
  await printItems(changes.length > 0 ? changes : ['no setting has changed'], flags, String);
}
