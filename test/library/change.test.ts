import { hash } from 'node:crypto';
import { linkSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cidOf } from '../../src/index.js';
import {
  createEnvironment,
  flipByte,
  generateBytes,
  generateLargeContent,
  HEADER_OFFSET,
  UNSAMPLED_OFFSET,
  writeFixture,
} from '../support/index.ts';
import { readStoredFiles, readStoredTree } from '../support/stored-tree.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const RAN = 'Movies/Ran (1985)/Ran (1985).mkv';
const computeSha256 = (bytes: Buffer) => hash('sha256', bytes);
const NEWER_MTIME = new Date('2021-01-01');

describe('two files with the same midhash', () => {
  it.each([
    ['a header byte', HEADER_OFFSET, []],
    ['an unsampled byte', UNSAMPLED_OFFSET, ['--full']],
  ])('are distinguished by %s, and the second is keyed by SHA-256', async (_, offset, flags) => {
    const [firstBytes, secondBytes] = [
      generateLargeContent('a'),
      flipByte(generateLargeContent('a'), offset),
    ];
    const env = createEnvironment({ 'Heat.1995.mkv': firstBytes, 'Ran.1985.mkv': secondBytes });
    await env.scanSource(...flags);
    const midhash = (await env.runCli('hash', env.resolveSourcePath('Heat.1995.mkv'))).split(' ')[0];
    expect(await env.runCliJson('ls')).toMatchObject([
      { path: HEAT, id: midhash, copies: [env.resolveSourcePath('Heat.1995.mkv')] },
      {
        path: RAN,
        id: cidOf('sha256', computeSha256(secondBytes)),
        copies: [env.resolveSourcePath('Ran.1985.mkv')],
        hashes: { sha256: computeSha256(secondBytes) },
      },
    ]);
  });

  it('keep their entries when full hashes separate them, and the previously hidden content gets an entry', async () => {
    const env = createEnvironment({
      'a/Heat.1995.mkv': generateLargeContent('a'),
      'b/Heat.1995.mkv': flipByte(generateLargeContent('a'), UNSAMPLED_OFFSET),
      'c/Ran.1985.mkv': flipByte(generateLargeContent('a'), UNSAMPLED_OFFSET),
    });
    await env.scanSource();
    const before = readStoredFiles(env.stateDirectory);
    await env.scanSource('--full');
    expect(readStoredFiles(env.stateDirectory)).toMatchObject(before);
    expect((await env.runCliJson('ls')).map(({ path, copies }) => [path, copies.length])).toEqual([
      ['Movies/Heat (1995)/Heat (1995) - 2.mkv', 2],
      [HEAT, 1],
      [RAN, 2],
    ]);
  });
});

describe('a hard link', () => {
  it.each(['t/abc.mkv', 'm/Heat (1995).mkv'])(
    'shares one entry, is not hashed again, and keeps the entry when %s is deleted',
    async (deletedPath) => {
      const env = createEnvironment({ 't/abc.mkv': generateLargeContent('a') });
      await env.scanSource('--full');
      mkdirSync(env.resolveSourcePath('m'));
      linkSync(env.resolveSourcePath('t/abc.mkv'), env.resolveSourcePath('m/Heat (1995).mkv'));
      await env.scanSource();
      const before = readStoredFiles(env.stateDirectory);
      expect(Object.keys(before)).toEqual([HEAT]);
      expect(await env.runCliJson('duplicates')).toMatchObject([
        { reclaimable: 0, probablyReclaimable: 0, copies: [{ status: 'original' }, { status: 'hardlink' }] },
      ]);
      rmSync(env.resolveSourcePath(deletedPath));
      await env.scanSource();
      expect(readStoredFiles(env.stateDirectory)).toEqual(before);
      expect((await env.getStatus()).queues.hash).toBe(0);
    },
  );
});

