import prettyBytes from 'pretty-bytes';
import type { DirectorySummary, FileSummary, WorkSummary } from '../../contracts/http-responses.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { joinParts } from '../format.js';
import { buildHref } from '../router.js';
import { Artwork, type ArtworkShape } from './artwork.js';

export function WorkArtwork({ work: { kind, title, picture } }: { work: WorkSummary }) {
  const { fileType, structure } = MEDIA_KINDS[kind];
  const shape = structure === 'album' ? 'square' : 'portrait';
  return <Artwork picture={picture} title={title} icon={fileType} shape={shape} />;
}

function WorkCard({ work }: { work: WorkSummary }) {
  return (
    <a class="card" href={buildHref('work', { id: work.id })} title={work.title}>
      <WorkArtwork work={work} />
      <strong>{work.title}</strong>
      <small>{joinParts(work.artist, work.year)}</small>
    </a>
  );
}

export function WorkCards({ works = [], layout }: { works?: WorkSummary[]; layout: 'grid' | 'carousel' }) {
  return (
    <div class={layout}>
      {works.map((work) => (
        <WorkCard key={work.id} work={work} />
      ))}
    </div>
  );
}

export function DirectoryCard(props: { directory: DirectorySummary; shape: ArtworkShape }) {
  const { name, path, picture } = props.directory;
  return (
    <a class="card" href={buildHref('folder', { path })} title={name}>
      <Artwork picture={picture} title={name} icon="folder" shape={props.shape} />
      <strong>{name}</strong>
    </a>
  );
}

export function FileRow(props: { file: FileSummary; label?: string; note?: string }) {
  const { file, label = file.name, note } = props;
  const { type, picture, name, path, size, properties } = file;
  return (
    <a class="file-row" href={buildHref('file', { path })}>
      <Artwork picture={picture} title={name} icon={type} shape="landscape" />
      <span>
        <strong>{label}</strong>
        <small>{joinParts(note, properties?.resolution, prettyBytes(size))}</small>
      </span>
    </a>
  );
}

/** Also shows the parent directory, for lists that span directories. */
export function SearchResultRow({ file }: { file: FileSummary }) {
  return <FileRow file={file} note={file.path.slice(0, file.path.lastIndexOf('/'))} />;
}
