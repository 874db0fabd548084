import { useState } from 'preact/hooks';
import prettyBytes from 'pretty-bytes';
import type { DirectorySummary, FileDetail } from '../../contracts/http-responses.js';
import { getWorkTitle, MEDIA_KINDS } from '../../model/media-kinds.js';
import { ErrorMessage, PageTitle } from '../components/common.js';
import { CopySignedLinkButton } from '../components/copy-link-button.js';
import { CorrectionForm } from '../components/correction-form.js';
import { Icon } from '../components/icon.js';
import { Breadcrumbs } from '../components/navigation.js';
import { Player } from '../components/player.js';
import {
  formatDuration,
  formatSentence,
  getFileLabel,
  getGroupHeading,
  getLanguageName,
  joinParts,
} from '../format.js';
import { useFetch, useSession } from '../hooks.js';
import { buildHref, replaceRoute } from '../router.js';
import { DirectoryPage } from './directory.js';

function getPageTitle(file: FileDetail): string {
  const { properties } = file;
  const isInSeries = properties && MEDIA_KINDS[properties.kind].structure === 'series';
  return joinParts(isInSeries && getWorkTitle(properties), getFileLabel(file));
}

function formatSummary({ properties, size, info }: FileDetail): string {
  const { duration } = info.properties;
  return joinParts(
    properties?.kind === 'episode' && getGroupHeading(properties),
    properties?.artist ?? properties?.author,
    properties?.chapter ? properties.title : properties?.album,
    properties?.year,
    properties?.resolution,
    duration !== undefined && formatDuration(Number(duration)),
    prettyBytes(size),
  );
}

function FileDetails({ file: { name, id, subtitles, info } }: { file: FileDetail }) {
  const probeResult = info.properties as Record<string, string | undefined>;
  const details = {
    Name: name,
    'Why here': formatSentence(info.why),
    Video: joinParts(
      probeResult['video/codec'],
      probeResult['video/width'] && `${probeResult['video/width']} × ${probeResult['video/height']}`,
    ),
    Audio: joinParts(
      probeResult['audio/codec'],
      probeResult['audio/channels'] && `${probeResult['audio/channels']} ch`,
      probeResult['audio/languages'],
    ),
    Subtitles: subtitles
      .map(({ language }) => (language ? getLanguageName(language) : 'unlabelled'))
      .join(', '),
    Id: id && <code>{id}</code>,
    'SHA-256': info.hashes.sha256 && <code>{info.hashes.sha256}</code>,
    Copies: info.copies.map((copy) => (
      <p class="split-row" key={copy.path}>
        <code>{copy.path}</code>
        <span class={`badge ${copy.state}`}>{copy.state}</span>
      </p>
    )),
  };
  return (
    <dl class="panel file-details">
      {Object.entries(details).map(
        ([term, value]) =>
          value && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function FilePage({ path }: { path: string }) {
  const { value: file, error, reload } = useFetch<FileDetail | DirectorySummary>('item', { path });
  const session = useSession();
  const [isFormOpen, setFormOpen] = useState<boolean>();
  if (!file) return <ErrorMessage text={error} />;
  if (file.type === 'folder') return <DirectoryPage path={path} />;
  const canCorrect =
    session.access === 'full' && file.id !== null && (file.properties ?? file.guess) !== null;
  const isEditing = canCorrect && (isFormOpen ?? file.guess !== null);
  const handleMoved = (newPath: string) => {
    setFormOpen(false);
    if (newPath === path) reload();
    else replaceRoute(buildHref('file', { path: newPath }));
  };
  return (
    <article class="file-page">
      <div class="player-column">
        <Breadcrumbs path={file.path} />
        <Player file={file} />
        <header>
          <PageTitle text={getPageTitle(file)} />
          <small>{formatSummary(file)}</small>
        </header>
        <div class="actions">
          <CopySignedLinkButton label="Copy link for a player" path={file.path} />
          <a class="button" href={file.url} download={file.name}>
            <Icon name="check" />
            Download
          </a>
          {canCorrect && (
            <button type="button" aria-expanded={isEditing} onClick={() => setFormOpen(!isEditing)}>
              <Icon name="edit" />
              Fix the name
            </button>
          )}
        </div>
      </div>
      <aside>
        {isEditing && <CorrectionForm file={file} onMoved={handleMoved} />}
        <FileDetails file={file} />
      </aside>
    </article>
  );
}
