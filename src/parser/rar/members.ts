import { type BytePath, decodePath, toBytePath } from '../../util/byte-path.js';
import { RAR4_SIGNATURE, readRar4Block } from './rar4.js';
import { RAR5_SIGNATURE, readRar5Block } from './rar5.js';
import {
  type Block,
  createDamageError,
  type FileBlock,
  MAX_BLOCKS,
  MAX_MEMBERS,
  MAX_TOTAL_HEADER_BYTES,
  type MemberObstacle,
  RarError,
  type VolumeInput,
} from './volume.js';

export interface RarVolume extends VolumeInput {
  name: BytePath;
}

export interface RarMember<Volume> {
  /** Untrusted: see `toSafeMemberPath`. */
  name: BytePath;
  size: number;
  crc32: number | undefined;
  obstacle: MemberObstacle | undefined;
  /** Without an obstacle, the member is the concatenation of these ranges. */
  parts: { volume: Volume; offset: number; length: number }[];
}

const MAX_COMPONENT_BYTES = 255;
const MAX_PATH_BYTES = 2048;

/** Returns a relative path with no control characters, or undefined if `name` is too long or contains `..`. */
export function toSafeMemberPath(name: BytePath): BytePath | undefined {
  const components = name.split('/').filter((component) => component !== '' && component !== '.');
  const isUnsafe = (component: string) => component === '..' || component.length > MAX_COMPONENT_BYTES;
  if (components.length === 0 || name.length > MAX_PATH_BYTES || components.some(isUnsafe)) return undefined;
  return replaceControlCharacters(components.join('/') as BytePath);
}

/** Replaces C0 controls, DEL, and the UTF-8 encoding of C1 controls. */
export const replaceControlCharacters = (name: BytePath) =>
  name.replace(/[^ -~\x80-\xff]|\xc2[\x80-\x9f]/g, '_') as BytePath;

function* iterateBlocks(volume: VolumeInput): Generator<Block & { dataOffset: number }> {
  const start = volume.readBytes(0, Math.min(volume.size, RAR5_SIGNATURE.length));
  const isRar5 = start.equals(RAR5_SIGNATURE);
  if (!isRar5 && !start.subarray(0, RAR4_SIGNATURE.length).equals(RAR4_SIGNATURE))
    throw start.some(Boolean)
      ? createDamageError('the RAR signature is missing')
      : new RarError('is incomplete: a volume has not been written');
  const readBlock = isRar5 ? readRar5Block : readRar4Block;
  for (let position = (isRar5 ? RAR5_SIGNATURE : RAR4_SIGNATURE).length; position < volume.size;) {
    const block = readBlock(volume, position);
    const dataOffset = position + block.headerSize;
    position = dataOffset + block.dataSize;
    if (position > volume.size) throw new RarError('is incomplete: a volume is truncated');
    yield { ...block, dataOffset };
    if (block.type === 'end') return;
  }
  // Only RAR4 may omit the end header.
  if (isRar5) throw new RarError('is incomplete: a volume is truncated');
}

/** Joins the parts of each member, and checks that the volumes form complete archives. */
class MemberCollector<Volume extends RarVolume> {
  readonly members: RarMember<Volume>[] = [];
  /** The member that continues in the next volume. */
  private splitMember: RarMember<Volume> | undefined;
  private hasNextVolume = false;
  private volumeIndex = -1;
  private blockCount = 0;
  private headerBytes = 0;

  get expectsVolume(): boolean {
    return this.hasNextVolume || this.splitMember !== undefined;
  }

  addVolume(volume: Volume): void {
    // Names such as `Part1.rar` and `Part2.rar` may also be separate archives.
    this.volumeIndex = this.expectsVolume ? this.volumeIndex + 1 : 0;
    this.hasNextVolume = false;
    for (const block of iterateBlocks(volume)) {
      this.headerBytes += block.headerSize;
      if (++this.blockCount > MAX_BLOCKS || this.headerBytes > MAX_TOTAL_HEADER_BYTES)
        throw new RarError(`has more than ${MAX_BLOCKS} headers or ${MAX_TOTAL_HEADER_BYTES} header bytes`);
      if (block.type === 'file')
        this.addPart(block, { volume, offset: block.dataOffset, length: block.dataSize });
      else if (block.type !== 'other' && (block.volumeIndex ?? this.volumeIndex) !== this.volumeIndex)
        throw new RarError('is incomplete: an earlier volume is missing or misnamed');
      if (block.type === 'end') this.hasNextVolume = block.hasNextVolume;
    }
  }

  private addPart(block: FileBlock, part: RarMember<Volume>['parts'][number]): void {
    const { unpackedSize: size, obstacle } = block;
    const name = toBytePath(block.name);
    if (block.isContinuation !== (this.splitMember !== undefined))
      throw new RarError('is incomplete: an earlier volume is missing or misnamed');
    const member = this.splitMember ?? { name, size, crc32: undefined, obstacle, parts: [] };
    const isConsistent = obstacle !== undefined || (member.size === size && member.obstacle === undefined);
    if (member.name !== name || !isConsistent || member.parts.at(-1)?.volume === part.volume)
      throw createDamageError('a volume belongs to another set');
    member.parts.push(part);
    member.obstacle ??= obstacle;
    this.splitMember = block.isContinued ? member : undefined;
    if (block.isContinued || !block.isFile) return;

    const storedSize = member.parts.reduce((sum, { length }) => sum + length, 0);
    if (!member.obstacle && storedSize !== size)
      throw new RarError(`is incomplete: a member has ${storedSize} of ${size} bytes`);
    if (this.members.push({ ...member, crc32: block.crc32 }) > MAX_MEMBERS)
      throw new RarError(`has more than ${MAX_MEMBERS} members`);
  }
}

/** Reads the headers of `volumes`, which are in order. Throws a `RarError` unless they are complete. */
export function listRarMembers<Volume extends RarVolume>(volumes: Volume[]): RarMember<Volume>[] {
  const collector = new MemberCollector<Volume>();
  for (const volume of volumes) {
    try {
      collector.addVolume(volume);
    } catch (error) {
      if (!(error instanceof RarError) || volumes.length === 1) throw error;
      throw new RarError(`${error.message} (at ${decodePath(replaceControlCharacters(volume.name))})`);
    }
  }
  if (collector.expectsVolume) throw new RarError('is incomplete: its last volume is missing');
  return collector.members;
}
