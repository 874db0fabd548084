import { crc32 } from 'node:zlib';
import type { FileType } from '../../contracts/properties.js';
import { computeQuickDigestsSync } from '../../hashing/quick-digests.js';
import { readFullySync, type SyncReader } from '../../hashing/reader.js';
import { MIB } from '../../hashing/sampling.js';
import { readFileAccess } from '../../linux/acl.js';
import type { IncompleteReason } from '../../model/copy.js';
import type { FileStat } from '../../model/file-stat.js';
import type { FoundFile } from '../../model/scan-events.js';
import { isInfoJson, isPlexMatch, isSidecar } from '../../parser/file-type.js';
import { MAX_INFO_JSON_BYTES, parseInfoJson } from '../../parser/kinds/info-json.js';
import { MAX_PLEXMATCH_BYTES, parsePlexMatch } from '../../parser/plexmatch.js';
import { type SourcePath, withUnchangedFile } from '../../storage/source-file.js';
import { getBaseName } from '../../util/byte-path.js';
import { hasSharedData, type PreviousContent, selectAnchor } from './edit-evidence.js';
import { canContainZeroRuns, hasExcessiveHoles } from './sparse-files.js';

export interface IdentifyRequest extends SourcePath {
  type: FileType;
  stat: FileStat;
  fileSystemType: string;
  hasDownloadMarker: boolean;
  includeIncomplete: boolean;
  /** The content that the catalog has at this path. */
  previousContent?: PreviousContent;
}

type ContentRequest = Pick<IdentifyRequest, 'path' | 'type' | 'includeIncomplete' | 'previousContent'>;

function readStart(reader: SyncReader, maxBytes: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.min(reader.size, maxBytes));
  readFullySync(reader, bytes, 0);
  return bytes;
}

/** Imports the parsers lazily: they are slow to load, and most workers never need them. */
async function readEmbeddedMetadata(
  reader: SyncReader,
  { type, path }: ContentRequest,
): Promise<FoundFile['embeddedMetadata'] | undefined> {
  if (type === 'audio')
    return (await import('./read-audio-tags.js')).readAudioTags(reader, getBaseName(path));
  if (type === 'cue') {
    const { MAX_CUE_SHEET_BYTES, parseCueSheet } = await import('../../parser/cue-sheet.js');
    return parseCueSheet(readStart(reader, MAX_CUE_SHEET_BYTES));
  }
  if (type !== 'nfo') return undefined;
  if (isPlexMatch(path)) return parsePlexMatch(readStart(reader, MAX_PLEXMATCH_BYTES));
  if (isInfoJson(path)) return parseInfoJson(readStart(reader, MAX_INFO_JSON_BYTES));
  const { MAX_NFO_BYTES, parseNfo } = await import('../../parser/nfo.js');
  return parseNfo(readStart(reader, MAX_NFO_BYTES));
}

type ContentFields = Omit<FoundFile, 'name' | 'type' | 'stat' | 'access'>;

const buildIncompleteContent = (incomplete: IncompleteReason): ContentFields => ({
  midhash: null,
  fingerprint: null,
  incomplete,
  embeddedMetadata: null,
});

/** Computes the quick hashes and reads the metadata of a file or an archive member. */
export async function identifyContent(reader: SyncReader, request: ContentRequest): Promise<ContentFields> {
  const { path, type, includeIncomplete, previousContent } = request;
  const { midhash, fingerprint, isZeroFilled, sample, head } = computeQuickDigestsSync(reader);
  if (!includeIncomplete && isZeroFilled && reader.size > MIB && !canContainZeroRuns(path))
    return buildIncompleteContent('blank');
  const content: ContentFields = {
    midhash: midhash.toString('hex'),
    fingerprint: fingerprint.toString('hex'),
    incomplete: null,
    embeddedMetadata: null,
  };
  if (!isSidecar(type)) {
    content.anchor = selectAnchor(sample);
    if (type === 'video' && reader.size > head.length && content.anchor) content.headChecksum = crc32(head);
    const hasChanged = previousContent?.midhash && previousContent.midhash !== content.midhash;
    if (hasChanged && hasSharedData(reader, previousContent)) content.editedContentId = previousContent.id;
  }
  content.embeddedMetadata = (await readEmbeddedMetadata(reader, request)) ?? null;
  return content;
}

export function identifyFile(request: IdentifyRequest): Promise<FoundFile> {
  const { path, type, fileSystemType, hasDownloadMarker, includeIncomplete } = request;
  return withUnchangedFile(request, request.stat, async ({ fd, stats, stat, reader }) => {
    const file = { name: getBaseName(path), type, stat, access: readFileAccess(fd, stats) };
    if (!includeIncomplete && hasDownloadMarker) return { ...file, ...buildIncompleteContent('marker') };
    if (!includeIncomplete && hasExcessiveHoles(fd, path, stat.size, fileSystemType))
      return { ...file, ...buildIncompleteContent('holes') };
    return Object.assign(file, await identifyContent(reader, request));
  });
}
