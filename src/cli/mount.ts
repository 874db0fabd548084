import type { CliFlags } from '../contracts/cli-flags.js';
import { loadConfiguration } from '../daemon/invocation.js';
import { UsageError } from '../util/errors.js';
import { toAbsolutePaths } from './shared/paths.js';
import { runDaemon } from './shared/run-daemon.js';

/** `midfs mount`: the last path is the mount point, and the others are sources. */
export async function runCommand(paths: string[], flags: CliFlags): Promise<void> {
  const positionals = {
    sources: toAbsolutePaths(paths).slice(0, -1),
    mountpoint: paths.at(-1) ?? (true as const),
  };
  const configuration = await loadConfiguration({ flags, positionals });
  if (!configuration.settings.mount)
    throw new UsageError('missing mount point; usage: midfs mount SOURCE... MOUNTPOINT');
  await runDaemon({ flags, positionals }, configuration);
}
