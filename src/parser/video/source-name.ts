import type { SourceHint } from '../../contracts/config-choices.js';
import { getDirectoryCategory, getDirectoryContext } from './directories.js';
import { STORAGE_WORDS } from './keywords/directories.js';
import { tokenize } from './tokens.js';

/** Saves parsing the directories that cannot be a season. */
const SEASON_NAME = /^\p{L}* ?\d{1,2}\b|^specials$/iu;

const rootKinds = new Map<string, ReturnType<typeof getRootKind>>();

/** Returns `directoryNames`, which start with a source's root, without that root unless it is evidence. */
export function selectDirectories(directoryNames: string[], hint?: SourceHint): string[] {
  const [rootName = '', childName] = directoryNames;
  return isRootEvidence(rootName, childName, hint) ? directoryNames : directoryNames.slice(1);
}

/** Most roots are named after a disk or a share, so a plain title counts only above a season directory. */
function isRootEvidence(rootName: string, childName: string | undefined, hint?: SourceHint): boolean {
  const kind = rootKinds.getOrInsertComputed(rootName, getRootKind);
  if (kind === 'category') return hint === undefined;
  if (kind !== 'title' || childName === undefined) return kind === 'work';
  if (!SEASON_NAME.test(childName)) return false;
  const { season, titledParents } = getDirectoryContext([childName], undefined);
  return season !== undefined && titledParents.length === 0;
}

/** Returns true if the name of a source's root can be the title of the series that it contains. */
export const isRootTitle = (rootName: string): boolean =>
  rootKinds.getOrInsertComputed(rootName, getRootKind) === 'title';

function getRootKind(rootName: string): 'category' | 'work' | 'title' | 'storage' {
  if (getDirectoryCategory(rootName)) return 'category';
  const [directory] = getDirectoryContext([rootName], undefined).titledParents;
  const isRelease =
    directory?.isRelease && (directory.year ?? directory.season ?? directory.ids) !== undefined;
  if (isRelease || /\S \(\d{4}\)/.test(rootName)) return 'work';
  const isStorage = tokenize(rootName).tokens.some(({ word }) => STORAGE_WORDS.has(word));
  return isStorage || !/^[\p{Lu}\p{Lo}]/u.test(rootName) ? 'storage' : 'title';
}