describe('a modified file', () => {
  it.each([
    ['new bytes', generateLargeContent('b'), NEWER_MTIME],
    ['new bytes and the same mtime', generateLargeContent('b'), undefined],
    ['one unsampled byte', flipByte(generateLargeContent('a'), UNSAMPLED_OFFSET), NEWER_MTIME],
  ])('keeps its path but not its inode or hashes, given %s', async (_, bytes, mtime) => {
    const env = createEnvironment({ 'Heat.1995.mkv': generateLargeContent('a'), 'Heat.1995.en.srt': 'text' });
    await env.scanSource('--full');
    const before = readStoredFiles(env.stateDirectory);
    env.writeSourceFile('Heat.1995.mkv', bytes, mtime);
    await env.scanSource();
    expect((await env.runCliJson('ls', HEAT))[0].hashes).toEqual({});
    await env.scanSource('--full');
    const after = readStoredFiles(env.stateDirectory);
    expect(after).toEqual({ ...before, [HEAT]: after[HEAT] });
    expect(after[HEAT].inode).not.toBe(before[HEAT].inode);
    const midhash = (await env.runCli('hash', env.resolveSourcePath('Heat.1995.mkv'))).split(' ')[0];
    expect(await env.runCliJson('ls', HEAT)).toMatchObject([
      { id: midhash, hashes: { sha256: computeSha256(bytes) } },
    ]);
  });

  it('becomes a new version if another copy still has the old content', async () => {
    const env = createEnvironment({
      'a/Heat.1995.mkv': generateLargeContent('a'),
      'b/Heat.1995.mkv': generateLargeContent('a'),
    });
    await env.scanSource('--full');
    const before = readStoredFiles(env.stateDirectory);
    env.writeSourceFile('a/Heat.1995.mkv', generateLargeContent('b'), NEWER_MTIME);
    await env.scanSource();
    expect(readStoredFiles(env.stateDirectory)).toMatchObject(before);
    expect((await env.runCliJson('ls')).map(({ copies }) => copies)).toEqual([
      [env.resolveSourcePath('a/Heat.1995.mkv')],
      [env.resolveSourcePath('b/Heat.1995.mkv')],
    ]);
  });
});

describe('a moved file', () => {
  it.each(['a/Heat.1995.mkv', 'z/Heat (1995) 1080p.mkv', 'z/abc.mkv'])(
    'keeps its path, inode, mtimes and hashes when moved to %s',
    async (name) => {
      const env = createEnvironment({
        'm/Heat.1995.mkv': generateLargeContent('a'),
        'a/x.txt': '',
        'z/x.txt': '',
      });
      await env.scanSource('--full');
      const before = readStoredTree(env.stateDirectory);
      renameSync(env.resolveSourcePath('m/Heat.1995.mkv'), env.resolveSourcePath(name));
      await env.scanSource();
      expect(readStoredTree(env.stateDirectory)).toEqual(before);
      expect(await env.runCliJson('ls')).toMatchObject([
        {
          copies: [env.resolveSourcePath(name)],
          hashes: { sha256: computeSha256(generateLargeContent('a')) },
        },
      ]);
    },
  );

  it('is reclassified if its new name is a different confident name, or if it was in Unsorted', async () => {
    const env = createEnvironment(['Heat.1995.mkv', 'abc.mkv', 'clip.mkv']);
    await env.scanSource();
    renameSync(env.resolveSourcePath('Heat.1995.mkv'), env.resolveSourcePath('Ran.1985.mkv'));
    renameSync(env.resolveSourcePath('abc.mkv'), env.resolveSourcePath('Heat.1995.mkv'));
    renameSync(env.resolveSourcePath('clip.mkv'), env.resolveSourcePath('other.mkv'));
    await env.scanSource();
    expect(await env.listPaths()).toEqual([HEAT, RAN, 'Unsorted/src/other.mkv']);
  });

  it('keeps its entry when moved to another source without the NFO that named it', async () => {
    const env = createEnvironment({
      'x/Wrong.2001.mkv': generateLargeContent('a'),
      'x/Wrong.2001.nfo': '<movie><title>Heat</title><year>1995</year></movie>',
    });
    const secondSource = env.resolvePath('second');
    writeFixture(join(secondSource, 'keep.txt'));
    await env.scanSource(secondSource);
    const before = readStoredTree(env.stateDirectory);
    rmSync(env.resolveSourcePath('x/Wrong.2001.mkv'));
    writeFixture(join(secondSource, 'Wrong.2001.mkv'), generateLargeContent('a'), NEWER_MTIME);
    await env.runCli('scan');
    expect(readStoredTree(env.stateDirectory)).toEqual(before);
  });
});

