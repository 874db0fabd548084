import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { CONTENTS, LibraryModel } from './model/library-model.ts';
import { applyStep, stepArbitrary } from './model/steps.ts';

// Applies random changes to two sources. After each, it scans and checks the invariants against a simple model.
// MIDFS_MODEL_MINUTES adds a run of that length with random seeds. MIDFS_MODEL_SEEDS repeats one that failed.

const SEEDS = (process.env.MIDFS_MODEL_SEEDS ?? '1,2,3').split(',').map(Number);
const STEP_COUNT = Number(process.env.MIDFS_MODEL_STEPS ?? 120);
const LONG_RUN_MS = Number(process.env.MIDFS_MODEL_MINUTES ?? 0) * 60_000;
const RUN_TIMEOUT_MS = 180_000;

afterEach(() => vi.restoreAllMocks());

function describeState(model: LibraryModel): string {
  const shas = [...model.contentsBySha.keys()];
  const files = [...model.files].map(([path, { content }]) => `${path}=${shas.indexOf(content.sha)}`);
  const entries = model.listEntries().map(({ path, inode, sha }) => `${path}#${inode}=${shas.indexOf(sha)}`);
  return `\n  files (two is ${model.secondSourceState}): ${files.join(', ')}\n  entries: ${entries.join(', ')}`;
}

const listPaths = (model: LibraryModel, contentIndex: number) =>
  model
    .listEntries()
    .filter(({ sha }) => sha === CONTENTS[contentIndex].sha)
    .map(({ path }) => path);

/** The caller disposes of the returned model. */
async function runSteps(steps, label = 'fixed steps') {
  await using cleanup = new AsyncDisposableStack();
  const model = cleanup.use(await LibraryModel.create());
  for (const [index, step] of steps.entries()) {
    const stateBefore = describeState(model);
    try {
      await applyStep(model, step);
    } catch (error) {
      error.message += `\n${label}, step ${index}: ${JSON.stringify(step)}`;
      error.message += `\nbefore:${stateBefore}\nafter:${describeState(model)}`;
      throw error;
    }
  }
  // Sources are never written to.
  for (const [path, { content }] of model.files)
    if (model.isOnline(path))
      expect(readFileSync(model.env.resolvePath(path)).equals(content.bytes)).toBe(true);
  cleanup.move();
  return model;
}

async function runSeed(seed: number) {
  const steps = await fc.sample(stepArbitrary, { seed, numRuns: STEP_COUNT, unbiased: true });
  try {
    await using _model = await runSteps(steps, `seed ${seed}`);
  } finally {
    vi.restoreAllMocks();
  }
}

it.each(SEEDS)('keeps its invariants under random changes, seed %i', { timeout: RUN_TIMEOUT_MS }, runSeed);

if (LONG_RUN_MS > 0)
  it('keeps its invariants with fresh seeds', { timeout: LONG_RUN_MS + RUN_TIMEOUT_MS }, async () => {
    const deadline = performance.now() + LONG_RUN_MS;
    const failedSeeds: number[] = [];
    while (performance.now() < deadline) {
      const seed = randomInt(2 ** 31);
      const result = await runSeed(seed).then(
        () => 'passed',
        (error) => {
          failedSeeds.push(seed);
          return `failed: ${error.message}\n${error.stack.match(/^ +at .*$/gm)?.join('\n')}`;
        },
      );
      // The reporter holds back `console` output, and an interrupted run must not lose its seeds.
      process.stdout.write(`seed ${seed} ${result}\n`);
    }
    expect(failedSeeds).toEqual([]);
  });

it('renames no version when hashing removes the entry of a probable duplicate', async () => {
  await using model = await runSteps([
    { action: 'write', to: 'one/x/Ran.1985.mkv', contentIndex: 0 },
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 2 },
    { action: 'write', to: 'two/x/Ran.1985.mkv', contentIndex: 4 },
    // Frees the name `Ran (1985).mkv` without a deletion.
    { action: 'rename', fileIndex: 0, to: 'one/y/Show.S01E01.mkv' },
    // Until it is hashed, this counts as a copy of content 2 and has that name.
    { action: 'write', to: 'one/x/Ran.1985.mkv', contentIndex: 4 },
  ]);
  expect(listPaths(model, 4)).toEqual(['Movies/Ran (1985)/Ran (1985) - 2.mkv']);
});

