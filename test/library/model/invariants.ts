import { dirname } from 'node:path';
import { expect } from 'vitest';
import { cidOf } from '../../../dist/hashing/cid.js';
import { getNodeId } from '../../../dist/model/node-id.js';
import { CONTENTS, getCorrectedDirectory, type LibraryModel, type ModelEntry } from './library-model.ts';

export function takeSnapshot(model: LibraryModel) {
  const entries = model.listEntries();
  return {
    entries,
    /** The entries that are where the names or the correction of their content put them. */
    supportedEntries: entries.filter((entry) => isSupported(model, entry)),
    changeNumber: model.indexer.catalog.changes.getLatestNumber(),
  };
}

export type Snapshot = ReturnType<typeof takeSnapshot>;

const isSupported = (model: LibraryModel, { sha, path }: ModelEntry) =>
  model.listExpectedDirectories(sha).includes(dirname(path));

/** Exactly the existing contents are listed, each with its own copies and a unique id. */
function checkListing(model: LibraryModel, entries: ModelEntry[]) {
  const listedShas = new Set(entries.map(({ sha }) => sha));
  expect(listedShas).toEqual(
    new Set(model.listCopyPaths().map((path) => model.files.get(path)?.content.sha)),
  );
  for (const { sha, copies, size } of entries) {
    const expectedCopies = model.listCopyPaths(sha).map((path) => model.env.resolvePath(path));
    expect(copies.toSorted()).toEqual(expectedCopies.sort());
    expect(size).toBe(model.contentsBySha.get(sha)?.bytes.length);
  }
  expect(new Set(entries.map(({ id }) => id)).size).toBe(listedShas.size);
  expect(new Set(entries.map(({ path }) => path.toLowerCase())).size).toBe(entries.length);
  expect(model.indexer.catalog.copies.listCorrupted().map(({ path }) => path)).toEqual([]);
}

/** There is one entry per confident name. A correction follows its content, and reaches no unrelated one. */
function checkClassifications(model: LibraryModel, entries: ModelEntry[]) {
  const getFamily = (sha: string) => model.contentsBySha.get(sha)?.family as number;
  for (const [sha, group] of Map.groupBy(entries, (entry) => entry.sha)) {
    const directories = group.map(({ path }) => dirname(path));
    if (directories.some((directory) => directory.includes('Corrected'))) {
      expect([...model.correctedShas].map(getFamily), `${directories}`).toContain(getFamily(sha));
      expect(directories).toEqual([getCorrectedDirectory(getFamily(sha))]);
      // It has replaced a corrected content that it shares data with.
      model.correctedShas.add(sha);
    }
    const expectedDirectories = model.listExpectedDirectories(sha);
    if (expectedDirectories.length > 0) expect(directories.sort()).toEqual(expectedDirectories.sort());
  }
}

/** An entry keeps its inode, size, mtime and path for as long as a copy classifies to its directory. */
function checkStability(model: LibraryModel, entries: ModelEntry[], before: Snapshot) {
  const removedInodes = model.indexer.catalog.changes
    .listAfter(before.changeNumber, 10_000)
    .flatMap(({ kind, inode }) => (kind === 'removed' ? [inode] : []));
  for (const oldEntry of before.supportedEntries.filter((entry) => isSupported(model, entry))) {
    const { sha, path, inode, mtime, size } = oldEntry;
    const entry = entries.find((candidate) => candidate.inode === inode) as ModelEntry;
    expect(entry, path).toMatchObject({ sha, mtime, size });
    if (entry.path === path) expect(removedInodes, `${path} was absent for a moment`).not.toContain(inode);
    // It may take the path of a version that was removed, and go back to a path that it has had.
    else if (!model.historyByInode.get(inode)?.paths.has(entry.path)) {
      const predecessor = before.entries.find((candidate) => candidate.path === entry.path);
      expect(predecessor?.sha, `${path} -> ${entry.path}`).not.toBeOneOf([undefined, sha]);
      expect(isSupported(model, predecessor as ModelEntry), `${path} -> ${entry.path}`).toBe(false);
    }
  }
  for (const { sha, inode, path } of entries) {
    const history = model.historyByInode.getOrInsert(inode, { sha, paths: new Set() });
    expect(history.sha, `the content of the inode of ${path}`).toBe(sha);
    history.paths.add(path);
  }
}

/** Returns undefined if the node does not exist or cannot be read. */
async function tryReadNode({ vfs, opener }: LibraryModel, path: string) {
  const node = vfs.resolvePath(path);
  const file = node && (await opener.open(getNodeId(node)).catch(() => undefined));
  if (!file) return undefined;
  const bytes = Buffer.alloc(file.size);
  await file.read(bytes, 0).finally(() => file.close());
  return bytes;
}

/** Holds even while the catalog is out of date. */
export async function checkFullHashCids(model: LibraryModel) {
  for (const { sha, bytes } of CONTENTS)
    expect((await tryReadNode(model, `.by-id/${cidOf('sha256', sha)}`))?.equals(bytes), sha).not.toBe(false);
}

export async function checkInvariants(model: LibraryModel, before: Snapshot) {
  const entries = model.listEntries();
  checkListing(model, entries);
  checkClassifications(model, entries);
  checkStability(model, entries, before);
  for (const { sha, path } of entries) {
    if (!model.listCopyPaths(sha).some((copyPath) => model.isOnline(copyPath))) continue;
    const expected = model.contentsBySha.get(sha)?.bytes as Buffer;
    expect((await tryReadNode(model, path))?.equals(expected), `the bytes of ${path}`).toBe(true);
  }
}
