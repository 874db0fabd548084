import type { FastifyInstance } from 'fastify';
import type { VisibleEntryRow } from '../catalog/queries/browsing.js';
import { ROOT_INODE } from '../model/entry.js';
import { getFileType, getStem, isStreamLink } from '../parser/file-type.js';
import { formatContentDisposition } from './content-disposition.js';
import type { HttpContext } from './context.js';
import { requireFound } from './error-response.js';
import { parsePathSegments, resolveNodeByPath } from './resolve-node.js';
import { createResponseBody, ROWS_PER_CHUNK } from './response-body.js';
import { joinEntryPath } from './summaries.js';
import { type AbsoluteUrlBuilder, buildFileUrl, createAbsoluteUrlBuilder } from './urls.js';
import { VIEW_ROUTE } from './view-access.js';

const PLAYLIST_EXTENSION = /\.m3u8?$/;

function formatPlaylistEntry(file: VisibleEntryRow, path: string, toAbsoluteUrl: AbsoluteUrlBuilder): string {
  const type = getFileType(path);
  if ((type !== 'video' && type !== 'audio') || file.ownerItemId !== null || isStreamLink(path)) return '';
  // A line break in a title would inject another playlist entry.
  const title = getStem(file.name).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
  return `#EXTINF:-1,${title}\n${toAbsoluteUrl(buildFileUrl(file, path))}\n`;
}

function* renderPlaylist(
  { catalog, view }: HttpContext,
  root: VisibleEntryRow,
  toAbsoluteUrl: AbsoluteUrlBuilder,
) {
  const skippedInode = root.inode === ROOT_INODE && !view && catalog.views.findDirectoryInode();

  function* renderRows(rows: VisibleEntryRow[], parentPath: string): Generator<string> {
    for (const row of rows) {
      const path = joinEntryPath(parentPath, row.name);
      if (row.size !== null) yield formatPlaylistEntry(row, path, toAbsoluteUrl);
      else if (row.inode !== skippedInode) yield* renderDirectory(row.inode, path);
    }
  }

  function* renderDirectory(inode: number, path: string): Generator<string> {
    for (let afterKey: string | undefined = ''; afterKey !== undefined;) {
      const rows = catalog.browsing.listChildren(inode, afterKey, ROWS_PER_CHUNK);
      yield* renderRows(rows, path);
      afterKey = rows[ROWS_PER_CHUNK - 1]?.nameKey;
    }
  }

  yield '#EXTM3U\n';
  yield* renderRows([root], catalog.entries.getPath(root.parentInode));
}

/** Serves the video and audio files under a directory, by name, as in `/playlist/Shows/Severance.m3u`. */
export function registerPlaylistRoutes(app: FastifyInstance): void {
  for (const url of ['/playlist.m3u', '/playlist/*'])
    app.get(url, VIEW_ROUTE, (request, reply) => {
      const context = request.httpContext;
      const { catalog, vfs } = context;
      const segments = parsePathSegments(request);
      const lastSegment = segments.pop()?.replace(PLAYLIST_EXTENSION, '') ?? '';
      const { inode } = resolveNodeByPath(vfs, [...segments, lastSegment]);
      const root = requireFound(catalog.browsing.findByInode(inode));
      const body = createResponseBody(
        renderPlaylist(context, root, createAbsoluteUrlBuilder(context, request)),
      );
      const disposition = formatContentDisposition('attachment', `${root.name || 'Library'}.m3u`);
      return reply
        .type('audio/x-mpegurl; charset=utf-8')
        .header('content-disposition', disposition)
        .send(body);
    });
}
