import { hash } from 'node:crypto';
import { linkSync, rmSync } from 'node:fs';
import { relative } from 'node:path';
import { crc32 } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import {
  createEnvironment,
  flipByte,
  generateBytes,
  generateLargeContent,
  HEADER_OFFSET,
  MIB,
  parseJsonLines,
  type TestEnvironment,
  tryCommand,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { readStoredFiles } from '../support/stored-tree.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

describe('duplicates', () => {
  it('distinguishes hard links, probable copies and verified copies', async () => {
    const env = createEnvironment({
      'a/Heat.1995.mkv': generateLargeContent('a'),
      'b/copy.mkv': generateLargeContent('a'),
      'Ran.1985.mkv': generateLargeContent('b'),
    });
    linkSync(env.resolveSourcePath('a/Heat.1995.mkv'), env.resolveSourcePath('a/link.mkv'));
    const scanDuplicates = async (...flags: string[]) => {
      await env.scanSource(...flags);
      const groups = await env.runCliJson('duplicates');
      return groups.map((group) => [
        group.path,
        group.reclaimable,
        group.probablyReclaimable,
        group.copies.map(({ status }) => status),
      ]);
    };
    expect(await scanDuplicates()).toEqual([[HEAT, 0, 3 * MIB, ['original', 'hardlink', 'probable']]]);
    expect(await scanDuplicates('--full')).toEqual([
      [HEAT, 3 * MIB, 0, ['original', 'hardlink', 'verified']],
    ]);
  });

  it('--only-on counts neither a hard link nor an unverified copy as a backup', async () => {
    const env = createEnvironment({
      'alone.mkv': generateLargeContent('a'),
      'copied.mkv': generateLargeContent('b'),
      'linked.mkv': generateLargeContent('c'),
    });
    env.writeFile('backup/copied.mkv', generateLargeContent('b'));
    linkSync(env.resolveSourcePath('linked.mkv'), env.resolvePath('backup/linked.mkv'));
    const listUniqueCopies = async () =>
      (await env.runCliJson('duplicates', '--only-on', 'src')).map(({ copy, elsewhere }) => [
        copy,
        elsewhere,
      ]);
    const [uniqueRow, linkedRow] = [
      [env.resolveSourcePath('alone.mkv'), 'none'],
      [env.resolveSourcePath('linked.mkv'), 'none'],
    ];
    await env.scanSource('backup');
    expect(await listUniqueCopies()).toEqual([
      uniqueRow,
      [env.resolveSourcePath('copied.mkv'), 'probable'],
      linkedRow,
    ]);
    await env.runCli('scan', '--full');
    expect(await listUniqueCopies()).toEqual([uniqueRow, linkedRow]);
  });
});

describe('verify', () => {
  const runVerify = async (env: TestEnvironment, ...args: string[]) => {
    const { status, stdout } = await env.tryCli('verify', '--json', ...args);
    return { status, results: parseJsonLines(stdout) };
  };

  it.each([HEADER_OFFSET, UNSAMPLED_OFFSET, 1.5 * MIB])(
    'reports corruption at byte %i until it is accepted, and serves the intact copy',
    async (offset) => {
      const env = createEnvironment({
        'a/Heat.1995.mkv': generateLargeContent('a'),
        'b/backup.mkv': generateLargeContent('a'),
      });
      await env.scanSource('--full');
      const before = readStoredFiles(env.stateDirectory)[HEAT];
      expect((await runVerify(env)).status).toBe(0);
      env.writeSourceFile('a/Heat.1995.mkv', flipByte(generateLargeContent('a'), offset));
      const damagedResult = {
        path: env.resolveSourcePath('a/Heat.1995.mkv'),
        status: 'damaged',
        expected: hash('sha256', generateLargeContent('a')),
      };
      for (const args of [[], [HEAT]]) {
        expect(await runVerify(env, ...args)).toMatchObject({
          status: 1,
          results: [damagedResult, { status: 'ok' }],
        });
        await env.runCli('scan', '--full');
        await env.runCli('forget');
      }
      expect(readStoredFiles(env.stateDirectory)[HEAT]).toEqual(before);
      expect((await env.runCliJson('ls', HEAT))[0].copies).toEqual([env.resolveSourcePath('b/backup.mkv')]);
      await env.runCli('verify', '--accept', env.resolveSourcePath('a/Heat.1995.mkv'));
      expect((await runVerify(env)).status).toBe(0);
    },
  );

  it('keeps the last good hash after a second corruption, and reports ok once the file is restored', async () => {
    const env = createEnvironment({ 'Heat.1995.mkv': generateLargeContent('a') });
    await env.scanSource('--full');
    for (const offset of [UNSAMPLED_OFFSET, UNSAMPLED_OFFSET + 1]) {
      env.writeSourceFile('Heat.1995.mkv', flipByte(generateLargeContent('a'), offset));
      expect((await runVerify(env)).results).toMatchObject([
        { status: 'damaged', expected: hash('sha256', generateLargeContent('a')) },
      ]);
    }
    env.writeSourceFile('Heat.1995.mkv', generateLargeContent('a'));
    expect(await runVerify(env)).toMatchObject({ status: 0 });
    expect(await env.runCliJson('ls')).toMatchObject([
      { path: HEAT, hashes: { sha256: hash('sha256', generateLargeContent('a')) } },
    ]);
  });

  it('distinguishes edited and missing files from corruption, and checks a CRC32 in the file name', async () => {
    const validCrcName = `[Grp] Show - 01 [${crc32(generateBytes('one')).toString(16).padStart(8, '0').toUpperCase()}].mkv`;
    const env = createEnvironment({
      [validCrcName]: generateBytes('one'),
      '[Grp] Show - 02 [1234ABCD].mkv': 'two',
      'edited.mkv': 'old',
      'gone.mkv': 'gone',
    });
    await env.scanSource('--full');
    env.writeSourceFile('edited.mkv', 'new', new Date('2021-01-01'));
    const verification = await runVerify(env);
    expect(verification.results.map(({ status }) => status)).toEqual(['ok', 'wrong-crc32', 'edited', 'ok']);
    rmSync(env.resolveSourcePath('gone.mkv'));
    expect(await runVerify(env, 'Unsorted/src/gone.mkv')).toMatchObject({
      status: 1,
      results: [{ status: 'unreadable' }],
    });
  });

  it('compares every file with its state before the command, although the first change causes a rescan', async () => {
    const env = createEnvironment(['a.mkv', 'b.mkv', 'c.mkv', 'd/deleted.mkv', 'e.mkv', 'f.mkv']);
    linkSync(env.resolveSourcePath('b.mkv'), env.resolveSourcePath('b-link.mkv'));
    await env.scanSource('--full');
    env.writeSourceFile('unhashed.mkv', 'unhashed');
    await env.scanSource();
    for (const name of ['a.mkv', 'b.mkv', 'e.mkv', 'unhashed.mkv'])
      env.writeSourceFile(name, `edited ${name}`, new Date('2021-01-01'));
    rmSync(env.resolveSourcePath('c.mkv'));
    rmSync(env.resolveSourcePath('d'), { recursive: true });
    const { status, results } = await runVerify(env);
    expect(
      Object.fromEntries(
        results.map(({ path, status }) => [relative(env.resolveSourcePath(''), path), status]),
      ),
    ).toEqual({
      'a.mkv': 'edited',
      'b.mkv': 'edited',
      'b-link.mkv': 'edited',
      'c.mkv': 'unreadable',
      'd/deleted.mkv': 'unreadable',
      'e.mkv': 'edited',
      'f.mkv': 'ok',
      'unhashed.mkv': 'new',
    });
    expect(status).toBe(1);
  });

  it('--oldest covers the whole library over successive runs', async () => {
    const env = createEnvironment(['a.mkv', 'b.mkv', 'c.mkv', 'd.mkv']);
    await env.scanSource('--full');
    const verifyOldestHalf = async () =>
      (await runVerify(env, '--oldest', '50%')).results.map(({ path }) => path);
    expect(new Set([...(await verifyOldestHalf()), ...(await verifyOldestHalf())]).size).toBe(4);
    expect(await verifyOldestHalf()).toHaveLength(2);
  });
});

describe('checksums', () => {
  it.each([
    ['sha256', 'sha256sum', ['-c']],
    ['md5', 'md5sum', ['-c']],
    ['crc32', 'rhash', ['--sfv', '-c']],
  ])('in %s are accepted by %s, which then detects a change', async (algorithm, program, args) => {
    const specialNames =
      program === 'rhash' ? ['a  b.mkv', 'x 1234ABCD.mkv'] : ['line\nbreak.mkv', 'back\\slash.mkv'];
    const env = createEnvironment(['Amélie 2001.mkv', '; not a comment.mkv', ...specialNames]);
    await env.scanSource();
    expect(await env.tryCli('checksums')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/4 files left out.*scan --full/),
    });
    await env.scanSource('--full');
    const checksumFile = env.writeFile('list.sfv', await env.runCli('checksums', '--algo', algorithm));
    const result = await tryCommand([program, ...args, checksumFile]);
    expect([result.status, result.stdout.match(/ OK *$/gm)?.length]).toEqual([
      0,
      program === 'rhash' ? 5 : 4,
    ]);
    env.writeSourceFile('Amélie 2001.mkv', 'changed');
    expect((await tryCommand([program, ...args, checksumFile])).status).toBe(1);
  });

  it('omits a name that SFV cannot represent, and reports it', async () => {
    const env = createEnvironment(['line\nbreak.mkv']);
    await env.scanSource('--full');
    expect(await env.tryCli('checksums', '--algo', 'sfv')).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/line break/),
    });
  });

  it('--tree prints the paths in the mount', async () => {
    const env = createEnvironment({ 'Heat.1995.mkv': 'heat', 'copy.mkv': 'heat' });
    await env.scanSource('--full');
    expect(await env.runCli('checksums', '--tree')).toBe(`${hash('sha256', 'heat')}  ${HEAT}\n`);
  });
});

describe('any stored CID', () => {
  it('is accepted as a target, except a CRC32', async () => {
    const env = createEnvironment(['Heat.1995.mkv']);
    env.writeConfig('hashes = ["sha1", "md5", "crc32"]');
    await env.scanSource('--full');
    env.writeConfig('hashes = ["sha1", "md5", "crc32", "blake3", "sha3-256", "bt2-root"]');
    await env.scanSource('--full');
    const { crc32: crc32Cid, ...cids } = (await env.runCliJson('info', HEAT))[0].cids;
    expect(Object.keys(cids)).toHaveLength(7);
    for (const cid of Object.values<string>(cids)) expect(await env.runCli('ls', cid)).toBe(`${HEAT}\n`);
    expect((await env.tryCli('ls', crc32Cid)).status).toBe(1);
  });
});
