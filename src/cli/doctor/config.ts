import { statSync } from 'node:fs';
import { devNull } from 'node:os';
import { getDefaultConfigPath, loadSettings } from '../../config/load-settings.js';
import type { CliFlags } from '../../contracts/cli-flags.js';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { Settings } from '../../model/settings.js';
import { UserError } from '../../util/errors.js';
import { createFault, createOkResult, createWarning, describeError } from './diagnostic-result.js';

const WORLD_READABLE = 0o004;

const hasSecret = ({ hooks, cluster }: Settings) =>
  cluster?.password !== undefined || hooks.some((hook) => 'token' in hook || 'password' in hook);

function checkConfigPermissions(file: string, settings: Settings): DiagnosticResult {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return createOkResult('config', `${file} does not exist, so the defaults apply`);
  return stats.mode & WORLD_READABLE && hasSecret(settings)
    ? createWarning('config', `${file} contains a secret and is world-readable`, `run "chmod o-r ${file}"`)
    : createOkResult('config', `${file} is valid`);
}

/** If the config is invalid, returns the default settings, so that the other checks can still run. */
export async function checkConfig(
  flags: CliFlags,
  mountpoint: string | undefined,
): Promise<{ result: DiagnosticResult; settings: Settings }> {
  const pathArguments = { mountpoint: mountpoint ?? (true as const) };
  try {
    const settings = await loadSettings(flags, pathArguments);
    return { result: checkConfigPermissions(flags.config ?? getDefaultConfigPath(), settings), settings };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      result: createFault(
        'config',
        ...describeError(error, 'fix the config and run doctor again; the remaining checks use the defaults'),
      ),
      settings: await loadSettings({ ...flags, config: devNull }, pathArguments),
    };
  }
}
