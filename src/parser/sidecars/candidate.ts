import type { SidecarRole } from '../../model/sidecar-role.js';
import { getNameKey, getTitleKey, MAX_TEXT_LENGTH } from '../keys.js';
import type { ParseResult } from '../parse-result.js';
import { getDirectoryContext } from '../video/directories.js';
import { parseVideoPath } from '../video/index.js';

/** A possible location of the file that a sidecar belongs to. */
export interface OwnerCandidate {
  /** The number of levels from the sidecar's directory up to the owner's. */
  levelsUp: number;
  /** The owner's stem key. If absent, the owner is the directory's only work (`file` scope: main video). */
  stem?: string;
  /** If set, the owner is the movie, episode or work that this text names, whatever its stem. */
  subject?: string;
  role: SidecarRole;
}

export function createSubjectCandidate(levelsUp: number, subject: string, role: SidecarRole): OwnerCandidate {
  return { levelsUp, stem: getNameKey(subject), subject, role };
}

/** Ignores a directory that also has a title, such as `Title.S01.1080p`: its poster is for the series. */
export function getDirectorySeason(directory: string): number | undefined {
  const { season, titledParents } = getDirectoryContext([directory.slice(0, MAX_TEXT_LENGTH)], undefined);
  return titledParents.length === 0 ? season : undefined;
}

/** Prevents a sidecar that names one movie or episode from attaching to an unrelated video. */
export function canBelongTo(directory: string | undefined, stem: string): boolean {
  const parsed = parseVideoPath(`${stem}.mkv`);
  if (parsed.certainty !== 'confident') return true;
  return buildSubjectKey(parsed) === buildSubjectKey(parseVideoPath(`${directory ?? ''}.mkv`));
}

function buildSubjectKey({ title = '', year, season, episodes, date }: ParseResult): string {
  return JSON.stringify([getTitleKey(title), episodes ? [season, episodes] : (date ?? year)]);
}
