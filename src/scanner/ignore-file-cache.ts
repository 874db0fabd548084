import { isDeepStrictEqual } from 'node:util';
import { type BytePath, getParentPath, ROOT_PATH } from '../util/byte-path.js';
import type { IgnoreFile } from './worker/ignore-files.js';

/** The ignore files in each directory's latest listing. A full pass fills it before any partial pass. */
export class IgnoreFileCache {
  private readonly filesByDirectory = new Map<BytePath, IgnoreFile[]>();

  /** Returns the files in the ancestors of `directory`, outermost first. */
  listInheritedFiles(directory: BytePath): IgnoreFile[] {
    if (directory === ROOT_PATH || this.filesByDirectory.size === 0) return [];
    const parent = getParentPath(directory);
    return [...this.listInheritedFiles(parent), ...(this.filesByDirectory.get(parent) ?? [])];
  }

  /** Returns true if `files` differ from those in the previous listing. */
  updateFiles(directory: BytePath, files: IgnoreFile[] | undefined): boolean {
    if (isDeepStrictEqual(files, this.filesByDirectory.get(directory))) return false;
    if (files) this.filesByDirectory.set(directory, files);
    else this.filesByDirectory.delete(directory);
    return true;
  }
}
