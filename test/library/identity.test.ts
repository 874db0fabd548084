import { appendFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mountRemovableDisk } from '../support/disks.ts';
import { createEnvironment, flipByte, generateBytes, MIB } from '../support/index.ts';
import { HEAT, openLibrary } from '../support/library.ts';

const NEWER_MTIME = new Date('2021-01-01');
const MOVIE = generateBytes('movie', 3 * MIB);
const SHORT_MOVIE = generateBytes('short', 90_000);
const UNRELATED = generateBytes('unrelated', 2 * MIB);
const TAG = generateBytes('tag', 3000);
const UNSORTED = 'Unsorted/src/video.mkv';

async function openCorrectedLibrary(bytes = MOVIE) {
  const env = createEnvironment({ 'video.mkv': bytes, 'keep.txt': 'keep' });
  const library = await openLibrary(env);
  library.correctAsHeat('video.mkv');
  const replaceByRename = (newBytes: Buffer, mtime = NEWER_MTIME) =>
    renameSync(env.writeSourceFile('.temporary', newBytes, mtime), env.resolveSourcePath('video.mkv'));
  return { env, library, replaceByRename };
}

describe('an unrelated file at the path of a corrected one', () => {
  it.each(['deletion', 'rename', 'overwrite', 'rename with the same size and mtime'])(
    'gets neither its path nor its correction after a %s',
    async (method) => {
      const { env, library, replaceByRename } = await openCorrectedLibrary();
      await library.hashSources();
      if (method === 'deletion') rmSync(env.resolveSourcePath('video.mkv'));
      if (method === 'rename') replaceByRename(UNRELATED);
      else if (method.includes('same size'))
        replaceByRename(
          generateBytes('other', MOVIE.length),
          new Date(library.getCopy('video.mkv').mtime / 1000),
        );
      else env.writeSourceFile('video.mkv', UNRELATED, NEWER_MTIME);
      expect(Object.keys(await library.scanSources())).toEqual([UNSORTED]);
      expect(library.countCorrections()).toBe(1);
      expect(library.getCopy('video.mkv').lastGoodContentId).toBeNull();
    },
  );

  it('on another disk leaves both to the first disk', async () => {
    const env = createEnvironment();
    const secondDisk = mountRemovableDisk(env, env.sourceDirectory, { 'title00.mkv': UNRELATED });
    secondDisk.detach();
    const firstDisk = mountRemovableDisk(env, env.sourceDirectory, { 'title00.mkv': MOVIE });
    const library = await openLibrary(env);
    library.correctAsHeat('title00.mkv');
    const before = await library.hashSources();
    firstDisk.detach();
    secondDisk.attach();
    expect(Object.keys(await library.scanSources())).toEqual(['Unsorted/src/title00.mkv']);
    secondDisk.detach();
    firstDisk.attach();
    expect(await library.scanSources()).toEqual(before);
    expect(library.getCopy('title00.mkv').verifiedAt).not.toBeNull();
    expect(library.countCorrections()).toBe(1);
  });

  it.each(['a/old.mkv', 'z/old.mkv'])('leaves both to the file that moved to %s', async (newPath) => {
    const { env, library } = await openCorrectedLibrary();
    const before = library.getInodes();
    mkdirSync(dirname(env.resolveSourcePath(newPath)));
    renameSync(env.resolveSourcePath('video.mkv'), env.resolveSourcePath(newPath));
    env.writeSourceFile('video.mkv', UNRELATED);
    expect(await library.scanSources()).toEqual({ ...before, [UNSORTED]: expect.any(Number) });
  });
});

describe.each([
  { size: 'large', bytes: MOVIE },
  { size: 'small', bytes: SHORT_MOVIE },
])('an edit of a $size corrected file keeps the path and the correction', ({ bytes }) => {
  it.each([
    ['a header edit in place', true, flipByte(bytes, 10)],
    ['a header edit and appended tags in place', true, Buffer.concat([flipByte(bytes, 10), TAG])],
    ['a longer header through a temporary file', false, Buffer.concat([TAG, bytes])],
    ['a shorter header through a temporary file', false, bytes.subarray(5000)],
    ['tags at both ends through a temporary file', false, Buffer.concat([TAG, bytes, TAG])],
    [
      'a cover of 4 MiB through a temporary file',
      false,
      Buffer.concat([generateBytes('cover', 4 * MIB), bytes]),
    ],
  ])('given %s', async (_, isInPlace, editedBytes) => {
    const { env, library, replaceByRename } = await openCorrectedLibrary(bytes);
    if (isInPlace) env.writeSourceFile('video.mkv', editedBytes, NEWER_MTIME);
    else replaceByRename(editedBytes);
    expect(Object.keys(await library.scanSources())).toEqual([HEAT]);
    expect(library.countCorrections()).toBe(2);
  });
});

it('keeps a correction if the temporary file of an edit was scanned', async () => {
  const { env, library } = await openCorrectedLibrary();
  const editedPath = env.writeSourceFile('edited.mkv', Buffer.concat([TAG, MOVIE]));
  await library.scanSources();
  renameSync(editedPath, env.resolveSourcePath('video.mkv'));
  expect(Object.keys(await library.scanSources())).toEqual([HEAT]);
});

it('recognizes an edit of a content that was cataloged without an anchor', async () => {
  const { library, replaceByRename } = await openCorrectedLibrary();
  library.runSql('UPDATE contents SET anchor = NULL');
  replaceByRename(Buffer.concat([TAG, MOVIE]));
  expect(Object.keys(await library.scanSources())).toEqual([HEAT]);
});

describe('another encode with the same name', () => {
  it('takes the exact path of the file that it replaces, and its subtitles stay', async () => {
    const env = createEnvironment([
      'a/Heat.1995.mkv',
      'b/Heat.1995.mkv',
      'c/Heat.1995.mkv',
      'c/Heat.1995.en.srt',
    ]);
    const library = await openLibrary(env);
    rmSync(env.resolveSourcePath('b'), { recursive: true });
    const before = await library.scanSources();
    const path = Object.keys(before).find((candidate) => candidate.endsWith(' - 3.mkv')) as string;
    renameSync(env.writeSourceFile('.upgrade', UNRELATED), env.resolveSourcePath('c/Heat.1995.mkv'));
    const after = await library.scanSources();
    expect(after).toEqual({ ...before, [path]: expect.any(Number) });
    expect(after[path]).not.toBe(before[path]);
  });

  it('is a new version if the previous file has only moved', async () => {
    const env = createEnvironment(['Heat.1995.mkv', 'z/keep.txt']);
    const library = await openLibrary(env);
    const before = library.getInodes();
    renameSync(env.resolveSourcePath('Heat.1995.mkv'), env.resolveSourcePath('z/old.mkv'));
    appendFileSync(env.resolveSourcePath('Heat.1995.mkv'), UNRELATED);
    expect(await library.scanSources()).toEqual({
      ...before,
      'Movies/Heat (1995)/Heat (1995) - 2.mkv': expect.any(Number),
    });
  });
});
