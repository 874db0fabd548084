import { readFileSync, statSync } from 'node:fs';
import {
  type BytePath,
  decodePath,
  getBaseName,
  getParentPath,
  getRelativePath,
  joinPath,
} from '../../util/byte-path.js';
import { UserError } from '../../util/errors.js';
import { getErrorReason, isMissingFileError, serializeError } from '../../util/serialized-error.js';
import { isIgnoreFileName } from '../name-filters.js';
import { toNodePath } from './stat-file.js';

/** A `.ignore`, `.nomedia` or `.plexignore` file. */
export interface IgnoreFile {
  /** Relative to the source root. */
  path: BytePath;
  /** In gitignore syntax, relative to the file's directory. Null excludes the whole directory. */
  patterns: string[] | null;
}

/** Returns the path of the ignore file that excludes `path`. Both are relative to the source root. */
export type ExclusionFinder = (path: BytePath, isDirectory: boolean) => BytePath | undefined;

const MAX_IGNORE_FILE_BYTES = 1024 * 1024;

/** Reads the ignore files among `names`. Throws if one is unreadable, since what it excludes is then unknown. */
export async function readIgnoreFiles(root: BytePath, directory: BytePath, names: BytePath[]) {
  const files: IgnoreFile[] = [];
  for (const name of names.filter(isIgnoreFileName).sort()) {
    const path = joinPath(directory, name);
    try {
      const patterns = await readPatterns(joinPath(root, path));
      if (patterns?.length !== 0) files.push({ path, patterns });
    } catch (cause) {
      const error = serializeError(cause);
      if (!isMissingFileError(error))
        throw new UserError(`cannot read ${decodePath(name)}: ${getErrorReason(error)}`, { cause });
    }
  }
  return files;
}

async function readPatterns(absolutePath: BytePath): Promise<IgnoreFile['patterns']> {
  const name = getBaseName(absolutePath).toLowerCase();
  if (name === '.nomedia') return null;
  const stats = statSync(toNodePath(absolutePath));
  if (!stats.isFile()) return [];
  if (stats.size > MAX_IGNORE_FILE_BYTES)
    throw new UserError(`it exceeds ${MAX_IGNORE_FILE_BYTES} bytes; replace some lines with wildcards`);
  const { decodeText } = await import('../../util/decode-text.js');
  const text = decodeText(readFileSync(toNodePath(absolutePath))).normalize('NFC');
  const lines = text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  if (name === '.ignore' && lines.length === 0) return null;
  // Plex has no escape character, and runs on Windows.
  return (name === '.ignore' ? lines : lines.map((line) => line.replaceAll('\\', '/'))).flatMap(
    addLiteralForm,
  );
}

/** A pasted name such as `[Group] Title.mkv` must match itself, although it contains a character class. */
function addLiteralForm(pattern: string): string[] {
  return pattern.includes('[') ? [pattern, pattern.replace(/(?<!\\)[[\]]/g, '\\$&')] : [pattern];
}

/** `files` is ordered outermost first. As in Git, the innermost file with a matching pattern decides. */
export async function compileIgnoreFiles(files: IgnoreFile[]): Promise<ExclusionFinder> {
  const marker = files.find(({ patterns }) => patterns === null);
  if (marker || files.length === 0) return () => marker?.path;
  const { default: createMatcher } = await import('ignore');
  const rules = files.toReversed().map(({ path, patterns }) => ({
    filePath: path,
    matcher: createMatcher({ allowRelativePaths: true }).add(patterns ?? []),
  }));
  return (path, isDirectory) => {
    for (const { filePath, matcher } of rules) {
      const relativePath = decodePath(getRelativePath(getParentPath(filePath), path) ?? path).normalize(
        'NFC',
      );
      const { ignored, unignored } = matcher.test(isDirectory ? `${relativePath}/` : relativePath);
      if (ignored || unignored) return ignored ? filePath : undefined;
    }
    return undefined;
  };
}
