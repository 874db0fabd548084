import type { Session } from '../contracts/http-responses.js';
import { MidfsError } from '../util/errors.js';

export type Query = Record<string, string | number | undefined>;

/** Dispatched on `window` when the server responds with 401, meaning that the session has ended. */
export const SIGNED_OUT_EVENT = 'midfs-signed-out';

export function formatQuery(query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, `${value}`]],
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

export async function callApi<Result>(
  method: 'GET' | 'POST' | 'DELETE',
  route: string,
  { query = {}, body }: { query?: Query; body?: object } = {},
): Promise<Result> {
  const response = await fetch(`/api/${route}${formatQuery(query)}`, {
    method,
    ...(body && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }),
  }).catch(() =>
    Promise.reject(new MidfsError('unreachable', 'midfs does not answer; check that it is running')),
  );
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT_EVENT));
  const result = await response.json().catch(() => undefined);
  if (response.ok) return result;
  const code = response.status === 401 ? 'unauthorized' : 'user';
  throw new MidfsError(code, result?.error ?? response.statusText);
}

export const fetchJson = <Result>(route: string, query?: Query) => callApi<Result>('GET', route, { query });

export const getBaseUrl = ({ publicUrl }: Session) => publicUrl?.replace(/\/+$/, '') ?? location.origin;

export const getPlaylistUrl = (path: string) =>
  `/playlist${path && '/'}${path.split('/').map(encodeURIComponent).join('/')}.m3u`;
