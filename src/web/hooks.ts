import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Page, Session } from '../contracts/http-responses.js';
import { getErrorMessage } from '../util/errors.js';
import { fetchJson, formatQuery, type Query } from './api.js';

export const SessionContext = createContext<Session>({ access: 'read', readToken: '', publicUrl: null });
export const useSession = () => useContext(SessionContext);

/** Keeps the previous value until the new response arrives, to avoid flicker. */
export function useFetch<Value>(route: string, query: Query = {}, intervalMs?: number) {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  const [reloadCount, setReloadCount] = useState(0);
  const url = route + formatQuery(query);
  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const fetchValue = async () => {
      const result = await fetchJson<Value>(url).then(
        (value) => ({ value }),
        (error) => ({ error: getErrorMessage(error) }),
      );
      if (!isCurrent) return;
      setState(result);
      if (intervalMs) timer = setTimeout(fetchValue, intervalMs);
    };
    void fetchValue();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [url, reloadCount, intervalMs]);
  return { ...state, reload: () => setReloadCount((count) => count + 1) };
}

export interface Pagination<Item> {
  /** Undefined until the first page has loaded. */
  items?: Item[];
  error?: string;
  /** Undefined after the last page. */
  loadMore?: () => void;
}

export function usePagination<Item>(route: string, query: Query): Pagination<Item> {
  const { value: firstPage, error } = useFetch<Page<Item>>(route, query);
  // `after` is the first page that `pages` continue, so that a new query discards them.
  const [appended, setAppended] = useState<{ after?: Page<Item>; pages: Page<Item>[]; error?: string }>({
    pages: [],
  });
  if (!firstPage) return { error };
  const current = appended.after === firstPage ? appended : { pages: [], error: undefined };
  const cursor = (current.pages.at(-1) ?? firstPage).next;
  const loadMore = () =>
    fetchJson<Page<Item>>(route, { ...query, from: cursor ?? undefined }).then(
      (page) => setAppended({ after: firstPage, pages: [...current.pages, page] }),
      (cause) => setAppended({ after: firstPage, pages: current.pages, error: getErrorMessage(cause) }),
    );
  return {
    items: [firstPage, ...current.pages].flatMap((page) => page.items),
    error: current.error,
    loadMore: cursor === null ? undefined : loadMore,
  };
}
