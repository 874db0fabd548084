import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand } from './processes.ts';

/** Returns the file that ffmpeg encodes from a lavfi `filterGraph`. `extension` selects the container. */
export async function generateMediaFile(extension: string, filterGraph: string, ...ffmpegArgs: string[]) {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'midfs-media-'));
  const outputPath = join(directory.path, `output.${extension}`);
  await runCommand(['ffmpeg', '-v', 'error', '-f', 'lavfi', '-i', filterGraph, ...ffmpegArgs, outputPath]);
  return await readFile(outputPath);
}

/** Returns a short audio file with `tags`. */
export function generateTaggedAudio(extension: string, tags: Record<string, string | number>) {
  const metadataArgs = Object.entries(tags).flatMap(([key, value]) => ['-metadata', `${key}=${value}`]);
  return generateMediaFile(extension, 'sine=duration=0.2', ...metadataArgs);
}
