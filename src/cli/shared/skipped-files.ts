// Finds the files that scans skip. The catalog does not record them, so this reads the source's directories.
import { accessSync, constants, lstatSync } from 'node:fs';
import type { Catalog } from '../../catalog/catalog.js';
import type { SkippedFile } from '../../contracts/file-info.js';
import type { SkipReason } from '../../contracts/scan-output.js';
import { isResolvedLink } from '../../library/links/resolution.js';
import type { Source } from '../../model/source.js';
import { groupVolumeNames } from '../../parser/rar/volume-names.js';
import { listExcludedPaths, resolveStateDirectory, SourceMounts } from '../../scanner/source-mounts.js';
import type { IgnoreFile } from '../../scanner/worker/ignore-files.js';
import { createEntryClassifier, readEntries } from '../../scanner/worker/list-directory.js';
import { toNodePath } from '../../scanner/worker/stat-file.js';
import {
  type BytePath,
  decodePath,
  getBaseName,
  getRelativePath,
  joinPath,
  ROOT_PATH,
} from '../../util/byte-path.js';
import { getErrorReason, isMissingFileError, serializeError } from '../../util/serialized-error.js';

/** Each completes a sentence that starts with the file's name. */
const EXPLANATIONS: Record<SkipReason | 'waiting', string> = {
  temporary: 'has the name of an unfinished download',
  link: 'is a symbolic link to no media in any source',
  special: 'is not a regular file',
  ignored: 'is hidden, is a system file, or matches an "ignore" pattern',
  other: 'is not a video, a track, a subtitle, an image or another file that belongs to one',
  empty: 'is empty',
  archive: 'is in a RAR set that cannot be read',
  unreadable: 'cannot be read',
  vanished: 'has just disappeared',
  waiting: 'is new or still being written; "midfs scan" adds it or reports the reason',
};

interface Finding {
  reason: keyof typeof EXPLANATIONS;
  explanation?: string;
}

function describeError(cause: unknown): Finding {
  const error = serializeError(cause);
  if (isMissingFileError(error)) return { reason: 'vanished' };
  return { reason: 'unreadable', explanation: `cannot be read: ${getErrorReason(error)}` };
}

/** Walks the part of a source that is at or below `scope`, with the scanner's rules. */
export class SkippedFileFinder {
  private readonly root: BytePath;
  private readonly mounts: SourceMounts;

  constructor(
    private readonly catalog: Catalog,
    private readonly source: Source,
    private readonly scope: BytePath,
    stateDirectory: string,
  ) {
    this.root = source.realRoot ?? source.root;
    this.mounts = new SourceMounts(
      this.root,
      listExcludedPaths(catalog.sources.listActive(), resolveStateDirectory(stateDirectory), this.root),
    );
  }

  /** Yields in name order. A skipped directory is one result, and is not entered. */
  async *iterateFiles(
    path = ROOT_PATH,
    inheritedIgnoreFiles: IgnoreFile[] = [],
  ): AsyncGenerator<SkippedFile> {
    let listing: Awaited<ReturnType<typeof this.inspectDirectory>>;
    try {
      listing = await this.inspectDirectory(path, inheritedIgnoreFiles);
    } catch (error) {
      yield this.toSkippedFile(path, describeError(error));
      return;
    }
    for (const [name, finding] of [...listing.findings].sort(([left], [right]) => (left < right ? -1 : 1))) {
      const childPath = joinPath(path, name);
      if (!this.isInScope(childPath)) continue;
      if (finding !== 'directory') yield this.toSkippedFile(childPath, finding);
      else yield* this.iterateFiles(childPath, [...inheritedIgnoreFiles, ...listing.ignoreFiles]);
    }
  }

  private async inspectDirectory(path: BytePath, inheritedIgnoreFiles: IgnoreFile[]) {
    const { catalog, source, root } = this;
    const entries = readEntries(joinPath(root, path));
    const request = { root, path, ignorePatterns: source.options.ignore ?? [], inheritedIgnoreFiles };
    const { classifyEntry, ignoreFiles } = await createEntryClassifier(request, entries);
    const directoryId = catalog.directories.findByPath(source.id, path)?.id ?? 0;
    const knownFiles = catalog.copies.getStatsByName(directoryId);
    const findings = new Map<BytePath, Finding | 'directory'>();
    const volumeNames: BytePath[] = [];
    for (const [name, kind] of entries) {
      const childPath = joinPath(path, name);
      const type = classifyEntry(name, kind);
      if (type === 'volume') volumeNames.push(name);
      else if (!this.isInScope(childPath)) continue;
      else if (kind.isSymbolicLink() && isResolvedLink(catalog, joinPath(root, childPath))) continue;
      else if (typeof type === 'object') {
        const explanation = type.ignoreFile && `is excluded by ${decodePath(type.ignoreFile)}`;
        findings.set(name, { reason: type.reason, explanation });
      } else if (type === 'directory') {
        const explanation = 'is another source, a midfs mount or the state directory';
        findings.set(name, this.mounts.isExcluded(childPath) ? { reason: 'ignored', explanation } : type);
      } else if (knownFiles.get(name)?.missing !== 0) findings.set(name, this.inspectUnknownFile(childPath));
    }

    const archives = new Map(
      catalog.archives.listInDirectory(directoryId).map((archive) => [archive.name, archive]),
    );
    const sets = groupVolumeNames(volumeNames);
    for (const name of new Set(volumeNames).difference(new Set(sets.flat())))
      findings.set(name, { reason: 'other' });
    for (const names of sets) {
      const archive = archives.get(names[0] as BytePath);
      for (const skipped of archive?.skipped ?? []) findings.set(skipped.name, skipped);
      if (archive) continue;
      const unreadableName = names.find(
        (name) => this.inspectUnknownFile(joinPath(path, name)).reason === 'unreadable',
      );
      const finding: Finding = unreadableName
        ? {
            reason: 'unreadable',
            explanation: `is in a RAR set whose volume ${decodePath(unreadableName)} cannot be read`,
          }
        : { reason: 'waiting' };
      for (const name of names) findings.set(name, finding);
    }
    return { findings, ignoreFiles };
  }

  /** Explains why a file that a scan would read is not in the catalog. */
  private inspectUnknownFile(path: BytePath): Finding {
    const nodePath = toNodePath(joinPath(this.root, path));
    try {
      if (lstatSync(nodePath).size === 0) return { reason: 'empty' };
      accessSync(nodePath, constants.R_OK);
      return { reason: 'waiting' };
    } catch (error) {
      return describeError(error);
    }
  }

  private isInScope(path: BytePath): boolean {
    return (getRelativePath(this.scope, path) ?? getRelativePath(path, this.scope)) !== undefined;
  }

  private toSkippedFile(path: BytePath, { reason, explanation }: Finding): SkippedFile {
    const absolutePath = joinPath(this.source.root, path);
    const why = `${decodePath(getBaseName(absolutePath))} ${explanation ?? EXPLANATIONS[reason]}`;
    return { path: decodePath(absolutePath), source: this.source.name, reason, why };
  }
}
