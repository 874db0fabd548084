import { type IAudioMetadata, parseFromTokenizer } from 'music-metadata';
import {
  AbstractRandomAccessTokenizer,
  EndOfStreamError,
  type INormalizedReadChunkOptions,
  type IRandomAccessFileInfo,
} from 'strtok3';
import type { Properties } from '../../contracts/properties.js';
import { readFullySync, type SyncReader } from '../../hashing/reader.js';
import { MIB } from '../../hashing/sampling.js';
import { sendHeartbeat } from '../../ipc/worker.js';
import { parseAudioTags } from '../../parser/audio-tags.js';

/** A corrupt file can make a parser read all of it, or loop. These limits still allow large cover art. */
const MAX_READ_BYTES = 32 * MIB;
const MAX_READ_CALLS = 20_000;

class BoundedTokenizer extends AbstractRandomAccessTokenizer {
  /** The last I/O error, saved because a parser may catch and discard it. */
  readError: unknown;
  private totalBytes = 0;
  private readCount = 0;

  constructor(
    private readonly reader: SyncReader,
    readonly fileInfo: IRandomAccessFileInfo,
  ) {
    super({ maxBufferSize: MAX_READ_BYTES });
  }

  protected async readAt(target: Uint8Array, { position, length, mayBeLess }: INormalizedReadChunkOptions) {
    const byteCount = Math.max(0, Math.min(length, this.reader.size - position));
    this.totalBytes += byteCount;
    const isOverLimit = ++this.readCount > MAX_READ_CALLS || this.totalBytes > MAX_READ_BYTES;
    if (isOverLimit || (byteCount < length && !mayBeLess)) throw new EndOfStreamError();
    try {
      readFullySync(this.reader, target.subarray(0, byteCount), position);
    } catch (error) {
      this.readError = error;
      throw error;
    }
    sendHeartbeat();
    return byteCount;
  }
}

/** The id of the track number in ID3, Vorbis comments, APE and ASF. */
const TRACK_NUMBER_ID = /^(?:TRCK|TRK|TRACK(?:NUMBER)?|WM\/TrackNumber)$/i;

function findRawTrackNumber({ native }: IAudioMetadata): string | undefined {
  const value = Object.values(native)
    .flat()
    .find(({ id }) => TRACK_NUMBER_ID.test(id))?.value;
  return typeof value === 'string' ? value : undefined;
}

/** Returns undefined if the file has no parsable tags. Throws only on an I/O error. */
export async function readAudioTags(
  reader: SyncReader,
  name: string,
): Promise<Partial<Properties> | undefined> {
  const tokenizer = new BoundedTokenizer(reader, { size: reader.size, path: name });
  const properties = await parseFromTokenizer(tokenizer, { skipCovers: true, duration: false })
    .then((metadata) => parseAudioTags(metadata.common, findRawTrackNumber(metadata)))
    .catch(() => ({}));
  if (tokenizer.readError) throw tokenizer.readError;
  return Object.keys(properties).length > 0 ? properties : undefined;
}
