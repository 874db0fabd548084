import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { SourceSetting } from '../../model/settings.js';
import { type BytePath, decodePath } from '../../util/byte-path.js';
import { getErrorReason, isSerializedError } from '../../util/serialized-error.js';
import { formatCount } from '../shared/output.js';
import { createFault, createOkResult, createWarning } from './diagnostic-result.js';
import type { SourceProbeResult } from './source-probe-worker.js';
import type { SavedSource } from './state.js';
import { CHECK_TIMEOUT_SECONDS, withCheckTimeout } from './timeout.js';

const OFFLINE_REMEDY =
  'mount its disk, or give this user access; to remove it permanently, run "midfs forget" on it';

async function probeInChildProcess(root: BytePath): Promise<SourceProbeResult | 'timeout'> {
  const child = fork(new URL('./source-probe-worker.js', import.meta.url), {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
  });
  child.send(root);
  try {
    return await withCheckTimeout(once(child, 'message').then(([probeResult]) => probeResult));
  } finally {
    child.kill('SIGKILL');
    child.unref();
    child.channel?.unref();
  }
}

async function checkSource(root: BytePath, saved: SavedSource | undefined): Promise<DiagnosticResult> {
  const path = decodePath(root);
  const probeResult = await probeInChildProcess(root);
  if (probeResult === 'timeout')
    return createFault(
      'source',
      `${path} timed out after ${CHECK_TIMEOUT_SECONDS} s`,
      'check its disk or server, or try again if the disk was in standby',
    );
  if (isSerializedError(probeResult))
    return createFault('source', `${path} is offline: ${getErrorReason(probeResult)}`, OFFLINE_REMEDY);
  if (saved?.offline)
    return createFault(
      'source',
      `${path} was offline at its last scan: ${saved.problem}`,
      `if it is available again, run "midfs scan"; if not, ${OFFLINE_REMEDY}`,
    );
  if (saved?.pendingDeletionCount)
    return createWarning(
      'source',
      `${formatCount(saved.pendingDeletionCount, 'file')} disappeared from ${path} at once`,
      'if you deleted them, run "midfs forget"',
    );
  if (saved?.problem)
    return createWarning('source', `${path}: ${saved.problem}`, 'fix the cause, and run "midfs scan"');
  if (probeResult.isEmpty)
    return createWarning('source', `${path} is empty`, 'check that its disk is mounted');
  return createOkResult('source', `${path} is online`);
}

/** Checks the sources in the config and in the catalog, concurrently. */
export function checkSources(
  configuredSources: SourceSetting[],
  savedSources: SavedSource[],
): Promise<DiagnosticResult[]> {
  const roots = new Set([...configuredSources, ...savedSources].map(({ root }) => root));
  const findSavedSource = (root: BytePath) => savedSources.find((source) => source.root === root);
  return Promise.all(Array.from(roots, (root) => checkSource(root, findSavedSource(root))));
}
