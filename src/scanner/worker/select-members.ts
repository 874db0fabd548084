import type { FileType } from '../../contracts/properties.js';
import type { SkippedName } from '../../model/archive.js';
import { type RarMember, replaceControlCharacters, toSafeMemberPath } from '../../parser/rar/members.js';
import { type MemberObstacle, RarError } from '../../parser/rar/volume.js';
import { type BytePath, decodePath, joinPath, splitBytePath } from '../../util/byte-path.js';
import { compileIgnoreFiles, type IgnoreFile } from './ignore-files.js';
import { compileIgnorePatterns } from './ignore-patterns.js';
import { classifyDirectoryEntry } from './list-directory.js';

export interface MemberFilter {
  /** The directory of the volumes. */
  path: BytePath;
  archiveName: BytePath;
  ignorePatterns: string[];
  /** The ignore files in `path` and its ancestors, outermost first. */
  ignoreFiles: IgnoreFile[];
}

interface SelectedMember<Volume> {
  member: RarMember<Volume>;
  /** The name of its copy. */
  name: BytePath;
  type: FileType;
}

const OBSTACLE_EXPLANATIONS: Record<MemberObstacle, string> = {
  compressed: 'is compressed; unpack it',
  encrypted: 'is encrypted; unpack it',
  link: 'is a link',
  'unknown-size': 'has no stated size; unpack it',
};

/** Returns a function that applies the rules for directories and files to the path of a member, as if unpacked. */
async function createMemberClassifier({ path, ignorePatterns, ignoreFiles }: MemberFilter) {
  const isIgnored = await compileIgnorePatterns(ignorePatterns);
  const findIgnoreFile = await compileIgnoreFiles(ignoreFiles);
  return (memberPath: BytePath): FileType | Omit<SkippedName, 'name'> => {
    const names = splitBytePath(memberPath);
    let parent = path;
    for (const [index, name] of names.entries()) {
      const isFile = index === names.length - 1;
      const ignoreFile = findIgnoreFile(joinPath(parent, name), !isFile);
      if (ignoreFile) return { reason: 'ignored', explanation: `is excluded by ${decodePath(ignoreFile)}` };
      const kind = { isFile: () => isFile, isDirectory: () => !isFile, isSymbolicLink: () => false };
      const type = classifyDirectoryEntry(parent, name, kind, isIgnored);
      if (type === 'volume')
        return { reason: 'archive', explanation: 'is an archive inside an archive; unpack the outer one' };
      if (type !== 'directory') return type;
      parent = joinPath(parent, name);
    }
    return { reason: 'other' };
  };
}

/** Returns the members that can become copies, and why the others cannot. Throws a `RarError` if none can. */
export async function selectMembers<Volume>(filter: MemberFilter, members: RarMember<Volume>[]) {
  const classifyMemberPath = await createMemberClassifier(filter);
  const selected: SelectedMember<Volume>[] = [];
  const skipped: SkippedName[] = [];
  const membersByPath = new Map<BytePath, RarMember<Volume>>();
  for (const member of members) {
    const memberPath = toSafeMemberPath(member.name);
    // As when unpacking, a later member replaces an earlier one with the same path.
    if (memberPath) membersByPath.set(memberPath, member);
    else {
      const escapedName = replaceControlCharacters(member.name.slice(-255).replaceAll('/', '_') as BytePath);
      const explanation = 'has a path that is too long, or that leads out of the archive';
      skipped.push({ name: joinPath(filter.archiveName, escapedName), reason: 'archive', explanation });
    }
  }
  for (const [memberPath, member] of membersByPath) {
    const name = joinPath(filter.archiveName, memberPath);
    const type = classifyMemberPath(memberPath);
    if (typeof type === 'object') skipped.push({ name, ...type });
    else if (member.obstacle)
      skipped.push({ name, reason: 'archive', explanation: OBSTACLE_EXPLANATIONS[member.obstacle] });
    else if (member.size === 0) skipped.push({ name, reason: 'empty' });
    else selected.push({ member, name, type });
  }
  const [first, ...others] = selected;
  if (first) return { selected: [first, ...others] as const, skipped };
  const { obstacle } = members.find((member) => member.obstacle && member.obstacle !== 'link') ?? {};
  throw new RarError(obstacle ? OBSTACLE_EXPLANATIONS[obstacle] : 'contains no media that can be listed');
}
