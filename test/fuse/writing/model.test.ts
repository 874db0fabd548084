import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateBytes } from '../../support/index.ts';
import { getOutcome, killDaemon, mountWritable, readTree } from '../../support/writable-mount.ts';

// Applies random operations to the mount and to a plain directory, and compares their results after each one.

const SEED = Number(process.env.MIDFS_MODEL_SEED ?? 1);
const STEP_COUNT = Number(process.env.MIDFS_MODEL_STEPS ?? 150);
const FILES = {
  'Heat.1995/Heat.1995.mkv': 'heat',
  'Heat.1995/Heat.1995.en.srt': 'heat subtitle',
  'Heat.1995/poster.jpg': 'heat poster',
  'Ronin.1998/Ronin.1998.mkv': 'ronin',
  'Ronin.1998/Ronin.1998.en.srt': 'ronin subtitle',
};
/** `*` is the title. Few names, so that operations collide. The last two belong to no media file. */
const PATHS = [
  '*/*.en.srt',
  '*/*.fr.srt',
  '*/poster.jpg',
  '*/.tmp',
  '*/*.trickplay/0.jpg',
  'loose.txt',
  'Notes/a.txt',
];

const location = fc.record({ titleIndex: fc.nat(1), pattern: fc.constantFrom(...PATHS) });
const weigh = (weight: number, ...types: string[]) => ({ weight, arbitrary: fc.constantFrom(...types) });
const step = fc.record({
  type: fc.oneof(
    weigh(10, 'write', 'write', 'patch', 'truncate', 'rename', 'rename', 'unlink', 'rmdir'),
    weigh(1, 'move'),
  ),
  source: location,
  target: location,
  size: fc.constantFrom(0, 5, 5000, 200_000),
});
/** Each of these starts a process, so they run once each, spread over the random steps. */
const SLOW_STEPS = ['set', 'kill server', 'delete and unset', 'kill librarian', 'kill all'];

test('random writes, renames, corrections and kills match a plain directory', async () => {
  const { env } = await mountWritable(FILES);
  const [mountRoot, plainRoot] = [env.resolveMountPath('Movies'), env.resolvePath('plain')];
  const sourceTree = await readTree(env.sourceDirectory);
  await fs.cp(mountRoot, plainRoot, { recursive: true });
  const titles = ['Heat (1995)', 'Ronin (1998)'];
  const getPath = ({ titleIndex, pattern }) => pattern.replaceAll('*', titles[titleIndex]);

  /** Sidecars follow a corrected title under its new name. An empty directory does not. */
  async function retitlePlainDirectory(titleIndex: number, newTitle: string) {
    const directory = join(plainRoot, newTitle);
    await fs.rename(join(plainRoot, titles[titleIndex]), directory);
    for (const name of await fs.readdir(directory))
      await fs.rename(join(directory, name), join(directory, name.replace(titles[titleIndex], newTitle)));
    titles[titleIndex] = newTitle;
  }
  async function removeEmptyDirectory(titleIndex: number) {
    const path = getPath({ titleIndex, pattern: '*/*.trickplay' });
    for (const root of [mountRoot, plainRoot]) await getOutcome(fs.rmdir(join(root, path)));
  }

  async function applyFileStep(root: string, { type, source, target, size }, index: number) {
    const [path, targetPath] = [source, target].map((each) => join(root, getPath(each)));
    const bytes = generateBytes(String(index), size);
    if (type === 'write') await fs.mkdir(dirname(path), { recursive: true });
    if (type === 'write') return fs.writeFile(path, bytes);
    if (type === 'truncate') return fs.truncate(path, size);
    if (type === 'rename') return fs.rename(path, targetPath);
    if (type === 'unlink') return fs.unlink(path);
    if (type === 'rmdir') return fs.rmdir(dirname(path));
    await using file = await fs.open(path, 'r+');
    await file.write(bytes, 0, size, index);
  }

  async function applySlowStep(type: string, newTitle: string) {
    const path = join(mountRoot, titles[0]);
    if (type === 'set') {
      await removeEmptyDirectory(0);
      await env.runCli('set', path, `title=${newTitle}`, 'year=2000');
      await retitlePlainDirectory(0, `${newTitle} (2000)`);
    } else if (type === 'delete and unset') {
      await removeEmptyDirectory(0);
      await fs.writeFile(join(path, 'fanart.jpg'), 'kept');
      await fs.writeFile(join(plainRoot, titles[0], 'fanart.jpg'), 'kept');
      await env.runCommand(['rm', '-r', path]);
      await env.runCli('set', path, 'hidden=false');
    } else if (type === 'kill all') {
      await killDaemon(env, (await env.getStatus()).pids);
      await env.startMount(['--writable']);
    } else process.kill(await env.getPid(type === 'kill server' ? 'server' : 'librarian'), 'SIGKILL');
  }

  const slowStepInterval = Math.min(25, Math.floor(STEP_COUNT / SLOW_STEPS.length));
  const steps = await fc.sample(fc.noBias(step), { seed: SEED, numRuns: STEP_COUNT });
  for (const [index, current] of steps.entries()) {
    const description = `step ${index}: ${JSON.stringify(current)}`;
    const { titleIndex } = current.source;
    if (index % slowStepInterval === slowStepInterval - 1)
      await applySlowStep(
        SLOW_STEPS[Math.floor(index / slowStepInterval) % SLOW_STEPS.length],
        `Set ${index} Times`,
      );
    if (current.type === 'move') {
      const newTitle = `Moved ${index} Times (2001)`;
      await removeEmptyDirectory(titleIndex);
      await fs.rename(join(mountRoot, titles[titleIndex]), join(mountRoot, newTitle));
      await retitlePlainDirectory(titleIndex, newTitle);
    } else if (current.type !== 'rmdir' || current.source.pattern !== 'loose.txt')
      expect(await getOutcome(applyFileStep(mountRoot, current, index)), description).toBe(
        await getOutcome(applyFileStep(plainRoot, current, index)),
      );
    expect(await readTree(mountRoot), description).toEqual(await readTree(plainRoot));
  }
  expect(await readTree(env.sourceDirectory)).toEqual(sourceTree);
});
