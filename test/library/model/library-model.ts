// Imports the compiled modules, because the worker threads that they start cannot load src/.
import { hash } from 'node:crypto';
import { linkSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { loadSettings } from '../../../dist/config/load-settings.js';
import { scanSources } from '../../../dist/indexer/commands/scan.js';
import { Indexer } from '../../../dist/indexer/indexer.js';
import { iterateListedFiles } from '../../../dist/reports/file-listing.js';
import { FileOpener } from '../../../dist/vfs/file-opener.js';
import { Vfs } from '../../../dist/vfs/vfs.js';
import { mountTmpfs } from '../../support/disks.ts';
import { TestEnvironment } from '../../support/environment.ts';
import { flipByte, generateBytes, MIB } from '../../support/files.ts';

/** The directory that each name classifies to. Names and contents are few, so that they collide often. */
export const DIRECTORY_BY_NAME: Record<string, string | undefined> = {
  'Heat.1995.mkv': 'Movies/Heat (1995)',
  'x/heat.1995.2160p.mkv': 'Movies/Heat (1995)',
  'x/Ran.1985.mkv': 'Movies/Ran (1985)',
  'y/Show.S01E01.mkv': 'Shows/Show/Season 01',
  'abc.mkv': undefined,
  'y/ABC.mkv': undefined,
};

export interface ModelContent {
  bytes: Buffer;
  sha: string;
  /** Equal for contents that share data, and so may be edits of each other. */
  family: number;
}

export const createContent = (bytes: Buffer, family: number): ModelContent => ({
  bytes,
  sha: hash('sha256', bytes),
  family,
});

const LARGE_BYTES = generateBytes('large', MIB + 400_000);
/** The members of this family share a midhash, and two of them a fingerprint too. */
export const COLLIDING_FAMILY = 2;
export const CONTENTS = [
  createContent(generateBytes('a', 2000), 0),
  createContent(generateBytes('b', 200_000), 1),
  ...[LARGE_BYTES, flipByte(LARGE_BYTES, 5), flipByte(LARGE_BYTES, 100_000)].map((bytes) =>
    createContent(bytes, COLLIDING_FAMILY),
  ),
];

/** Hard links share one object. */
export interface ModelFile {
  content: ModelContent;
  mtime: Date;
}

export const getCorrectedDirectory = (family: number) => `Movies/Corrected ${'ABC'[family]} (2001)`;

/** Two sources, `one` and `two`, with what they should contain, and the indexer that scans them. */
export class LibraryModel implements AsyncDisposable {
  readonly env = new TestEnvironment();
  /** By path, the files of the sources. */
  readonly files = new Map<string, ModelFile>();
  /** The files of the disk that can be swapped with the one at `two`. */
  spareFiles = new Map<string, ModelFile>();
  readonly contentsBySha = new Map(CONTENTS.map((content) => [content.sha, content]));
  readonly correctedShas = new Set<string>();
  /** The SHA-256 that each inode had when it was first listed, and every path that it has had. */
  readonly historyByInode = new Map<number, { sha: string; paths: Set<string> }>();
  secondSourceState: 'online' | 'offline' | 'hidden' = 'online';
  indexer!: Indexer;
  opener!: FileOpener;
  vfs!: Vfs;
  #lastMtimeMs = 1_600_000_000_000;

  static async create(): Promise<LibraryModel> {
    await using cleanup = new AsyncDisposableStack();
    const model = cleanup.use(new LibraryModel());
    for (const name of ['one', 'two', 'spare']) model.env.writeFile(`${name}/keep.txt`);
    mountTmpfs(model.env.stateDirectory, '-o', 'size=24m,mode=700');
    await model.openIndexer();
    await model.scanSources();
    cleanup.move();
    return model;
  }

  async openIndexer() {
    const settings = await loadSettings(
      { state: this.env.stateDirectory, config: '/dev/null' },
      { sources: ['one', 'two'].map((name) => this.env.resolvePath(name)) },
    );
    settings.analysis.probe = false;
    settings.scan.settleSeconds = 0.01;
    this.indexer = await Indexer.open(settings, {
      onFatalError(error): never {
        throw error;
      },
    });
    this.vfs = new Vfs(this.indexer.catalog);
    this.opener = new FileOpener(this.indexer.catalog, () => {});
  }

  async scanSources() {
    const sources = this.indexer.settings.sources.slice(0, this.secondSourceState === 'hidden' ? 1 : 2);
    await this.indexer.registerSources(sources, { exclusive: true });
    const context = { report() {}, signal: new AbortController().signal };
    await scanSources(this.indexer, { sources, overrides: {}, fullHash: 'auto' }, context);
  }

  isOnline(path: string | undefined): path is string {
    return path !== undefined && (this.secondSourceState === 'online' || !path.startsWith('two'));
  }

  /** Each write gets a new mtime, because different bytes with the same size and mtime count as corruption. */
  createMtime(): Date {
    this.#lastMtimeMs += 1000;
    return new Date(this.#lastMtimeMs);
  }

  /** Overwrites an existing file in place. */
  writeFile(path: string, content: ModelContent, mtime = this.createMtime()) {
    this.contentsBySha.set(content.sha, content);
    this.env.writeFile(path, content.bytes, mtime);
    this.files.set(path, Object.assign(this.files.get(path) ?? {}, { content, mtime }));
  }

  /** Writes a temporary file, and renames it to `path`. */
  replaceFile(path: string, content: ModelContent, mtime?: Date) {
    const temporaryPath = `${dirname(path)}/.temporary`;
    this.writeFile(temporaryPath, content, mtime);
    this.renameFile(temporaryPath, path);
  }

  renameFile(from: string, to: string) {
    mkdirSync(dirname(this.env.resolvePath(to)), { recursive: true });
    renameSync(this.env.resolvePath(from), this.env.resolvePath(to));
    this.files.set(to, this.files.get(from) as ModelFile);
    this.files.delete(from);
  }

  /** The sources simulate two disks, so a file is copied between them and never linked. */
  linkOrCopyFile(from: string, to: string) {
    const file = this.files.get(from) as ModelFile;
    this.deleteFile(to);
    if (from.slice(0, 3) !== to.slice(0, 3)) return this.writeFile(to, file.content);
    mkdirSync(dirname(this.env.resolvePath(to)), { recursive: true });
    linkSync(this.env.resolvePath(from), this.env.resolvePath(to));
    this.files.set(to, file);
  }

  deleteFile(path: string) {
    rmSync(this.env.resolvePath(path), { force: true });
    this.files.delete(path);
  }

  swapDisks() {
    const [two, spare, temporary] = ['two', 'spare', 'detached'].map((name) => this.env.resolvePath(name));
    renameSync(two, temporary);
    renameSync(spare, two);
    renameSync(temporary, spare);
    const detachedFiles = new Map([...this.files].filter(([path]) => path.startsWith('two')));
    for (const path of detachedFiles.keys()) this.files.delete(path);
    for (const [path, file] of this.spareFiles) this.files.set(path, file);
    this.spareFiles = detachedFiles;
  }

  /** Returns the paths of the files that should be listed and have the content `sha`. */
  listCopyPaths(sha?: string): string[] {
    return [...this.files]
      .filter(([, { content }]) => sha === undefined || content.sha === sha)
      .map(([path]) => path)
      .filter((path) => this.secondSourceState !== 'hidden' || !path.startsWith('two'));
  }

  /** Returns the directories that the correction of a content, or else its confident names, classify it to. */
  listExpectedDirectories(sha: string): string[] {
    const paths = this.listCopyPaths(sha);
    const { family } = this.contentsBySha.get(sha) as ModelContent;
    if (paths.length > 0 && this.correctedShas.has(sha)) return [getCorrectedDirectory(family)];
    return [...new Set(paths.flatMap((path) => DIRECTORY_BY_NAME[path.slice(4)] ?? []))];
  }

  /** Omits the entries in `Incomplete/`. */
  listEntries() {
    return [...iterateListedFiles(this.indexer.catalog)]
      .filter(({ path }) => !path.startsWith('Incomplete/'))
      .map(({ path, id, copies, hashes }) => {
        const { inode, size, mtime } = this.vfs.resolvePath(path) ?? { inode: 0 };
        return { path, id, copies, inode, size, mtime, sha: hashes.sha256 as string };
      });
  }

  async [Symbol.asyncDispose]() {
    await using _env = this.env;
    // `indexer` is undefined if `create` failed before it was opened.
    this.indexer?.close();
  }
}

export type ModelEntry = ReturnType<LibraryModel['listEntries']>[number];
