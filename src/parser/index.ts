import type { SourceHint } from '../contracts/config-choices.js';
import { getFileType } from './file-type.js';
import { refineKind } from './kinds/index.js';
import { parseAudioPath } from './music.js';
import type { ParseResult } from './parse-result.js';
import { parseVideoPath } from './video/index.js';

export { parseAudioTags } from './audio-tags.js';
// `nfo.ts` is not re-exported, because its dependencies are slow to load.
export { getExtension, getFileType, getStemKey } from './file-type.js';
export type * from './parse-result.js';
export { listOwnerCandidates, type OwnerCandidate } from './sidecar.js';
export { parseAudioPath, parseVideoPath, refineKind };

/** Parses a media file's path. Any file that is not audio is parsed as video. Pure, and never throws. */
export function parsePath(path: string, hint?: SourceHint): ParseResult {
  const parseFallback = getFileType(path) === 'audio' ? parseAudioPath : parseVideoPath;
  return refineKind(parseFallback(path, hint), path, hint);
}
