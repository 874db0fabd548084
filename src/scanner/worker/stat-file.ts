import { lstatSync } from 'node:fs';
import { type FileStat, toFileStat } from '../../model/file-stat.js';
import type { SourcePath } from '../../storage/source-file.js';
import { type BytePath, joinPath, toPathBuffer } from '../../util/byte-path.js';
import { type SerializedError, serializeError } from '../../util/serialized-error.js';
import { hasStableInodes } from '../file-system-types.js';
import { isSparseByBlockCount } from './sparse-files.js';

export interface StatRequest extends SourcePath {
  fileSystemType: string;
}

/** The metadata that is available without opening the file. */
export interface StatResult extends FileStat {
  isSparse?: true;
}

/** Converts a path for `node:fs`. A string is faster than a buffer, and equivalent if it is ASCII. */
export const toNodePath = (path: BytePath) => (/[\x80-\xff]/.test(path) ? toPathBuffer(path) : path);

export function statFile({ root, path, fileSystemType }: StatRequest): StatResult | SerializedError {
  try {
    const stats = lstatSync(toNodePath(joinPath(root, path)), { bigint: true });
    if (!stats.isFile())
      return { errorCode: 'internal', systemCode: 'ENOENT', summary: 'no longer a regular file' };
    const stat = toFileStat(stats, hasStableInodes(fileSystemType));
    return isSparseByBlockCount(stats, path, fileSystemType) ? { ...stat, isSparse: true } : stat;
  } catch (error) {
    return serializeError(error);
  }
}
