import type { EntrySummary, Page, WorkSummary } from '../../contracts/http-responses.js';
import type { MediaKind } from '../../contracts/properties.js';
import { WorkCards } from '../components/cards.js';
import { EmptyState, ErrorMessage, PageTitle, PaginationFooter } from '../components/common.js';
import { Icon } from '../components/icon.js';
import { KIND_LABELS } from '../format.js';
import { useFetch, usePagination } from '../hooks.js';
import { buildHref } from '../router.js';

const CAROUSEL_ITEM_COUNT = 14;
/** Polling makes works appear during the first scan without a page reload. */
const POLL_INTERVAL_MS = 5000;

function WorkCarousel({ kind }: { kind: MediaKind }) {
  const query = { kind, order: 'newest', limit: CAROUSEL_ITEM_COUNT };
  const { value } = useFetch<Page<WorkSummary>>('works', query, POLL_INTERVAL_MS);
  if (!value?.items.length) return null;
  return (
    <section aria-label={KIND_LABELS[kind]}>
      <header class="heading">
        <h2>{KIND_LABELS[kind]}</h2>
        <a href={buildHref('works', { kind })}>See all</a>
      </header>
      <WorkCards works={value.items} layout="carousel" />
    </section>
  );
}

/** Shows the most recently added works of each kind. */
export function LibraryPage() {
  const { value: root, error } = useFetch<Page<EntrySummary>>('browse', {}, POLL_INTERVAL_MS);
  const unsorted = root?.items.find(({ name }) => name === 'Unsorted');
  return (
    <>
      <ErrorMessage text={error} />
      {root?.items.length === 0 && (
        <EmptyState icon="library" title="Nothing here yet">
          Files show as soon as a scan finds them. <a href={buildHref('status')}>See how it is going.</a>
        </EmptyState>
      )}
      {(Object.keys(KIND_LABELS) as MediaKind[]).map((kind) => (
        <WorkCarousel key={kind} kind={kind} />
      ))}
      {unsorted && (
        <a class="panel callout" href={buildHref('folder', { path: unsorted.path })}>
          <Icon name="edit" />
          <span>
            Some files could not be named. <strong>Sort them</strong>
          </span>
        </a>
      )}
    </>
  );
}

/** Lists all works of one kind, sorted by title. */
export function WorkListPage({ kind }: { kind: MediaKind }) {
  const pagination = usePagination<WorkSummary>('works', { kind, limit: 84 });
  return (
    <>
      <PageTitle text={KIND_LABELS[kind] ?? 'Library'} />
      <WorkCards works={pagination.items} layout="grid" />
      <PaginationFooter pagination={pagination} />
    </>
  );
}
