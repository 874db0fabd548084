import type { CliFlags } from '../contracts/cli-flags.js';
import { loadConfiguration } from '../daemon/invocation.js';
import { UsageError } from '../util/errors.js';
import { toAbsolutePaths } from './shared/paths.js';
import { runDaemon } from './shared/run-daemon.js';

export async function runCommand(sources: string[], flags: CliFlags): Promise<void> {
  const invocation = { flags, positionals: { sources: toAbsolutePaths(sources) } };
  const configuration = await loadConfiguration(invocation);
  if (!configuration.settings.http && !configuration.settings.cluster)
    throw new UsageError('missing --http or --etcd; for example: midfs serve --http 127.0.0.1:8080');
  await runDaemon(invocation, configuration);
}
