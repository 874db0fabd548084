import type { SidecarRole } from '../model/sidecar-role.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { CHAPTERS_SUFFIX, getExtension, getFileType, getStem, getStemKey, isPlainText } from './file-type.js';
import { getNameKey, MAX_TEXT_LENGTH } from './keys.js';
import { listArtworkOwners } from './sidecars/artwork.js';
import {
  canBelongTo,
  createSubjectCandidate,
  getDirectorySeason,
  type OwnerCandidate,
} from './sidecars/candidate.js';
import { listAudioOwners, listVideoOwners } from './sidecars/companion-media.js';
import { listStreamOwners } from './sidecars/streams.js';
import { getDirectoryCategory } from './video/directories.js';

export type { OwnerCandidate };

const WORK_NFO_STEMS = new Set(['movie', 'tvshow', 'album']);
const FONT_EXTENSIONS = new Set(['otf', 'ttc', 'ttf']);
const FONT_DIRECTORY = /\b(?:fonts?|attachments|subs?|subtitles)\b|шрифты|субтитры|字体|字體|フォント/i;

/**
 * Yields the possible owners of a sidecar, best first; none for other files. Pure, and never throws.
 * It is lazy, because the first candidates usually match, and the later ones parse names.
 */
export function* listOwnerCandidates(path: string): Generator<OwnerCandidate> {
  const [name = '', ...directories] = path.split('/').slice(-5).reverse();
  if (name.length > MAX_TEXT_LENGTH) return;
  const stem = getStem(name);
  switch (getFileType(path) ?? (isPlainText(path) && 'companion')) {
    case 'subtitle':
      return yield* listStreamOwners({ type: 'subtitle', name: stem, directories });
    case 'artwork':
      return yield* listArtworkOwners(stem, directories);
    case 'nfo':
      if (getExtension(name) === 'nfo') yield* listNfoOwners(stem, directories);
      return;
    case 'audio':
      return yield* listAudioOwners(name, directories);
    case 'video':
      return yield* listVideoOwners(name, directories);
    case 'companion':
      return yield* FONT_EXTENSIONS.has(getExtension(name))
        ? listFontOwners(stem, directories)
        : listTextOwners(name, directories);
  }
}

/** In this function and those below, `directories` is ordered innermost first. */
function* listNfoOwners(stem: string, [directory = '']: string[]): Generator<OwnerCandidate> {
  const name = getNameKey(stem);
  const role: SidecarRole = { type: 'nfo', scope: 'file' };
  yield { levelsUp: 0, stem: name, role };
  if (WORK_NFO_STEMS.has(name)) yield { levelsUp: 0, role: { type: 'nfo', scope: 'work' } };
  else if (name === 'season') {
    const season = getDirectorySeason(directory);
    yield { levelsUp: 0, role: omitUndefined({ type: 'nfo', scope: 'season', season }) };
  } else if (name !== 'artist' && canBelongTo(directory, name)) {
    yield { levelsUp: 0, role };
    yield createSubjectCandidate(0, stem, role);
  }
}

function* listFontOwners(name: string, directories: string[]): Generator<OwnerCandidate> {
  const levelsUp = directories.slice(0, 3).findLastIndex((directory) => FONT_DIRECTORY.test(directory)) + 1;
  const directory = directories[levelsUp];
  if (directory !== undefined && !getDirectoryCategory(directory))
    yield { levelsUp, role: { type: 'font', scope: 'work', name } };
}

/** Edit lists, chapter files and plain text. */
function* listTextOwners(fileName: string, [directory = '']: string[]): Generator<OwnerCandidate> {
  const isChapters = CHAPTERS_SUFFIX.test(fileName);
  const role: SidecarRole = { type: isChapters ? 'chapters' : 'text', scope: 'file' };
  const stem = isChapters ? fileName.replace(CHAPTERS_SUFFIX, '') : getStem(fileName);
  if (!stem) return yield { levelsUp: 0, role };
  const levelsUp = /^(?:chapters?|edls?)$/i.test(directory) ? 1 : 0;
  yield { levelsUp, stem: getNameKey(stem), role };
  if (getFileType(stem)) yield { levelsUp, stem: getStemKey(stem), role };
}
