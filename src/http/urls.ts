import type { FastifyRequest } from 'fastify';
import { getPublicId } from '../catalog/content-ids.js';
import type { VisibleEntryRow } from '../catalog/queries/browsing.js';
import { encodePath } from '../util/encode-path.js';
import { MidfsError } from '../util/errors.js';
import type { HttpContext } from './context.js';
import { signUrl } from './links.js';

const HOST_PATTERN = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

export const buildDavUrl = (path: string) => `/dav/${encodePath(path)}`;

export const buildPlaylistUrl = (path: string) => `/playlist${path && '/'}${encodePath(path)}.m3u`;

/** Returns the content URL, which a correction does not change, or the WebDAV URL if `file` has no id yet. */
export function buildFileUrl(file: VisibleEntryRow, path: string): string {
  const id = getPublicId(file);
  return id === null ? buildDavUrl(path) : `/content/${id}/${encodeURIComponent(file.name)}`;
}

export type AbsoluteUrlBuilder = (url: string) => string;

/** Returns a function that builds links for external players. Each opens only its own resource. */
export function createAbsoluteUrlBuilder(
  context: HttpContext,
  { protocol, host }: FastifyRequest,
): AbsoluteUrlBuilder {
  const { publicUrl } = context.http;
  if (!publicUrl && !HOST_PATTERN.test(host))
    throw new MidfsError('bad-request', 'the Host header is malformed');
  const baseUrl = publicUrl?.replace(/\/+$/, '') ?? `${protocol}://${host}`;
  return (url) => baseUrl + signUrl(context, url);
}
