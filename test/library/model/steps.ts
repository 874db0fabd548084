import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, vi } from 'vitest';
import { getDisplayPath } from '../../../dist/model/copy.js';
import { generateBytes, MIB } from '../../support/files.ts';
import { readStoredTree } from '../../support/stored-tree.ts';
import { checkFullHashCids, checkInvariants, takeSnapshot } from './invariants.ts';
import {
  COLLIDING_FAMILY,
  CONTENTS,
  createContent,
  DIRECTORY_BY_NAME,
  type LibraryModel,
  type ModelContent,
  type ModelEntry,
  type ModelFile,
} from './library-model.ts';

/** `from` is an existing file and `to` any other path, both in online sources. */
interface StepInput {
  model: LibraryModel;
  from: string;
  file: ModelFile;
  to: string;
  content: ModelContent;
  /** A random number, to choose among the variants of an action. */
  variant: number;
}

/** Applies `change`, scans, and checks the invariants. */
async function applyChange(model: LibraryModel, change: () => unknown) {
  const before = takeSnapshot(model);
  await change();
  await checkFullHashCids(model);
  await model.scanSources();
  await checkInvariants(model, before);
}

async function applyWithoutEffect(model: LibraryModel, change: () => unknown) {
  const tree = readStoredTree(model.env.stateDirectory);
  await applyChange(model, change);
  expect(readStoredTree(model.env.stateDirectory)).toEqual(tree);
}

/**
 * Checks that entries are as they were after `toggle` has been applied twice. The contents in `renamedShas` have
 * other names in between, and so may be reclassified.
 */
async function applyAbsence(model: LibraryModel, toggle: () => unknown, renamedShas: string[] = []) {
  const before = takeSnapshot(model).supportedEntries.filter(({ sha }) => !renamedShas.includes(sha));
  await applyChange(model, toggle);
  const between = model.listEntries();
  await applyChange(model, toggle);
  const after = model.listEntries();
  const isListedIn = (entries: ModelEntry[], path: string, sha: string) =>
    entries.some((entry) => entry.path === path && entry.sha === sha);
  for (const { path, inode, mtime, sha } of before) {
    const entry = after.find((candidate) => candidate.inode === inode);
    expect(entry, path).toMatchObject({ sha, mtime });
    // A renamed content that took the path while it was free, or regained it, keeps it while it has a copy.
    const isTaken = renamedShas.some(
      (other) => isListedIn(between, path, other) && isListedIn(after, path, other),
    );
    if (!isTaken) expect(entry?.path).toBe(path);
  }
}

function toggleHiddenSource(model: LibraryModel) {
  model.secondSourceState = model.secondSourceState === 'hidden' ? 'online' : 'hidden';
}

/** The actions that need only `to` and `content`. */
const SOURCE_ACTIONS: Record<string, (input: StepInput) => unknown> = {
  write: ({ model, to, content }) => applyChange(model, () => model.writeFile(to, content)),

  replace: ({ model, to, content }) => applyChange(model, () => model.replaceFile(to, content)),

  /** The commands fail on a full disk. Once there is space, nothing is lost and nothing failed has happened. */
  fillStateDisk: ({ model, to, content, variant }) =>
    applyChange(model, async () => {
      const { env } = model;
      const [listedPath] = model.listCopyPaths();
      model.indexer.close();
      const fillerPath = join(env.stateDirectory, 'filler');
      expect(() => writeFileSync(fillerPath, Buffer.alloc(24 * MIB))).toThrow('ENOSPC');
      model.writeFile(to, content);
      const command =
        variant % 2 && listedPath ? ['set', listedPath, 'kind=movie', 'title=Failed'] : ['scan'];
      const { status, stderr } = await env.tryCli(...command);
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/full|space/) });
      rmSync(fillerPath);
      await model.openIndexer();
    }),
};

