import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { FileType } from '../../contracts/properties.js';
import { readFullySync, type SyncReader } from '../../hashing/reader.js';
import { MAX_FULLY_HASHED_SIZE } from '../../hashing/sampling.js';
import { sendHeartbeat } from '../../ipc/worker.js';
import { readFileAccess } from '../../linux/acl.js';
import { close } from '../../linux/libc.js';
import type { Access } from '../../model/access.js';
import {
  combineVolumeStats,
  type Extent,
  intersectAccess,
  listSkippedVolumes,
  type MemberStorage,
  type SkippedName,
} from '../../model/archive.js';
import type { FileStat } from '../../model/file-stat.js';
import type { FoundFile } from '../../model/scan-events.js';
import { listRarMembers, type RarMember, type RarVolume } from '../../parser/rar/members.js';
import { RarError } from '../../parser/rar/volume.js';
import { assertVolumesUnchanged, openVolumes } from '../../storage/copy-file.js';
import { attachDescriptors, createExtentReader } from '../../storage/extents.js';
import { type SourcePath, toSourceFile } from '../../storage/source-file.js';
import { type BytePath, decodePath, joinPath } from '../../util/byte-path.js';
import { identifyContent } from './identify-file.js';
import { type MemberFilter, selectMembers } from './select-members.js';
import { hasExcessiveHoles } from './sparse-files.js';

/** `path` is the directory of the volumes. */
export interface ArchiveRequest extends SourcePath, MemberFilter {
  /** In order. */
  volumes: Pick<Extent, 'volumeName' | 'stat'>[];
  version: string;
  fileSystemType: string;
  includeIncomplete: boolean;
}

export interface ArchiveContents {
  members: FoundFile[];
  skipped: SkippedName[];
}

type OpenVolume = RarVolume & Pick<Extent, 'volumeName' | 'stat'> & { fd: number; access: Access };

function readBytes(reader: SyncReader, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  readFullySync(reader, bytes, position);
  sendHeartbeat();
  return bytes;
}

function toOpenVolume({ volumeName, stat }: ArchiveRequest['volumes'][number], fd: number): OpenVolume {
  const { reader, stats } = toSourceFile(fd, stat);
  return {
    name: volumeName,
    size: stat.size,
    readBytes: (position, length) => readBytes(reader, position, length),
    volumeName,
    stat,
    fd,
    access: readFileAccess(fd, stats),
  };
}

/** The `fileId` is equal only for the same member of hard links to the same volumes. */
function buildMemberStat({ parts, size }: RarMember<OpenVolume>): FileStat {
  const stat = combineVolumeStats(parts.map(({ volume }) => volume.stat));
  const identity = parts.map(({ volume, offset }) => `${volume.stat.fileId}@${offset}`).join();
  return { ...stat, size, fileId: stat.fileId && hash('sha256', identity, 'base64url').slice(0, 22) };
}

async function identifyMember(
  request: ArchiveRequest,
  member: RarMember<OpenVolume>,
  name: BytePath,
  type: FileType,
): Promise<FoundFile> {
  const parts = member.parts.filter(({ length }) => length > 0);
  const extents = parts.map(({ volume: { volumeName, stat }, offset, length }) => ({
    volumeName,
    stat,
    offset,
    length,
  }));
  const reader = createExtentReader(
    attachDescriptors(
      extents,
      parts.map(({ volume }) => volume.fd),
    ),
  );
  // The CRC of a larger member is checked when it is hashed in full.
  const isCrcChecked = member.crc32 !== undefined && member.size <= MAX_FULLY_HASHED_SIZE;
  if (isCrcChecked && crc32(readBytes(reader, 0, member.size)) !== member.crc32)
    throw new RarError(`is damaged: ${decodePath(name)} has a wrong CRC`);
  const storage: MemberStorage = {
    version: request.version,
    extents,
    crc32: member.crc32?.toString(16).padStart(8, '0') ?? null,
  };
  const content = await identifyContent(reader, { ...request, path: joinPath(request.path, name), type });
  if (content.incomplete)
    throw new RarError('is incomplete: it contains only zero bytes in the middle of a member');
  return {
    name,
    type,
    stat: buildMemberStat(member),
    access: member.parts.map(({ volume }) => volume.access).reduce(intersectAccess),
    storage: JSON.stringify(storage),
    ...content,
  };
}

async function readMembers(request: ArchiveRequest, volumes: OpenVolume[]): Promise<ArchiveContents> {
  const { selected, skipped } = await selectMembers(request, listRarMembers(volumes));
  const hasHoles = ({ fd, size }: OpenVolume) =>
    hasExcessiveHoles(fd, selected[0].name, size, request.fileSystemType);
  if (!request.includeIncomplete && volumes.some(hasHoles))
    throw new RarError('is incomplete: a volume is a sparse file with unwritten ranges');
  const members: FoundFile[] = [];
  for (const { member, name, type } of selected) {
    members.push(await identifyMember(request, member, name, type));
    sendHeartbeat();
  }
  return { members, skipped };
}

/** Reads the headers of a RAR set, and identifies its media. Throws `ChangedError` if a volume changes. */
export async function readArchive(request: ArchiveRequest): Promise<ArchiveContents> {
  const volumeNames = request.volumes.map(({ volumeName }) => volumeName);
  using cleanup = new DisposableStack();
  const fds = openVolumes(request, volumeNames).map((fd) => cleanup.adopt(fd, close));
  const volumes = request.volumes.map((volume, index) => toOpenVolume(volume, fds[index] as number));
  const contents = await readMembers(request, volumes).catch((error) => {
    if (!(error instanceof RarError)) throw error;
    return { members: [], skipped: listSkippedVolumes(volumeNames, error.message) };
  });
  assertVolumesUnchanged(volumes);
  return contents;
}
