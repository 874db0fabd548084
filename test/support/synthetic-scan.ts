// Sends the events of a scan straight to a library, in any order and with no files on disk.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { getFileType } from '../../dist/parser/file-type.js';
import { toBytePath } from '../../dist/util/byte-path.js';
import type { TestEnvironment } from './index.ts';
import type { TestIndexer } from './indexer.ts';

export interface SyntheticFile {
  /** Its first component is the name of the source. */
  path: string;
  /** Files with equal values have equal bytes. Default: the path. */
  content?: string;
  /** Files with equal values are hard links. Default: the path. */
  fileId?: string;
  size?: number;
  /** In milliseconds. */
  mtime?: number;
  ctime?: number;
  /** The parsed properties of an NFO file. */
  nfo?: object;
}

type Shuffle = <Value>(values: Value[]) => Value[];

/** Opens an indexer whose sources are `sourceNames`, with ids in that order. */
export async function openSyntheticIndexer(
  env: TestEnvironment,
  sourceNames: string[],
  stateName = env.stateDirectory,
) {
  const [first, ...others] = sourceNames.map((name) => `/synthetic/${name}`);
  const indexer = await env.openIndexer({
    root: first,
    stateDirectory: posix.resolve(env.resolvePath('.'), stateName),
  });
  for (const root of others) indexer.addSource(root);
  return indexer;
}

export const getSourceId = (indexer: TestIndexer, sourceName: string) =>
  indexer.catalog.sources.listActive().find(({ name }) => name === sourceName).id;

/** Sends one event for each step, and ends the scan. The caller begins it. */
export function* generateScanEvents(
  indexer: TestIndexer,
  sourceName: string,
  files: SyntheticFile[],
  shuffle: Shuffle = (values) => values,
) {
  const { library } = indexer;
  const sourceId = getSourceId(indexer, sourceName);
  const filesByDirectory = Map.groupBy(files, ({ path }) => posix.dirname(path));
  const directories = new Set(filesByDirectory.keys());
  for (const directory of directories) directories.add(posix.dirname(directory));

  function* visitDirectory(path: string, parentId: number | null) {
    const directoryId = library.enterDirectory({
      sourceId,
      parentId,
      path: toBytePath(path.slice(sourceName.length + 1)),
      mountPoint: toBytePath('/'),
      device: 1,
      traversePermission: null,
      hasSingleMovie: 0,
      isPrivate: 0,
    });
    for (const file of shuffle(filesByDirectory.get(path) ?? []))
      yield library.recordFile(directoryId, toFoundFile(file));
    for (const child of shuffle([...directories].filter((other) => posix.dirname(other) === path)))
      yield* visitDirectory(child, directoryId);
    yield library.leaveDirectory(directoryId);
  }
  yield* visitDirectory(sourceName, null);
  library.endScan(sourceId, true);
}

/** Runs a whole scan of one source that finds `files`, and commits it. */
export function runSyntheticScan(indexer: TestIndexer, sourceName: string, files: SyntheticFile[]): void {
  indexer.library.beginScan(getSourceId(indexer, sourceName));
  Array.from(generateScanEvents(indexer, sourceName, files));
  indexer.library.commitEvents();
}

/** Returns the source path of the first copy, in path order, of each listed file, by its virtual path. */
export function listTree(indexer: TestIndexer): Record<string, string> {
  const { catalog } = indexer;
  const getFirstCopy = (inode: number) =>
    catalog.copies
      .listByContent(catalog.entries.findByInode(inode).contentId)
      .map(({ root, path }) => `${posix.basename(root)}/${Buffer.from(path, 'latin1')}`)
      .sort()[0];
  return Object.fromEntries(
    Object.entries(indexer.getInodesByPath()).map(([path, inode]) => [path, getFirstCopy(inode)]),
  );
}

function toFoundFile({
  path,
  content = path,
  fileId = path,
  size = 4096,
  mtime = 0,
  ctime = 1,
  nfo,
}: SyntheticFile) {
  const digest = hash('sha256', content);
  return {
    name: toBytePath(posix.basename(path)),
    type: getFileType(path),
    stat: {
      size,
      mtime: mtime * 1000,
      ctime: ctime * 1000,
      device: 1,
      fileId,
      links: fileId === path ? 1 : 2,
    },
    access: { mode: 0o444, uid: 0, gid: 0 },
    midhash: digest,
    fingerprint: digest,
    incomplete: null,
    embeddedMetadata: nfo ?? null,
  };
}
