import type { FileSummary, WorkSummary } from '../../contracts/http-responses.js';
import { SearchResultRow, WorkCards } from '../components/cards.js';
import { EmptyState, PaginationFooter } from '../components/common.js';
import { usePagination } from '../hooks.js';

export function SearchPage({ text }: { text: string }) {
  const works = usePagination<WorkSummary>('works', { q: text, limit: 21 });
  const files = usePagination<FileSummary>('search', { q: text, limit: 30 });
  if (works.items?.length === 0 && files.items?.length === 0)
    return (
      <EmptyState icon="search" title={`Nothing matches “${text}”`}>
        Try fewer words, or a part of one.
      </EmptyState>
    );
  return (
    <>
      <section aria-label="Titles" hidden={works.items?.length === 0}>
        <h2>Titles</h2>
        <WorkCards works={works.items} layout="grid" />
        <PaginationFooter pagination={works} />
      </section>
      <section aria-label="Files" hidden={files.items?.length === 0}>
        <h2>Files</h2>
        <div class="file-list">
          {files.items?.map((file) => (
            <SearchResultRow key={file.path} file={file} />
          ))}
        </div>
        <PaginationFooter pagination={files} />
      </section>
    </>
  );
}
