import { setTimeout } from 'node:timers/promises';
import prettyBytes from 'pretty-bytes';
import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { MetadataStatus } from '../contracts/metadata.js';
import type { ClusterStatus, SourceStatus, Status } from '../contracts/status.js';
import { hasSocketFile, sendCommand } from '../ipc/control-socket.js';
import type { Settings } from '../model/settings.js';
import { formatCount, printItems } from './shared/output.js';

const RESTART_TIMEOUT_MS = 3000;
const RETRY_DELAY_MS = 50;

/** `midfs status` */
export async function runCommand(flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  await printItems([await fetchStatus(settings)], flags, formatStatus);
}

/** An indexer that crashes leaves its socket behind, and its supervisor keeps the lock. */
async function isIndexerRestarting(stateDirectory: string): Promise<boolean> {
  if (!hasSocketFile(stateDirectory)) return false;
  const lock = (await import('../config/state-directory-lock.js')).tryLockStateDirectory(stateDirectory);
  lock?.release();
  return lock === undefined;
}

async function fetchStatus(settings: Settings): Promise<Status> {
  const { stateDirectory } = settings;
  for (const deadline = performance.now() + RESTART_TIMEOUT_MS; performance.now() < deadline;) {
    const response = await sendCommand(stateDirectory, { command: 'status', input: {} });
    if (response) return response.result as Status;
    if (!(await isIndexerRestarting(stateDirectory))) return readStatusFromCatalog(settings);
    await setTimeout(RETRY_DELAY_MS);
  }
  const status = await readStatusFromCatalog(settings);
  return { ...status, running: true, problem: status.problem ?? 'the indexer does not answer; see its log' };
}

async function readStatusFromCatalog(settings: Settings): Promise<Status> {
  const [{ withCatalogSnapshot }, { buildStatusReport }] = await Promise.all([
    import('./shared/catalog-snapshot.js'),
    import('../reports/status.js'),
  ]);
  return withCatalogSnapshot(settings, (catalog) => buildStatusReport(catalog, settings));
}

const formatRow = (label: string, text: string) => `${label.padEnd(9)}${text}`;

function formatStatus(status: Status): string[] {
  const { running, pids, mountpoint, driver, passthrough, copyingBecause, damaged } = status;
  const processes = Object.entries(pids).flatMap(([name, pid]) => (pid ? `${name} ${pid}` : []));
  const readMode = passthrough
    ? `passthrough${copyingBecause ? `, but some files are copied: ${copyingBecause}` : ''}`
    : `copied: ${copyingBecause}`;
  return [
    formatRow('daemon', running ? processes.join(', ') || 'running' : 'not running'),
    ...(status.problem ? [formatRow('problem', status.problem)] : []),
    ...(mountpoint
      ? [
          formatRow('mount', `${mountpoint} (${driver} driver, ${formatCount(status.handles, 'open file')})`),
          formatRow('reads', readMode),
        ]
      : []),
    ...(status.http ? [formatRow('web page', `${status.http} (the token is in ${status.tokenAt})`)] : []),
    formatRow('library', `${formatCount(status.files, 'file')}, ${prettyBytes(status.bytes)}`),
    ...(damaged > 0
      ? [formatRow('damaged', `${formatCount(damaged, 'file')}; "midfs verify" lists them`)]
      : []),
    formatRow('hashing', formatHashingStatus(status.hashing)),
    ...status.sources.map((source) => formatRow('source', formatSourceStatus(source))),
    ...(status.metadata ? formatMetadataStatus(status.metadata) : []),
    ...(status.cluster ? formatClusterStatus(status.cluster) : []),
  ];
}

function formatMetadataStatus({ providers, ...counts }: MetadataStatus): string[] {
  return [
    formatRow(
      'metadata',
      Object.entries(counts)
        .map(([state, count]) => `${count} ${state}`)
        .join(', '),
    ),
    ...providers.flatMap(({ name, problem, notice }) =>
      [...(problem ? [problem] : []), notice].map((text) => formatRow(name, text)),
    ),
  ];
}

function formatClusterStatus({ host, state, problem, lag, hosts }: ClusterStatus): string[] {
  const lagText = `${formatCount(lag.unpublished, 'file')} to publish, ${Math.ceil(lag.seconds)} s behind`;
  const syncText = lag.unpublished === 0 && state === 'following' ? 'up to date' : lagText;
  return [
    formatRow('etcd', `${state}, as ${host}; ${syncText}${problem ? `; ${problem}` : ''}`),
    ...hosts.map(({ name, url, state, files }) =>
      formatRow('host', `${name} (${url ?? 'serves no files'}): ${state}, ${formatCount(files, 'file')}`),
    ),
  ];
}

function formatHashingStatus(hashing: Status['hashing']): string {
  const { state, files, bytes, failing, bytesPerSecond, secondsLeft } = hashing;
  if (files === 0) return state === 'paused' ? 'paused, with nothing left' : 'nothing left';
  const minutes = secondsLeft === null ? 0 : Math.ceil(secondsLeft / 60);
  const remainingTime =
    minutes < 120 ? formatCount(minutes, 'minute') : formatCount(Math.round(minutes / 60), 'hour');
  return [
    `${state}, ${formatCount(files, 'file')} (${prettyBytes(bytes)}) left`,
    ...(secondsLeft === null ? [] : [`about ${remainingTime} at ${prettyBytes(bytesPerSecond)}/s`]),
    ...(failing > 0 ? [`${failing} failing`] : []),
  ].join(', ');
}

function formatSourceStatus({ name, path, kind, state, problem, held }: SourceStatus): string {
  const pendingDeletionsText = held > 0 ? `; ${held} pending deletions, which "midfs forget" confirms` : '';
  return `${name} (${path}): ${state}, ${kind}${problem ? `; ${problem}` : ''}${pendingDeletionsText}`;
}
