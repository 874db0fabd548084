import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { buildFfmpegInput } from '../../analysis/worker/ffmpeg-input.js';
import { ALLOWED_FFMPEG_FORMATS } from '../../analysis/worker/ffprobe.js';
import type { CopyDescriptors } from '../../storage/copy-file.js';
import { MidfsError } from '../../util/errors.js';

const FFMPEG_TIMEOUT_MS = 20_000;
const IMAGE_FORMATS = 'jpeg_pipe,png_pipe,webp_pipe,bmp_pipe,gif';
/** Allows 8K. Without a limit, a small file could declare dimensions that exhaust memory. */
const MAX_PIXELS = 40_000_000;
const SCALE_FILTER =
  "scale=iw*sar:ih,scale='min(640,iw)':'min(640,ih)':force_original_aspect_ratio=decrease,setsar=1";

/**
 * Returns the video frame at `seconds`, the image, or the embedded cover as a small JPEG, or an empty buffer
 * if ffmpeg cannot decode one. Throws if ffmpeg cannot be started or times out.
 */
export async function extractFrame(file: CopyDescriptors, seconds: number): Promise<Buffer> {
  const { inputArgs, stdio } = buildFfmpegInput(file);
  const argumentGroups = [
    ['-nostdin', '-v', 'quiet', '-threads', '1', '-max_pixels', String(MAX_PIXELS)],
    ['-format_whitelist', `${ALLOWED_FFMPEG_FORMATS},${IMAGE_FORMATS}`],
    // Use the preceding key frame, which avoids decoding up to the exact timestamp.
    seconds > 0 ? ['-noaccurate_seek', '-ss', seconds.toFixed(1)] : [],
    [...inputArgs, '-map', '0:v:0', '-frames:v', '1', '-vsync', 'passthrough'],
    ['-vf', SCALE_FILTER, '-pix_fmt', 'yuvj420p', '-q:v', '4', '-f', 'mjpeg', 'pipe:1'],
  ];
  const child = spawn('ffmpeg', argumentGroups.flat(), {
    stdio,
    env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    // Unlike `timeout`, `signal` rejects even if the process is blocked in uninterruptible disk I/O.
    signal: AbortSignal.timeout(FFMPEG_TIMEOUT_MS),
    killSignal: 'SIGKILL',
  });
  try {
    const [[exitStatus, signal], jpeg] = await Promise.all([
      once(child, 'exit'),
      child.stdout && buffer(child.stdout),
    ]);
    if (signal === 'SIGKILL') throw new Error('ffmpeg was killed');
    return exitStatus === 0 && jpeg ? jpeg : Buffer.alloc(0);
  } catch (error) {
    if (child.pid === undefined) throw error;
    throw new MidfsError('unavailable', `ffmpeg was killed or timed out after ${FFMPEG_TIMEOUT_MS} ms`, {
      headers: { 'retry-after': '60' },
    });
  }
}
