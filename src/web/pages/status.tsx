import prettyBytes from 'pretty-bytes';
import type { SourceStatus, Status } from '../../contracts/status.js';
import { getBaseUrl } from '../api.js';
import { ErrorMessage, PageTitle, Panel } from '../components/common.js';
import { CopyLinkButton } from '../components/copy-link-button.js';
import { DuplicatesPanel } from '../components/duplicates.js';
import { formatCount, formatDuration, joinParts } from '../format.js';
import { useFetch, useSession } from '../hooks.js';

const POLL_INTERVAL_MS = 1000;

function ScanPanel({ status: { queues, sources } }: { status: Status }) {
  const fileCount = sources.reduce((sum, { files }) => sum + (files ?? 0), 0);
  return (
    <Panel title="Scanning" class="stat-card">
      <strong>{queues.scan > 0 ? formatCount(queues.scan, 'source') : 'Up to date'}</strong>
      <small>
        {joinParts(
          `${formatCount(fileCount, 'file')} seen`,
          queues.settle > 0 && `${queues.settle} still being written`,
        )}
      </small>
      {queues.scan > 0 && <progress aria-label="Scanning" />}
    </Panel>
  );
}

function HashingPanel({ status }: { status: Status }) {
  const { files, bytes, state, failing, bytesPerSecond, secondsLeft } = status.hashing;
  const estimate =
    secondsLeft !== null && `about ${formatDuration(secondsLeft)} at ${prettyBytes(bytesPerSecond)}/s`;
  return (
    <Panel title="Hashing" class="stat-card">
      <strong>{files > 0 ? `${formatCount(files, 'file')} left` : 'Nothing left'}</strong>
      <small>
        {files > 0
          ? joinParts(state, prettyBytes(bytes), estimate, failing > 0 && `${failing} failing`)
          : state}
      </small>
      {files > 0 && (
        <progress aria-label="Share hashed" max={status.bytes} value={Math.max(0, status.bytes - bytes)} />
      )}
    </Panel>
  );
}

function SourceItem({ source }: { source: SourceStatus }) {
  const { name, path, kind, state, problem, held, scannedAt } = source;
  return (
    <li>
      <p class="split-row">
        <strong>{name}</strong>
        <span class={`badge ${state}`}>{state}</span>
      </p>
      <code>{path}</code>
      <small>
        {joinParts(
          kind,
          scannedAt && `scanned ${new Date(scannedAt).toLocaleString()}`,
          held > 0 && `${formatCount(held, 'vanished file')} still listed`,
        )}
      </small>
      <ErrorMessage text={problem ?? undefined} />
    </li>
  );
}

function PlayersPanel() {
  const session = useSession();
  const baseUrl = getBaseUrl(session);
  return (
    <Panel title="Other players">
      <ul class="divided-list">
        <li>
          <strong>Kodi, VLC, Infuse, rclone</strong>
          <small>
            Add <code>{baseUrl}/dav/</code> as WebDAV, with any user name and this read-only password.
          </small>
          <div class="actions">
            <CopyLinkButton label="Copy address" link={`${baseUrl}/dav/`} />
            <CopyLinkButton label="Copy password" link={session.readToken} />
          </div>
        </li>
        <li>
          <strong>Stremio</strong>
          <small>Paste this into the search field of its add-ons page.</small>
          <div class="actions">
            <CopyLinkButton
              label="Copy add-on link"
              link={`${baseUrl}/stremio/${session.readToken}/manifest.json`}
            />
          </div>
        </li>
      </ul>
    </Panel>
  );
}

export function StatusPage() {
  const { value: status, error } = useFetch<Status>('status', {}, POLL_INTERVAL_MS);
  return (
    <>
      <PageTitle text="Status" />
      <ErrorMessage text={error} />
      {status && (
        <div class="columns">
          <Panel title="Library" class="stat-card">
            <strong>{formatCount(status.files, 'file')}</strong>
            <small>
              {joinParts(prettyBytes(status.bytes), status.mountpoint && `mounted at ${status.mountpoint}`)}
            </small>
            {status.damaged > 0 && (
              <ErrorMessage
                text={`${formatCount(status.damaged, 'damaged file')}; "midfs verify" names them`}
              />
            )}
          </Panel>
          <ScanPanel status={status} />
          <HashingPanel status={status} />
        </div>
      )}
      <div class="columns">
        <Panel title="Sources">
          <ul class="divided-list">
            {status?.sources.map((source) => (
              <SourceItem key={source.name} source={source} />
            ))}
          </ul>
        </Panel>
        <PlayersPanel />
      </div>
      <DuplicatesPanel />
    </>
  );
}
