import { hash } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  createEnvironment,
  flipByte,
  generateLargeContent,
  HEADER_OFFSET,
  MIB,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { HEAT, openLibrary } from '../support/library.ts';

const NAME = 'Heat.1995.mkv';
const INTACT_BYTES = generateLargeContent('a');
const DAMAGED = { status: 'damaged', expected: hash('sha256', INTACT_BYTES) };

async function openHashedLibrary() {
  const env = createEnvironment({ [NAME]: INTACT_BYTES, 'keep.txt': 'keep' });
  const library = await openLibrary(env);
  await library.hashSources();
  const moveOut = async () => {
    renameSync(env.resolveSourcePath(NAME), env.resolvePath(NAME));
    expect(await library.scanSources()).toEqual({});
  };
  const moveBack = () => {
    renameSync(env.resolvePath(NAME), env.resolveSourcePath(NAME));
    return library.scanSources();
  };
  return { env, library, moveOut, moveBack };
}

describe.each([HEADER_OFFSET, UNSAMPLED_OFFSET, 1.25 * MIB])('corruption at byte %i', (offset) => {
  const damagedBytes = flipByte(INTACT_BYTES, offset);

  it.each(['during', 'after'])('is reported if it happens %s an absence', async (time) => {
    const { env, library, moveOut, moveBack } = await openHashedLibrary();
    await moveOut();
    if (time === 'during') env.writeFile(NAME, damagedBytes);
    await moveBack();
    if (time === 'after') env.writeSourceFile(NAME, damagedBytes);
    expect(await library.verifyCopies()).toMatchObject([DAMAGED]);
    expect(Object.keys(library.getInodes())).toEqual([HEAT]);
  });

  it('stays reported after an absence, a rename and a copy, until it is accepted', async () => {
    const { env, library, moveOut, moveBack } = await openHashedLibrary();
    env.writeSourceFile(NAME, damagedBytes);
    expect(await library.verifyCopies()).toMatchObject([DAMAGED]);
    const before = library.getInodes();
    const expectDamaged = async () => {
      expect(await library.scanSources()).toEqual(before);
      expect(await library.verifyCopies()).toMatchObject([DAMAGED]);
    };
    await moveOut();
    await moveBack();
    await expectDamaged();
    renameSync(env.resolveSourcePath(NAME), env.resolveSourcePath('renamed.mkv'));
    await expectDamaged();
    env.writeSourceFile(NAME, damagedBytes, new Date('2021-01-01'));
    rmSync(env.resolveSourcePath('renamed.mkv'));
    await expectDamaged();
    library.acceptCorruptedCopies();
    await moveOut();
    await moveBack();
    expect(await library.verifyCopies()).toMatchObject([{ status: 'ok' }]);
  });

  it('is no longer reported if the file is restored during an absence', async () => {
    const { env, library, moveOut, moveBack } = await openHashedLibrary();
    env.writeSourceFile(NAME, damagedBytes);
    await library.verifyCopies();
    await moveOut();
    env.writeFile(NAME, INTACT_BYTES);
    await moveBack();
    expect(await library.verifyCopies()).not.toMatchObject([{ status: 'damaged' }]);
    expect(await library.verifyCopies()).toMatchObject([{ status: 'ok', sha256: DAMAGED.expected }]);
  });
});

it('reports corruption of a file that was moved by a copy and a deletion', async () => {
  const { env, library } = await openHashedLibrary();
  env.writeSourceFile(`moved/${NAME}`, flipByte(INTACT_BYTES, UNSAMPLED_OFFSET));
  rmSync(env.resolveSourcePath(NAME));
  await library.scanSources();
  expect(await library.verifyCopies()).toMatchObject([DAMAGED]);
});