describe('a deleted file', () => {
  it('regains its inode, mtime and path when restored, unless forget ran in between', async () => {
    const env = createEnvironment({ 'Heat.1995.mkv': 'heat', 'Ran.1985.mkv': 'ran' });
    await env.scanSource();
    const before = readStoredFiles(env.stateDirectory);
    const deleteAndRestore = async (whileDeleted: () => unknown) => {
      rmSync(env.resolveSourcePath('Heat.1995.mkv'));
      expect(await env.scanSource().then(() => env.listPaths())).toEqual([RAN]);
      await whileDeleted();
      env.writeSourceFile('Heat.1995.mkv', 'heat', NEWER_MTIME);
      await env.scanSource();
      return readStoredFiles(env.stateDirectory);
    };
    expect(await deleteAndRestore(() => {})).toEqual(before);
    expect((await deleteAndRestore(() => env.runCli('forget')))[HEAT].inode).toBeGreaterThan(
      before[RAN].inode,
    );
  });

  it("moves a recently added version, and its subtitles, to the deleted file's path", async () => {
    const env = createEnvironment(['Heat.1995.720p.avi']);
    await env.scanSource();
    env.writeSourceFile('Heat.1995.2160p.mkv');
    env.writeSourceFile('Heat.1995.2160p.en.srt');
    await env.scanSource();
    expect(await env.listPaths()).toContain('Movies/Heat (1995)/Heat (1995) - 2160p.mkv');
    rmSync(env.resolveSourcePath('Heat.1995.720p.avi'));
    expect(await env.scanSource().then(() => env.listPaths())).toEqual([
      'Movies/Heat (1995)/Heat (1995).en.srt',
      HEAT,
    ]);
  });

  it('stays listed after a mass deletion until forget confirms it', async () => {
    const env = createEnvironment([
      ...Array.from({ length: 101 }, (_, index) => `show/Show.S01E${index + 1}.mkv`),
      'Ran.1985.mkv',
    ]);
    await env.scanSource();
    renameSync(env.resolveSourcePath('show'), env.resolveSourcePath('moved'));
    expect(await env.scanSource()).toMatchObject([{ held: 0, read: 0 }]);
    rmSync(env.resolveSourcePath('moved'), { recursive: true });
    expect(await env.scanSource()).toMatchObject([{ held: 101 }]);
    expect(await env.listPaths()).toHaveLength(102);
    expect(await env.runCliJson('forget')).toEqual([{ confirmed: 101, purged: 101 }]);
    expect(await env.listPaths()).toEqual([RAN]);
  });
});

describe('directory mtimes', () => {
  it('increase when a listing below the directory changes, and only then', async () => {
    const env = createEnvironment(['Show.S01E01.mkv', 'Ran.1985.mkv']);
    const findUpdatedDirectories = async (applyChange: () => unknown, ...flags: string[]) => {
      const before = readStoredTree(env.stateDirectory);
      applyChange();
      await env.scanSource(...flags);
      const after = readStoredTree(env.stateDirectory);
      return Object.keys(before).filter((path) => after[path]?.mtime >= before[path].mtime + 1e6);
    };
    const ancestors = ['Shows', 'Shows/Show', 'Shows/Show/Season 01'];
    await env.scanSource();
    expect(
      await findUpdatedDirectories(() =>
        env.writeSourceFile('Show.S01E02.mkv', 'old', new Date('2009-01-01')),
      ),
    ).toEqual(ancestors);
    expect(await findUpdatedDirectories(() => rmSync(env.resolveSourcePath('Show.S01E02.mkv')))).toEqual(
      ancestors,
    );
    expect(
      await findUpdatedDirectories(
        () => env.writeSourceFile('copy/Ran.1985.mkv', generateBytes('Ran.1985.mkv')),
        '--full',
      ),
    ).toEqual([]);
  });
});

describe('the source list', () => {
  it('hides a source that is not passed to the daemon, and restores it unchanged when it is scanned again', async () => {
    const env = createEnvironment(['Heat.1995.mkv', 'Heat.1995.en.srt']);
    const secondSource = env.resolvePath('second');
    writeFixture(join(secondSource, 'Ran.1985.mkv'));
    await env.scanSource(secondSource);
    const before = readStoredFiles(env.stateDirectory);
    const daemon = await env.startDaemon('mount', secondSource, env.mountPoint);
    expect(daemon.output).toContain(`hiding ${env.sourceDirectory}`);
    expect(await env.listPaths()).toEqual([RAN]);
    await env.scanSource();
    expect(readStoredFiles(env.stateDirectory)).toEqual(before);
  });

  it('accepts a source at a new path without rehashing, and forget removes the old path', async () => {
    const env = createEnvironment({
      'Heat.1995.mkv': generateLargeContent('a'),
      'Ran.1985.mkv': generateLargeContent('b'),
    });
    await env.scanSource('--full');
    const before = readStoredTree(env.stateDirectory);
    renameSync(env.sourceDirectory, env.resolvePath('elsewhere'));
    expect(await env.runCliJson('scan', 'elsewhere')).toMatchObject([{ read: 0, filed: 2 }]);
    await env.runCli('forget', env.sourceDirectory);
    expect(readStoredTree(env.stateDirectory)).toEqual(before);
    expect(await env.getStatus()).toMatchObject({ queues: { hash: 0 }, sources: [{ name: 'elsewhere' }] });
  });
});
