import { type CopyDescriptors, listDescriptors } from '../../storage/copy-file.js';

const FIRST_INHERITED_FD = 3;

/**
 * Returns the input arguments and the `stdio` with which ffmpeg or ffprobe reads `file`. The descriptors
 * guarantee the files that were checked, and their /proc paths, unlike a pipe, allow seeking.
 */
export function buildFfmpegInput(file: CopyDescriptors) {
  const getPath = (index: number) => `/proc/self/fd/${FIRST_INHERITED_FD + index}`;
  const subfiles = file.extents?.map(
    ({ offset, length }, index) => `subfile,,start,${offset},end,${offset + length},,:${getPath(index)}`,
  );
  const [protocols, url] = subfiles
    ? ['concat,subfile,file', `concat:${subfiles.join('|')}`]
    : ['file', `file:${getPath(0)}`];
  return {
    inputArgs: ['-protocol_whitelist', protocols, '-i', url],
    stdio: ['ignore' as const, 'pipe' as const, 'ignore' as const, ...listDescriptors(file)],
  };
}
