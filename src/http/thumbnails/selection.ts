import type { Catalog } from '../../catalog/catalog.js';
import { getPublicId } from '../../catalog/content-ids.js';
import type { VisibleEntryRow } from '../../catalog/queries/browsing.js';
import type { Thumbnail } from '../../contracts/http-responses.js';
import { parseDetails } from '../../model/classification.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { getFileType, isStreamLink } from '../../parser/file-type.js';

// Selects the file whose thumbnail represents a work, file or directory. This only queries the catalog: the
// image is generated when its URL is requested.

function buildThumbnail(file: VisibleEntryRow | undefined, isPoster: boolean): Thumbnail | null {
  const id = file && getPublicId(file);
  return id ? { url: `/thumbnails/${id}`, poster: isPoster } : null;
}

/** Returns the thumbnail of a video frame, or of an audio file's embedded cover. */
function getEmbeddedThumbnail(file: VisibleEntryRow | undefined): Thumbnail | null {
  if (!file || isStreamLink(file.name)) return null;
  const type = getFileType(file.name);
  return type === 'video' || type === 'audio' ? buildThumbnail(file, type === 'audio') : null;
}

export function getWorkThumbnail({ browsing }: Catalog, workId: number): Thumbnail | null {
  return (
    buildThumbnail(browsing.findWorkPoster(workId), true) ??
    getEmbeddedThumbnail(browsing.findFirstWorkFile(workId))
  );
}

export function getFileThumbnail(catalog: Catalog, file: VisibleEntryRow): Thumbnail | null {
  if (getFileType(file.name) === 'artwork') return buildThumbnail(file, true);
  const { kind, extra } = parseDetails(file).properties ?? {};
  const isInSeries = kind && MEDIA_KINDS[kind].structure === 'series';
  if (file.workId !== null && !isInSeries && !extra) return getWorkThumbnail(catalog, file.workId);
  const episodeImage = catalog.browsing.listSidecars(file.inode).find((sidecar) => {
    const { role } = parseDetails(sidecar);
    return role?.type === 'artwork' && role.scope === 'file' && ['poster', 'thumb'].includes(role.artwork);
  });
  return buildThumbnail(episodeImage, false) ?? getEmbeddedThumbnail(file);
}

/** Uses the directory's first file. Top-level directories contain many works, so they have no thumbnail. */
export function getDirectoryThumbnail(catalog: Catalog, directory: VisibleEntryRow): Thumbnail | null {
  if (catalog.entries.getPathInView(directory.inode).length <= 1) return null;
  let firstEntry: VisibleEntryRow | undefined = directory;
  while (firstEntry?.size === null) firstEntry = catalog.browsing.findFirstChild(firstEntry.inode);
  return firstEntry && firstEntry.workId !== null
    ? getWorkThumbnail(catalog, firstEntry.workId)
    : getEmbeddedThumbnail(firstEntry);
}
