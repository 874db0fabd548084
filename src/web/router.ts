import { useEffect, useState } from 'preact/hooks';
import { formatQuery, type Query } from './api.js';

// Routes are in the URL fragment, so the server needs one HTML page, and history and bookmarks work.

type RouteName = 'library' | 'works' | 'work' | 'search' | 'folder' | 'file' | 'status' | 'check';

export const buildHref = (routeName: RouteName, query: Query = {}) => `#/${routeName}${formatQuery(query)}`;

/** Navigates without adding a history entry. */
export const replaceRoute = (href: string) => location.replace(href);

export function useRoute(): { routeName: string; query: URLSearchParams } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const handleHashChange = () => setHash(location.hash);
    addEventListener('hashchange', handleHashChange);
    handleHashChange();
    return () => removeEventListener('hashchange', handleHashChange);
  }, []);
  const [, routeName, query] = /^#\/(\w+)(.*)$/.exec(hash) ?? [];
  return { routeName: routeName ?? 'library', query: new URLSearchParams(query) };
}
