import { useEffect, useRef, useState } from 'preact/hooks';
import type { MediaKind } from '../contracts/properties.js';
import { Icon } from './components/icon.js';
import { type FileLookupState, useFileLookup } from './file-lookup.js';
import { DirectoryPage } from './pages/directory.js';
import { FilePage } from './pages/file.js';
import { FileLookupPage } from './pages/file-lookup.js';
import { LibraryPage, WorkListPage } from './pages/library.js';
import { SearchPage } from './pages/search.js';
import { StatusPage } from './pages/status.js';
import { WorkPage } from './pages/work.js';
import { buildHref, replaceRoute, useRoute } from './router.js';

const SEARCH_DEBOUNCE_MS = 150;
const TABS = { library: 'Library', folder: 'Folders', check: 'Check a file', status: 'Status' };
type Tab = keyof typeof TABS;

function renderPage(routeName: string, query: URLSearchParams, fileLookup: FileLookupState) {
  const path = query.get('path') ?? '';
  switch (routeName) {
    case 'works':
      return <WorkListPage kind={query.get('kind') as MediaKind} />;
    case 'work':
      return <WorkPage id={Number(query.get('id'))} />;
    case 'search':
      return <SearchPage text={query.get('q') ?? ''} />;
    case 'folder':
      return <DirectoryPage path={path} />;
    case 'file':
      return <FilePage path={path} />;
    case 'status':
      return <StatusPage />;
    case 'check':
      return <FileLookupPage fileLookup={fileLookup} />;
    default:
      return <LibraryPage />;
  }
}

/** `activeQuery` is null on every page except the search results. */
function SearchField({ activeQuery }: { activeQuery: string | null }) {
  const [text, setText] = useState(activeQuery ?? '');
  const inputRef = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => {
    if (activeQuery === null || document.activeElement !== inputRef.current) setText(activeQuery ?? '');
  }, [activeQuery]);
  const handleInput = (value: string) => {
    setText(value);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      const href = value.trim() ? buildHref('search', { q: value.trim() }) : buildHref('library');
      // Add one history entry per search, not one per keystroke.
      if (activeQuery === null) location.hash = href;
      else replaceRoute(href);
    }, SEARCH_DEBOUNCE_MS);
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={inputRef}
        type="search"
        placeholder="Search"
        aria-label="Search"
        maxLength={200}
        value={text}
        onInput={({ currentTarget }) => handleInput(currentTarget.value)}
      />
    </label>
  );
}

export function AppShell({ onSignOut }: { onSignOut(): void }) {
  const { routeName, query } = useRoute();
  const fileLookup = useFileLookup();
  const activeTab = routeName in TABS ? routeName : routeName.startsWith('work') && 'library';
  // A constant key keeps search results visible while the next ones load. Other pages remount.
  const pageKey = routeName === 'search' ? routeName : `${routeName}?${query}`;
  useEffect(() => void scrollTo(0, 0), [pageKey]);
  return (
    <>
      <header class="top-bar">
        <a class="brand" href={buildHref('library')} aria-label="midfs">
          <img src="/icon.svg" alt="" width="28" height="28" />
          <span>midfs</span>
        </a>
        <nav class="tabs" aria-label="Sections">
          {(Object.keys(TABS) as Tab[]).map((tab) => (
            <a key={tab} href={buildHref(tab)} aria-current={tab === activeTab ? 'page' : undefined}>
              <Icon name={tab} />
              {TABS[tab]}
            </a>
          ))}
        </nav>
        <SearchField activeQuery={routeName === 'search' ? query.get('q') : null} />
        <button type="button" class="icon-button" aria-label="Sign out" title="Sign out" onClick={onSignOut}>
          <Icon name="logout" />
        </button>
      </header>
      <main key={pageKey}>{renderPage(routeName, query, fileLookup)}</main>
      {fileLookup.isDragging && <div class="drop-overlay">Drop to see whether the library has it</div>}
    </>
  );
}
