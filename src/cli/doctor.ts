import type { CliFlags } from '../contracts/cli-flags.js';
import type { DiagnosticResult } from '../contracts/command-output.js';
import { logMessage } from '../util/log.js';
import { checkConfig } from './doctor/config.js';
import { checkDaemon } from './doctor/daemon.js';
import { checkInotifyLimits } from './doctor/inotify.js';
import { checkJournal } from './doctor/journal.js';
import { checkMountRequirements } from './doctor/mount-requirements.js';
import { checkMounts } from './doctor/mounts.js';
import { checkNamespace } from './doctor/namespace.js';
import { checkOptionalDependencies } from './doctor/optional-dependencies.js';
import { checkSources } from './doctor/sources.js';
import { checkState } from './doctor/state.js';
import { formatCount, printItems } from './shared/output.js';

const formatDiagnostic = ({ check, status, detail, fix }: DiagnosticResult) => [
  `${status.padEnd(8)}${check.padEnd(14)}${detail}`,
  ...(fix ? [`${'fix: '.padStart(22)}${fix}`] : []),
];

async function* runChecks(mountpoint: string | undefined, flags: CliFlags): AsyncGenerator<DiagnosticResult> {
  const { settings, ...config } = await checkConfig(flags, mountpoint);
  yield config.result;
  const { catalogSummary, isAccessible, ...state } = checkState(settings.stateDirectory);
  yield* state.results;
  if (catalogSummary) yield* await checkJournal(settings);
  const { status, ...daemon } = isAccessible ? await checkDaemon(settings.stateDirectory) : {};
  if (daemon.result) yield daemon.result;

  const mountPoint = settings.mount?.mountPoint ?? status?.mountpoint ?? catalogSummary?.mountPoint;
  yield* checkMountRequirements(settings, status);
  yield checkNamespace(mountPoint, status);
  yield* await checkMounts(mountPoint, settings.stateDirectory);
  yield* await checkSources(settings.sources, catalogSummary?.sources ?? []);
  yield checkInotifyLimits(settings.scan, catalogSummary?.sources ?? []);
  yield* checkOptionalDependencies(settings);
}

/** `midfs doctor`: changes nothing, and prints each result as soon as it is available. */
export async function runCommand(mountpoint: string | undefined, flags: CliFlags): Promise<void> {
  const counts = { ok: 0, warning: 0, fault: 0 };
  for await (const result of runChecks(mountpoint, flags)) {
    counts[result.status]++;
    await printItems([result], flags, formatDiagnostic);
  }
  logMessage(`${formatCount(counts.fault, 'fault')}, ${formatCount(counts.warning, 'warning')}`);
  if (counts.fault > 0) process.exitCode = 1;
}