it.each([
  { difference: 'midhash', oldIndex: 1, newIndex: 0 },
  { difference: 'SHA-256', oldIndex: 2, newIndex: 4 },
])('removes the entry of a copy overwritten with another $difference', async ({ oldIndex, newIndex }) => {
  await using model = await runSteps([
    { action: 'write', to: 'two/Heat.1995.mkv', contentIndex: oldIndex },
    { action: 'write', to: 'two/x/Ran.1985.mkv', contentIndex: newIndex },
    { action: 'link', fileIndex: 0, to: 'one/y/Show.S01E01.mkv' },
    { action: 'link', fileIndex: 1, to: 'one/y/Show.S01E01.mkv' },
  ]);
  const entries = model.listEntries().filter(({ sha }) => sha === CONTENTS[oldIndex].sha);
  expect(entries.map(({ path }) => path)).toEqual(['Movies/Heat (1995)/Heat (1995).mkv']);
});

it('keeps the entry of a file that moves over another with the same quick hashes', async () => {
  await using model = await runSteps([
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 2 },
    { action: 'write', to: 'two/Heat.1995.mkv', contentIndex: 4 },
    { action: 'rename', fileIndex: 0, to: 'two/Heat.1995.mkv' },
  ]);
  expect(model.listEntries()).toMatchObject([
    { path: 'Movies/Heat (1995)/Heat (1995).mkv', sha: CONTENTS[2].sha },
  ]);
});

it('gives a file that returns with a weak name the classification that it had last', async () => {
  await using model = await runSteps([
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 0 },
    // The newer copy serves the item that is deactivated first.
    { action: 'write', to: 'two/x/Ran.1985.mkv', contentIndex: 0 },
    { action: 'delete', fileIndex: 1, to: 'one/abc.mkv' },
    { action: 'delete', fileIndex: 0, to: 'one/abc.mkv' },
    { action: 'write', to: 'one/abc.mkv', contentIndex: 0 },
  ]);
  expect(listPaths(model, 0)).toEqual(['Movies/Heat (1995)/Heat (1995).mkv']);
});

it('moves no version to its former name when another returns to that free name and leaves again', async () => {
  await using model = await runSteps([
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 0 },
    { action: 'delete', fileIndex: 0, to: 'one/abc.mkv' },
    { action: 'write', to: 'two/Heat.1995.mkv', contentIndex: 1 },
    // Content 0 returns under a numbered name, and is absent when content 1 frees the main name.
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 0 },
    { action: 'delete', fileIndex: 1, to: 'one/abc.mkv' },
    { action: 'swapDisk', to: 'one/abc.mkv' },
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 0 },
    { action: 'swapDiskAndBack', to: 'one/abc.mkv' },
  ]);
  expect(listPaths(model, 0)).toEqual(['Movies/Heat (1995)/Heat (1995) - 2.mkv']);
});

it('takes an ambiguous file for a content that has just lost its path, not for an absent one', async () => {
  await using model = await runSteps([
    { action: 'write', to: 'one/Heat.1995.mkv', contentIndex: 2 },
    { action: 'write', to: 'two/y/Show.S01E01.mkv', contentIndex: 2 },
    { action: 'write', to: 'one/y/Show.S01E01.mkv', contentIndex: 0 },
    { action: 'write', to: 'two/x/Ran.1985.mkv', contentIndex: 4 },
    { action: 'delete', fileIndex: 3, to: 'one/abc.mkv' },
    { action: 'reusePath', fileIndex: 2, to: 'two/y/Show.S01E01.mkv', contentIndex: 2 },
  ]);
  expect(listPaths(model, 2)).toContain('Shows/Show/Season 01/Show - S01E01.mkv');
});
