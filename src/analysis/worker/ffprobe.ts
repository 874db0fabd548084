import { spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { readFullySync } from '../../hashing/reader.js';
import type { CopyFile } from '../../storage/copy-file.js';
import { getSystemErrorCode } from '../../util/errors.js';
import { buildFfmpegInput } from './ffmpeg-input.js';

/** Must be shorter than the worker pool's timeout. */
const FFPROBE_TIMEOUT_MS = 30_000;
const HEADER_BYTES = 200;
const TRANSIENT_ERRNOS = [constants.errno.EIO, constants.errno.ENOMEM, constants.errno.EACCES];

/** Self-contained formats. Playlists and scripts are excluded, because they refer to other files. */
export const ALLOWED_FFMPEG_FORMATS =
  'matroska,mov,avi,asf,flv,rm,mpeg,mpegvideo,mpegts,mxf,wtv,ogg,flac,mp3,aac,ac3,eac3,dts,wav,aiff,ape,wv,' +
  'mpc,mpc8,tta,tak,amr,dsf,iff';
const SHOW_ENTRIES =
  'format=duration:stream=codec_type,codec_name,width,height,channels,sample_rate' +
  ':stream_disposition=attached_pic:stream_tags=language';

const TEXT_MAGIC =
  /^(?:RIFF|RF64|FORM|FRM8|OggS|fLaC|ID3|FLV|\.RMF|MAC |wvpk|DSD |MPCK|MP\+|TTA1|tBaK|#!AMR)/;
const MP4_BOX_MAGIC = /^.{4}(?:ftyp|moov|mdat|free|wide|skip)/s;
/** Matroska, ASF, MXF, WTV, MPEG, DTS, AC-3, and a frame of MP3 or AAC. */
const BINARY_MAGIC = /^(?:1a45dfa3|3026b275|060e2b34|b7d80020|000001b[3a]|7ffe8001|0b77|ff[ef])/;
/** The sync bytes of two transport stream packets, with or without Blu-ray timestamps. */
const TRANSPORT_STREAM_MAGIC = /^(?:G.{187}G|.{4}G.{191}G)/s;

interface FfprobeStream {
  codec_type?: string;
  codec_name?: string;
  width?: number;
  height?: number;
  channels?: number;
  sample_rate?: string;
  disposition?: { attached_pic?: number };
  tags?: { language?: string; LANGUAGE?: string };
}

interface FfprobeOutput {
  format?: { duration?: string };
  streams?: FfprobeStream[];
  /** `code` is a negated errno, or one of FFmpeg's own codes. */
  error?: { code: number; string: string };
}

/** A precheck that is about 1,000 times cheaper than spawning ffprobe. */
function hasContainerSignature({ reader }: CopyFile): boolean {
  const header = Buffer.alloc(Math.min(HEADER_BYTES, reader.size));
  readFullySync(reader, header, 0);
  const text = header.toString('latin1');
  return (
    [TEXT_MAGIC, MP4_BOX_MAGIC, TRANSPORT_STREAM_MAGIC].some((magic) => magic.test(text)) ||
    BINARY_MAGIC.test(header.toString('hex', 0, 4))
  );
}

function formatLanguages(streams: FfprobeStream[]): string {
  const tags = streams.map(({ tags }) => (tags?.language ?? tags?.LANGUAGE ?? 'und').toLowerCase());
  return [...new Set(tags)]
    .filter((tag) => tag !== 'und' && /^[a-z]{2,3}(?:-[a-z\d]{2,8})*$/.test(tag))
    .join(',');
}

function toProperties({ format, streams = [] }: FfprobeOutput): Record<string, string> {
  const filterStreams = (type: string) =>
    streams.filter((stream) => stream.codec_type === type && !stream.disposition?.attached_pic);
  const [[video], [audio]] = [filterStreams('video'), filterStreams('audio')];
  const properties = {
    duration: Math.round(Number(format?.duration) * 1000) / 1000,
    'video/codec': video?.codec_name,
    'video/width': video?.width,
    'video/height': video?.height,
    'audio/codec': audio?.codec_name,
    'audio/channels': audio?.channels,
    'audio/sample-rate': Number(audio?.sample_rate),
    'audio/languages': formatLanguages(filterStreams('audio')),
    'subtitle/languages': formatLanguages(filterStreams('subtitle')),
  };
  return Object.fromEntries(
    Object.entries(properties).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])),
  );
}

/** Returns no properties if ffprobe cannot parse the file. Throws if another attempt may succeed. */
export function probeMediaFile(file: CopyFile, program: string): Record<string, string> {
  if (!hasContainerSignature(file)) return {};
  const { inputArgs, stdio } = buildFfmpegInput(file);
  const outputArgs = ['-show_entries', SHOW_ENTRIES, '-show_error', '-of', 'json'];
  const args = ['-v', 'quiet', '-format_whitelist', ALLOWED_FFMPEG_FORMATS, ...outputArgs, ...inputArgs];
  const { error, status, signal, stdout } = spawnSync(program, args, {
    stdio,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    timeout: FFPROBE_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  if (getSystemErrorCode(error) === 'ENOBUFS') return {};
  if (error) throw error;
  if (signal || !stdout) throw new Error(`ffprobe exited with ${signal ?? `status ${status}`}`);
  const output: FfprobeOutput = JSON.parse(stdout);
  if (output.error && TRANSIENT_ERRNOS.includes(-output.error.code)) throw new Error(output.error.string);
  return toProperties(output);
}
