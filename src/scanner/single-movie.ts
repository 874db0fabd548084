import { parseVideoPath } from '../parser/index.js';
import { getTitleKey } from '../parser/keys.js';
import { type BytePath, decodePath, joinPath } from '../util/byte-path.js';

/** Returns true if all `videoNames` are versions, parts, extras or samples of the same movie. */
export function isSingleMovie(directory: BytePath, videoNames: BytePath[]): boolean {
  if (videoNames.length <= 1) return true;
  const titles = new Set<string>();
  const years = new Set<number>();
  for (const name of videoNames) {
    const { kind, title = '', year, extra, sample } = parseVideoPath(decodePath(joinPath(directory, name)));
    if (extra || sample) continue;
    titles.add(kind === 'movie' ? getTitleKey(title) : name);
    if (year !== undefined) years.add(year);
    if (titles.size > 1 || years.size > 1) return false;
  }
  return true;
}
