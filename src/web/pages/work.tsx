import type { FileSummary, WorkDetail } from '../../contracts/http-responses.js';
import type { MediaKind } from '../../contracts/properties.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { FileRow, WorkArtwork } from '../components/cards.js';
import { ErrorMessage, PageTitle, PaginationFooter } from '../components/common.js';
import { Icon } from '../components/icon.js';
import { PlaylistActions } from '../components/navigation.js';
import { formatCount, getFileLabel, getGroupHeading, joinParts } from '../format.js';
import { useFetch, usePagination } from '../hooks.js';
import { buildHref } from '../router.js';
import { FilePage } from './file.js';

const ITEM_NOUNS: Record<MediaKind, string> = {
  movie: 'file',
  episode: 'episode',
  track: 'track',
  audiobook: 'file',
  'music-video': 'video',
  'web-video': 'video',
  sport: 'event',
};

function groupFiles(files: FileSummary[]): [heading: string, files: FileSummary[]][] {
  const groups = new Map<string, FileSummary[]>();
  for (const file of files) {
    const heading = file.properties ? getGroupHeading(file.properties) : 'Files';
    if (!groups.get(heading)?.push(file)) groups.set(heading, [file]);
  }
  return [...groups];
}

/** Shows a work with its files. A movie with a single file shows that file's page instead. */
export function WorkPage({ id }: { id: number }) {
  const { value: work, error } = useFetch<WorkDetail>(`works/${id}`);
  const pagination = usePagination<FileSummary>(`works/${id}/files`, { limit: 200 });
  const { items: files } = pagination;
  if (!work || !files) return <ErrorMessage text={error ?? pagination.error} />;
  const [firstFile, secondFile] = files;
  if (MEDIA_KINDS[work.kind].structure === 'single' && firstFile && !secondFile)
    return <FilePage path={firstFile.path} />;
  const mainFiles = files.filter(({ properties }) => !properties?.extra);
  return (
    <>
      <header class="hero">
        <WorkArtwork work={work} />
        <div>
          <PageTitle text={work.title} />
          <small>
            {joinParts(
              work.artist,
              work.year,
              !pagination.loadMore && formatCount(mainFiles.length, ITEM_NOUNS[work.kind]),
            )}
          </small>
        </div>
        <div class="actions">
          <PlaylistActions path={work.folder} />
          <a class="button" href={buildHref('folder', { path: work.folder })}>
            <Icon name="folder" />
            Folder
          </a>
        </div>
      </header>
      {groupFiles(files).map(([heading, group]) => (
        <section key={heading} aria-label={heading}>
          <h2>{heading}</h2>
          <div class="file-list">
            {group.map((file) => (
              <FileRow
                key={file.path}
                file={file}
                label={getFileLabel(file)}
                note={
                  file.properties?.track
                    ? `Track ${file.properties.side ?? ''}${file.properties.track}`
                    : undefined
                }
              />
            ))}
          </div>
        </section>
      ))}
      <PaginationFooter pagination={pagination} />
    </>
  );
}
