import type { FastifyRequest } from 'fastify';
import type { Catalog } from '../catalog/catalog.js';
import { getPublicId } from '../catalog/content-ids.js';
import type { CidParams } from '../contracts/http-request-schemas.js';
import { parseDetails } from '../model/classification.js';
import { BY_ID_INODE, isFileEntry } from '../model/entry.js';
import type { Vfs } from '../vfs/vfs.js';
import type { HttpContext } from './context.js';
import { parsePathSegments } from './resolve-node.js';

// A link is a URL whose `token` is the signature of one resource: a file, a thumbnail or a playlist.

/** `route` is the first segment of a URL, and `segments` are the others. Undefined if it can have no link. */
function getResource(vfs: Vfs, route: string | undefined, segments: string[]): string | undefined {
  switch (route) {
    case 'content':
    case 'subtitles':
      return `file ${segments[0]?.replace(/\.vtt$/, '')}`;
    case 'thumbnails':
      return `thumbnail ${segments[0]}`;
    case 'playlist':
    case 'playlist.m3u':
      return `playlist ${JSON.stringify(segments)}`;
    case 'dav': {
      // A file without an id is identified by its inode, since another file may take its path.
      const node = vfs.resolvePath(segments.join('/'));
      return node && node.size !== null ? `inode ${node.inode}` : undefined;
    }
    default:
      return undefined;
  }
}

/** Appends the signature of its resource to `url`, which is relative to the server's root. */
export function signUrl({ vfs, authenticator }: HttpContext, url: string): string {
  const resource = getResource(vfs, url.split('/')[1], parsePathSegments({ url }));
  return resource === undefined ? url : `${url}?token=${authenticator.signResource(resource)}`;
}

/** Returns the resources of the videos that have the content of `inode` as a subtitle. */
function listOwnerResources(catalog: Catalog, inode: number | undefined): string[] {
  const entry = inode === undefined ? undefined : catalog.entries.findByInode(inode);
  if (!entry || !isFileEntry(entry)) return [];
  return catalog.entries.listByContent(entry.contentId).flatMap((sidecar) => {
    const isSubtitle = sidecar.visible && parseDetails(sidecar).role?.type === 'subtitle';
    const ownerEntry = isSubtitle && sidecar.ownerItemId && catalog.entries.findByItem(sidecar.ownerItemId);
    const owner = ownerEntry && catalog.browsing.findByInode(ownerEntry.inode);
    if (!owner) return [];
    const id = getPublicId(owner);
    return [`inode ${owner.inode}`, ...(id === null ? [] : [`file ${id}`])];
  });
}

/** Yields each resource whose signature authorizes `request`. Only a subtitle has more than one. */
export function* iterateRequestResources({ catalog, vfs }: HttpContext, request: FastifyRequest) {
  if (request.method !== 'GET' && request.method !== 'HEAD') return;
  const route = request.routeOptions.url?.split('/')[1];
  // These are the values that the route's handler uses, so the signed resource is the served one.
  const { cid } = request.params as Partial<CidParams>;
  const resource = getResource(vfs, route, cid === undefined ? parsePathSegments(request) : [cid]);
  if (resource === undefined) return;
  yield resource;
  if (cid !== undefined && route !== 'thumbnails')
    yield* listOwnerResources(catalog, vfs.lookup(BY_ID_INODE, cid)?.inode);
}
