import type { Catalog } from '../catalog/catalog.js';
import { getPublicId } from '../catalog/content-ids.js';
import type { VisibleEntryRow } from '../catalog/queries/browsing.js';
import type {
  EntrySummary,
  FileDetail,
  FileSummary,
  Subtitle,
  WorkDetail,
  WorkSummary,
} from '../contracts/http-responses.js';
import type { MediaKind, Properties } from '../contracts/properties.js';
import { extractProperties } from '../library/classify/directory.js';
import { parseDetails } from '../model/classification.js';
import type { FileEntry } from '../model/entry.js';
import { getWorkTitle, MEDIA_KINDS } from '../model/media-kinds.js';
import { applyWorkProperties, type Work } from '../model/work.js';
import { getFileType, parsePath } from '../parser/index.js';
import { getFileInfoByEntry } from '../reports/file-info.js';
import { findCommonPrefix } from '../util/common-prefix.js';
import { canConvertToWebVtt } from './subtitles.js';
import { getDirectoryThumbnail, getFileThumbnail, getWorkThumbnail } from './thumbnails/selection.js';
import { buildFileUrl } from './urls.js';

export const joinEntryPath = (directoryPath: string, name: string) =>
  directoryPath ? `${directoryPath}/${name}` : name;

const formatMtime = ({ mtime }: VisibleEntryRow) => new Date(mtime / 1000).toISOString();

/** The title comes from the work, to match its directory, and the ids from the file, which may be newer. */
function getDisplayProperties(catalog: Catalog, file: VisibleEntryRow): Properties | null {
  const fileProperties = parseDetails(file).properties;
  if (!fileProperties) return null;
  const properties = applyWorkProperties(catalog.works.findById(file.workId), fileProperties);
  return { ...properties, ids: fileProperties.ids ?? properties.ids };
}

export function buildFileSummary(
  catalog: Catalog,
  file: VisibleEntryRow,
  path = catalog.entries.getPath(file.inode),
): FileSummary {
  return {
    type: getFileType(path) ?? 'video',
    name: file.name,
    path,
    modified: formatMtime(file),
    size: file.size ?? 0,
    id: getPublicId(file),
    url: buildFileUrl(file, path),
    picture: getFileThumbnail(catalog, file),
    properties: getDisplayProperties(catalog, file),
    work: file.workId,
  };
}

export function buildEntrySummary(catalog: Catalog, row: VisibleEntryRow, path: string): EntrySummary {
  if (row.size !== null) return buildFileSummary(catalog, row, path);
  const picture = getDirectoryThumbnail(catalog, row);
  return { type: 'folder', name: row.name, path, modified: formatMtime(row), picture };
}

export function listSubtitles(catalog: Catalog, video: VisibleEntryRow): Subtitle[] {
  return catalog.browsing.listSidecars(video.inode).flatMap((sidecar): Subtitle | [] => {
    const { role } = parseDetails(sidecar);
    if (role?.type !== 'subtitle') return [];
    const id = getPublicId(sidecar);
    return {
      name: sidecar.name,
      language: role.language ?? null,
      flags: role.flags ?? [],
      url: buildFileUrl(sidecar, catalog.entries.getPath(sidecar.inode)),
      vttUrl: id !== null && canConvertToWebVtt(sidecar.name) ? `/subtitles/${id}.vtt` : null,
    };
  });
}

export function buildFileDetail(catalog: Catalog, file: VisibleEntryRow, entry: FileEntry): FileDetail {
  const summary = buildFileSummary(catalog, file);
  const isUnidentified = !summary.properties && ['video', 'audio'].includes(summary.type);
  return {
    ...summary,
    subtitles: listSubtitles(catalog, file),
    // Skip the first two path segments, `Unsorted` and the source name.
    guess: isUnidentified ? extractProperties(parsePath(summary.path.split('/').slice(2).join('/'))) : null,
    info: getFileInfoByEntry(catalog, entry),
  };
}

export const getWorkKind = ({ key }: Work) => key.slice(0, key.indexOf('|')) as MediaKind;

export function buildWorkSummary(catalog: Catalog, work: Work): WorkSummary {
  const properties: Properties = { kind: getWorkKind(work), ...JSON.parse(work.displayProperties) };
  const title = getWorkTitle(properties) ?? '';
  return {
    id: work.id,
    kind: properties.kind,
    title,
    artist:
      MEDIA_KINDS[properties.kind].structure === 'album'
        ? (properties.artist ?? properties.author ?? null)
        : null,
    year: work.year,
    picture: getWorkThumbnail(catalog, work.id),
  };
}

export function buildWorkDetail(catalog: Catalog, work: Work): WorkDetail {
  const inodes = catalog.browsing.listWorkDirectoryInodes(work.id);
  const paths = inodes.map((inode) => catalog.entries.getPathComponents(inode));
  return { ...buildWorkSummary(catalog, work), folder: findCommonPrefix(paths).join('/') };
}
