import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { deleteCatalog } from '../support/corrections.ts';
import {
  createEnvironment,
  createScannedEnvironment,
  flipByte,
  generateBytes,
  generateLargeContent,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { readStoredFiles } from '../support/stored-tree.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const HEAT_FIELDS = ['title=Heat', 'year=1995'];

describe('set', () => {
  it('accepts a source path, a library path or a CID, and unset reverts it', async () => {
    const env = await createScannedEnvironment(['abc.mkv', 'abc.en.srt']);
    const before = readStoredFiles(env.stateDirectory);
    const { id } = (await env.runCliJson('ls', 'Unsorted/src/abc.mkv'))[0];
    for (const target of ['src/abc.mkv', '/Unsorted/src/abc.mkv', id]) {
      await env.runCli('set', target, ...HEAT_FIELDS);
      expect(await env.listPaths()).toEqual(['Movies/Heat (1995)/Heat (1995).en.srt', HEAT]);
      await env.runCli('unset', HEAT);
      expect(readStoredFiles(env.stateDirectory)).toEqual(before);
    }
  });

  it('is visible in the mount when the command returns', async () => {
    const env = createEnvironment(['abc.mkv']);
    await env.mountAndScan();
    await expect(readFile(env.resolveMountPath(HEAT))).rejects.toThrow('ENOENT');
    await env.runCli('set', 'mnt/Unsorted/src/abc.mkv', ...HEAT_FIELDS);
    expect(await readFile(env.resolveMountPath(HEAT))).toEqual(generateBytes('abc.mkv'));
  });

  it('renumbers and retitles a whole directory, on top of earlier corrections', async () => {
    const env = await createScannedEnvironment([
      'voyage.S01E13.mkv',
      'voyage.S01E14E15.mkv',
      'voyage.S01E13.en.srt',
    ]);
    await env.runCli('set', 'Shows/Voyage/Season 01', 'season=2', 'episode=-12');
    await env.runCli('set', 'Shows/Voyage', 'Title= VOYAGE ', 'year=2001');
    expect(await env.listPaths()).toEqual(
      ['S02E01.en.srt', 'S02E01.mkv', 'S02E02-E03.mkv'].map(
        (suffix) => `Shows/VOYAGE (2001)/Season 02/VOYAGE (2001) - ${suffix}`,
      ),
    );
  });

  it('changes the kind, or moves a file to Unsorted', async () => {
    const env = await createScannedEnvironment([
      'Italy.2019.mp4',
      'Show.S01E01.mkv',
      'Pilot.2003.mkv',
      'Pilot.2003.sample.mkv',
    ]);
    await env.runCli('set', 'src/Italy.2019.mp4', 'kind=unsorted');
    await env.runCli('set', 'src/Show.S01E01.mkv', 'kind=movie', ...HEAT_FIELDS);
    await env.runCli('set', 'src/Pilot.2003.mkv', 'season=0', 'episode=1');
    await env.runCli('set', 'src/Pilot.2003.sample.mkv', 'title=../../Up/Here');
    expect(await env.listPaths()).toEqual([
      expect.stringMatching(/^Movies\/[^/.][^/]*Up-Here \(2003\)\/[^/]+\.mkv$/),
      HEAT,
      'Shows/Pilot (2003)/Season 00/Pilot (2003) - S00E01.mkv',
      'Unsorted/src/Italy.2019.mp4',
    ]);
  });

  it('moves only the targeted entry of a content that has two', async () => {
    const env = await createScannedEnvironment({
      'Heet.1995.mkv': 'same',
      'Heists.S00E01.mkv': 'same',
      'abc.mkv': 'same',
    });
    await env.runCli('set', 'Movies/Heet (1995)', 'title=Heat');
    expect(await env.listPaths()).toEqual([HEAT, 'Shows/Heists/Season 00/Heists - S00E01.mkv']);
  });

  it.each([
    [['Movies', 'year=soon'], 2, /year=soon cannot be used; give a year/],
    [['Movies', 'colour=red'], 2, /no key "colour"/],
    [['Movies', 'title='], 2, /needs title=/],
    [['Movies', 'season=1'], 2, /needs episode= or date=/],
    [['Movies', 'album=Tides'], 2, /means nothing for kind=movie/],
    [['Shows', 'episode=3'], 2, /give an offset/],
    [['Shows', 'episode=-2'], 2, /S01E01.mkv: episode=-2 cannot be used/],
    [['Shows', 'date=2020-02-30'], 2, /give a date/],
    [['Movies'], 2, /expected a target and at least one KEY=VALUE/],
    [['', 'year=2000'], 2, /empty argument/],
    [['Movies', 'nowhere.mkv', 'year=2000'], 1, /nowhere.mkv is not in the library/],
  ])('rejects %j and changes nothing', async (args, status, message) => {
    const env = await createScannedEnvironment(['Heat.1995.mkv', 'Show.S01E01.mkv', 'Show.S01E02.mkv']);
    const before = readStoredFiles(env.stateDirectory);
    expect(await env.tryCli('set', ...args)).toEqual({
      status,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(readStoredFiles(env.stateDirectory)).toEqual(before);
    expect(readdirSync(env.stateDirectory)).not.toContain('corrections.jsonl');
  });
});

describe('a correction', () => {
  it('survives a rename, a content change and the loss of the catalog', async () => {
    const env = await createScannedEnvironment({
      'abc.mkv': generateLargeContent('a'),
      'other.mkv': 'other',
    });
    await env.runCli('set', 'src/abc.mkv', ...HEAT_FIELDS);
    await env.runCli('set', 'src/other.mkv', 'year=2000');
    await env.runCli('unset', 'src/other.mkv');
    const expected = [HEAT, 'Unsorted/src/other.mkv'];
    renameSync(env.resolveSourcePath('abc.mkv'), env.resolveSourcePath('Ran.1985.mkv'));
    expect(await env.scanSource().then(() => env.listPaths())).toEqual(expected);
    env.writeSourceFile('Ran.1985.mkv', generateLargeContent('b'), new Date('2021-01-01'));
    expect(await env.scanSource('--full').then(() => env.listPaths())).toEqual(expected);
    appendFileSync(join(env.stateDirectory, 'corrections.jsonl'), '{"id":"cut short by a cra');
    deleteCatalog(env.stateDirectory);
    expect(await env.scanSource('--full').then(() => env.listPaths())).toEqual(expected);
  });

  it.each(['a', 'b'])(
    'stays with its target copy in directory %s when full hashes split the content',
    async (directory) => {
      const env = await createScannedEnvironment({
        'a/x.mkv': generateLargeContent('a'),
        'b/x.mkv': flipByte(generateLargeContent('a'), UNSAMPLED_OFFSET),
      });
      await env.runCli('set', `src/${directory}/x.mkv`, ...HEAT_FIELDS);
      for (let round = 0; round < 2; round++) {
        await env.scanSource('--full');
        expect(await env.runCliJson('ls')).toMatchObject([
          { path: HEAT, copies: [env.resolveSourcePath(`${directory}/x.mkv`)] },
          { path: expect.stringMatching(/^Unsorted/) },
        ]);
        deleteCatalog(env.stateDirectory);
      }
    },
  );

  it('is rewritten to the journal if the journal is deleted', async () => {
    const env = await createScannedEnvironment(['abc.mkv']);
    await env.runCli('set', 'src/abc.mkv', ...HEAT_FIELDS);
    rmSync(join(env.stateDirectory, 'corrections.jsonl'));
    await env.scanSource();
    expect(readFileSync(join(env.stateDirectory, 'corrections.jsonl'), 'utf8')).toContain('"title":"Heat"');
  });
});

describe('import', () => {
  async function exportCorrections() {
    const env = await createScannedEnvironment(['a.mkv', 'b.mkv']);
    await env.runCli('set', 'src/a.mkv', 'title=Léon', 'year=1994');
    await env.runCli('set', 'src/b.mkv', ...HEAT_FIELDS);
    return env.runCli('export');
  }

  it('accepts an export in any encoding, line ending or Unicode form, before or after a scan', async () => {
    const text = await exportCorrections();
    const variants = [
      text,
      `\ufeff\r\n${text.replaceAll('\n', '\r\n\r\n')}`,
      text.normalize('NFD').trimEnd(),
      Buffer.from(`\ufeff${text}`, 'utf16le'),
    ];
    for (const [index, variant] of variants.entries()) {
      const env = createEnvironment(['a.mkv', 'b.mkv']);
      if (index % 2) await env.scanSource();
      await env.runCli('import', env.writeFile('saved.jsonl', variant));
      expect(await env.scanSource().then(() => env.listPaths())).toEqual([
        HEAT,
        'Movies/Léon (1994)/Léon (1994).mkv',
      ]);
    }
  });

  it('imports nothing from a file with an invalid line, and reports the line number', async () => {
    const env = await createScannedEnvironment(['a.mkv', 'b.mkv']);
    const file = env.writeFile(
      'saved.jsonl',
      (await exportCorrections()).replace('"year":1995', '"year":"soon"'),
    );
    expect(await env.tryCli('import', file)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/line 2: properties.year.*nothing was imported/),
    });
    expect(await env.runCli('export')).toBe('');
  });
});