/** The actions that also need `from`. */
const FILE_ACTIONS: Record<string, (input: StepInput) => unknown> = {
  delete: ({ model, from }) => applyChange(model, () => model.deleteFile(from)),

  link: ({ model, from, to }) => applyChange(model, () => model.linkOrCopyFile(from, to)),

  rename: ({ model, from, to }) =>
    applyChange(model, () => {
      model.linkOrCopyFile(from, to);
      model.deleteFile(from);
    }),

  reusePath: ({ model, from, to, content }) =>
    applyChange(model, () => {
      model.renameFile(from, to);
      model.writeFile(from, content);
    }),

  async copyAndDelete({ model, from, file, to, variant }) {
    const copyFile = () => model.replaceFile(to, file.content, variant % 2 ? file.mtime : undefined);
    const isScannedBetween = variant % 4 < 2;
    if (isScannedBetween) await applyChange(model, copyFile);
    await applyChange(model, () => {
      if (!isScannedBetween) copyFile();
      model.deleteFile(from);
    });
  },

  async stallCopy({ model, from, file, to }) {
    const { bytes } = file.content;
    if (model.files.has(to) || bytes.length < 150_000) return;
    await applyChange(model, () =>
      model.env.writeFile(to, bytes.subarray(0, bytes.length >> 1), new Date(Date.now())),
    );
    await applyChange(model, () => {
      model.writeFile(to, file.content);
      model.deleteFile(from);
    });
  },

  /** A tag editor prepends a header, through a temporary file. */
  editTags: ({ model, from, file: { content } }) =>
    applyChange(model, () => {
      const header = generateBytes(`${model.contentsBySha.size}`, model.contentsBySha.size);
      const edited = createContent(Buffer.concat([header, content.bytes]), content.family);
      if (model.correctedShas.has(content.sha)) model.correctedShas.add(edited.sha);
      model.replaceFile(from, edited);
    }),

  correct: ({ model, file: { content } }) =>
    content.family !== COLLIDING_FAMILY &&
    applyChange(model, () => {
      const { catalog, library } = model.indexer;
      const paths = model.listCopyPaths(content.sha).map((path) => model.env.resolvePath(path));
      const copyIds = catalog.sources
        .listActive()
        .flatMap(({ id }) => [...catalog.copies.iteratePresentInSource(id)])
        .flatMap((copy) => (paths.includes(getDisplayPath(copy)) ? [copy.id] : []));
      const title = `Corrected ${'ABC'[content.family]}`;
      library.setCorrections(copyIds, { kind: 'movie', title, year: '2001' });
      model.correctedShas.add(content.sha);
    }),

  moveOutAndBack({ model, from, file }) {
    const [inside, outside] = [from, 'outside'].map((path) => model.env.resolvePath(path));
    return applyAbsence(model, () => {
      if (model.files.delete(from)) return renameSync(inside, outside);
      model.files.set(from, file);
      renameSync(outside, inside);
    });
  },
};

/** The actions that need no path. */
const GLOBAL_ACTIONS: Record<string, (input: StepInput) => unknown> = {
  restart: ({ model }) =>
    applyWithoutEffect(model, () => {
      model.indexer.close();
      return model.openIndexer();
    }),

  stepClock: ({ model, variant }) =>
    applyWithoutEffect(model, () => {
      const offsetMs = ((variant % 97) - 48) * 3600_000;
      vi.spyOn(Date, 'now').mockImplementation(
        () => Math.round(performance.timeOrigin + performance.now()) + offsetMs,
      );
    }),

  /** Unplugs or hides the second source, or brings it back. */
  toggleSource({ model, variant }) {
    const state = model.secondSourceState;
    if (state === 'hidden' || (state === 'online' && variant % 2))
      return applyChange(model, () => toggleHiddenSource(model));
    const [attached, detached] = ['two', 'unplugged'].map((name) => model.env.resolvePath(name));
    return applyWithoutEffect(model, () => {
      if (state === 'online') renameSync(attached, detached);
      else renameSync(detached, attached);
      model.secondSourceState = state === 'online' ? 'offline' : 'online';
    });
  },

  hideAndRestore: ({ model }) =>
    model.secondSourceState === 'online' && applyAbsence(model, () => toggleHiddenSource(model)),

  swapDisk: ({ model }) =>
    model.secondSourceState === 'online' && applyChange(model, () => model.swapDisks()),

  swapDiskAndBack({ model }) {
    // The other disk may have a content under another name, which is a rename.
    const spareShas = [...model.spareFiles.values()].map(({ content }) => content.sha);
    return model.secondSourceState === 'online' && applyAbsence(model, () => model.swapDisks(), spareShas);
  },
};

const ACTIONS = { ...SOURCE_ACTIONS, ...FILE_ACTIONS, ...GLOBAL_ACTIONS };
/** The default weight is 4. */
const WEIGHTS = { write: 16, delete: 8, rename: 8, correct: 1, fillStateDisk: 1, restart: 2, stepClock: 2 };

export const stepArbitrary = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS).flatMap((name) => Array(WEIGHTS[name] ?? 4).fill(name))),
  to: fc
    .tuple(fc.constantFrom('one', 'two'), fc.constantFrom(...Object.keys(DIRECTORY_BY_NAME)))
    .map((parts) => parts.join('/')),
  contentIndex: fc.nat(CONTENTS.length - 1),
  fileIndex: fc.nat(1000),
  variant: fc.nat(1000),
});

/** Does nothing if the paths of the step are not available. */
export async function applyStep(
  model: LibraryModel,
  { action, to, contentIndex = 0, fileIndex = 0, variant = 0 },
) {
  const from = [...model.files.keys()][fileIndex % model.files.size];
  const file = model.files.get(from) as ModelFile;
  if (!(action in GLOBAL_ACTIONS) && !model.isOnline(to)) return;
  if (action in FILE_ACTIONS && (!model.isOnline(from) || model.files.get(to) === file)) return;
  await ACTIONS[action]({ model, from, file, to, content: CONTENTS[contentIndex], variant });
}
