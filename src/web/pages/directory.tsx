import type { EntrySummary } from '../../contracts/http-responses.js';
import { DirectoryCard, FileRow } from '../components/cards.js';
import { PageTitle, PaginationFooter } from '../components/common.js';
import { Breadcrumbs, PlaylistActions } from '../components/navigation.js';
import { usePagination } from '../hooks.js';

/** Lists one directory of the library, as it appears in the mount. */
export function DirectoryPage({ path }: { path: string }) {
  const pagination = usePagination<EntrySummary>('browse', { path, limit: 84 });
  const { items = [] } = pagination;
  const directories = items.filter((item) => item.type === 'folder');
  const files = items.filter((item) => item.type !== 'folder');
  const shape = directories.some(({ picture }) => picture?.poster) ? 'portrait' : 'landscape';
  return (
    <>
      <header>
        {path && <Breadcrumbs path={path} />}
        <div class="heading">
          <PageTitle text={path.split('/').at(-1) || 'All folders'} />
          <div class="actions">
            <PlaylistActions path={path} />
          </div>
        </div>
      </header>
      <div class="grid">
        {directories.map((directory) => (
          <DirectoryCard key={directory.path} directory={directory} shape={shape} />
        ))}
      </div>
      <div class="file-list">
        {files.map((file) => (
          <FileRow key={file.path} file={file} />
        ))}
      </div>
      <PaginationFooter pagination={pagination} />
    </>
  );
}
