import { renameSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { createLibrary, openLibrary } from '../support/corrections.ts';
import { createScannedEnvironment, flipByte, generateLargeContent, HEADER_OFFSET } from '../support/index.ts';

const getBaseNames = (library) => library.listPaths().map((path) => path.split('/').at(-1));
const getNumbers = (library) => getBaseNames(library).map((name) => name.replace(/^.*? - |\.mkv$/g, ''));
const listEpisodes = (...numbers) => numbers.map((number) => `tv/Voyage.${number}.mkv`);

describe('a correction of a whole work', () => {
  it('applies to later files, also after a second correction, an export and the loss of the catalog', async () => {
    const library = await createLibrary(listEpisodes('S01E01'));
    library.setFields('tv/', 'title=Odyssey');
    await library.addFiles(listEpisodes('S01E02'));
    library.setFields('tv/', 'title=The Odyssey', 'year=2001', 'tvdb=7');
    await library.addFiles([...listEpisodes('S02E01'), 'Odyssey.S02E02.mkv', 'Voyager.S01E01.mkv']);
    const expected = [
      ...['S01E01', 'S01E02', 'S02E01', 'S02E02'].map((number) => `The Odyssey (2001) - ${number}.mkv`),
      'Voyager - S01E01.mkv',
    ];
    expect(getBaseNames(library)).toEqual(expected);
    expect(JSON.parse(library.indexer.getCopy('tv/Voyage.S02E01.mkv').details).properties.ids).toEqual({
      tvdb: '7',
    });
    const other = await openLibrary(library.env, library.env.resolvePath('other'));
    other.importText(library.exportText());
    expect(getBaseNames(other)).toEqual(expected);
    expect(getBaseNames(await library.rebuildCatalog())).toEqual(expected);
  });

  it('applies to later versions of a movie and tracks of an album, but not to a namesake', async () => {
    const library = await createLibrary([
      'Heet.1995.mkv',
      'Nora/Tydes/01 - Ebb.flac',
      'a/Doctor.Who.1963.S01E01.mkv',
      'Doctor.Who.2005.S01E01.mkv',
    ]);
    library.setFields('Heet.1995.mkv', 'title=Heat');
    library.setFields('Nora/', 'album=Tides');
    library.setFields('a/', 'title=Classic Who');
    await library.addFiles([
      'Heet.1995.720p.mkv',
      'Heet.2010.mkv',
      'Nora/Tydes/02 - Flow.flac',
      'Doctor.Who.1963.S01E02.mkv',
      'Doctor.Who.2005.S01E02.mkv',
    ]);
    expect(
      library.listPaths().map((path) =>
        path
          .split('/')
          .slice(1, path.startsWith('Music') ? 3 : 2)
          .join('/'),
      ),
    ).toEqual(
      ['Heat (1995)', 'Heat (1995)', 'Heet (2010)', 'Nora/Tides', 'Nora/Tides'].concat(
        Array(2).fill('Classic Who (1963)'),
        Array(2).fill('Doctor Who (2005)'),
      ),
    );
  });

  it('is not inferred from a part of a series, or from one mislabelled file', async () => {
    const library = await createLibrary([
      ...listEpisodes('S01E01', 'S01E02'),
      'Alien.1979.mkv',
      'Lost.S01E01.mkv',
    ]);
    library.setFields('tv/Voyage.S01E01.mkv', 'title=Other');
    library.setFields('Lost.S01E01.mkv', 'title=Lust');
    library.setFields('Alien.1979.mkv', 'title=Heat', 'year=1986');
    library.setFields('Alien.1979.mkv', 'year=1995');
    expect(library.indexer.catalog.rules.listRules()).toEqual([]);
  });

  it('is removed by unset, for one file or for all', async () => {
    const library = await createLibrary(listEpisodes('S01E01', 'S01E02'));
    library.setFields('tv/', 'title=Odyssey');
    await library.addFiles(listEpisodes('S01E03', 'S01E04', 'S01E05'));
    const oldExport = library.exportText();
    library.setFields('tv/Voyage.S01E04.mkv', 'episode=9');
    for (const path of listEpisodes('S01E01', 'S01E03', 'S01E04')) library.unsetFields(path);
    const getTitles = (each) => getBaseNames(each).map((name) => name[0] + name.at(-5));
    expect(getTitles(library)).toEqual(['O2', 'O4', 'O5', 'V1', 'V3']);
    library.unsetFields('tv/');
    library.importText(oldExport);
    await library.addFiles(listEpisodes('S01E06'));
    expect(getTitles(library)).toEqual(['V1', 'V2', 'V3', 'V4', 'V5', 'V6']);
    expect(library.indexer.catalog.rules.listRules()).toEqual([]);
  });
});

describe('set --rule', () => {
  it('renumbers one season from the target on, and stacks with other corrections', async () => {
    const library = await createLibrary(listEpisodes('S01E24', 'S01E25', 'S01E26'));
    library.setFields('tv/', 'title=Odyssey');
    library.addRule('tv/Voyage.S01E25.mkv', 'season=2', 'episode=-24');
    await library.addFiles(listEpisodes('S01E23', 'S01E37', 'S05E30'));
    library.addRule('tv/Voyage.S01E37.mkv', 'season=3', 'episode=1');
    library.setFields('tv/Voyage.S01E26.mkv', 'episode=+1');
    await library.addFiles(listEpisodes('S01E38E39'));
    const expected = ['S01E23', 'S01E24', 'S02E01', 'S02E03', 'S03E01', 'S03E02-E03', 'S05E30'];
    expect(getNumbers(library)).toEqual(expected);
    expect(library.indexer.library.relayoutFiles({ dryRun: true })).toEqual([]);
    expect((await library.rebuildCatalog()).listPaths()).toEqual(library.listPaths());
  });

  it('shifts each file once, and is removed by unset of its target', async () => {
    const library = await createLibrary(listEpisodes('S01E05', 'S01E06'));
    library.addRule('tv/Voyage.S01E05.mkv', 'episode=+1');
    await library.addFiles(listEpisodes('S01E07'));
    library.setFields('tv/Voyage.S01E06.mkv', 'resolution=720p');
    library.unsetFields('tv/Voyage.S01E06.mkv');
    expect(getNumbers(library)).toEqual(['S01E06', 'S01E07', 'S01E08']);
    library.unsetFields('tv/Voyage.S01E05.mkv');
    expect(getNumbers(library)).toEqual(['S01E05', 'S01E06', 'S01E07']);
  });

  it('on a source directory covers all that is or arrives in it, where the values are valid', async () => {
    const library = await createLibrary(['tv/Voyage.S01E25.mkv', 'tv2/Voyage.S01E40.mkv']);
    library.addRule('tv/', 'season=2', 'episode=-24');
    await library.addFiles(['tv/new/Other.S01E26.mkv', 'tv/Heat.1995.mkv', 'tv/Voyage.S01E03.mkv']);
    expect(getNumbers(library)).toEqual(['Heat (1995)', 'S02E02', 'S01E03', 'S01E40', 'S02E01']);
    library.unsetFields('tv/');
    expect(getNumbers(library)).toEqual(['Heat (1995)', 'S01E26', 'S01E03', 'S01E25', 'S01E40']);
  });

  it.each([
    ['tv/Voyage.S01E05.mkv', 'episode=-6', /leaves every file an episode number/],
    ['tv/Voyage.S01E05.mkv', 'hidden=true', /omit --rule/],
    ['tv/', 'episode=3', /give an offset/],
    ['tv/', 'year=soon', /give a year/],
    ['clip.mkv', 'season=2', /needs a numbered episode/],
  ])('rejects %s %s', async (target, pair, message) => {
    const library = await createLibrary([...listEpisodes('S01E05'), 'clip.mkv']);
    expect(() => library.addRule(target, pair)).toThrow(message);
    expect(library.exportText()).toBe('');
  });

  it('works through set, rules and unset, and --dry-run changes nothing', async () => {
    const env = await createScannedEnvironment(listEpisodes('S01E25'));
    const args = ['set', '--rule', 'src/tv', 'season=2', 'episode=-24'];
    const moves = [{ from: (await env.listPaths())[0], to: 'Shows/Voyage/Season 02/Voyage - S02E01.mkv' }];
    expect(await env.runCliJson(...args, '--dry-run')).toEqual(moves);
    expect(await env.runCliJson(...args)).toEqual(moves);
    const rules = await env.runCliJson('rules');
    expect(rules).toMatchObject([{ scope: 'directory', typed: { season: '2', episode: '-24' } }]);
    expect(await env.runCli('rules')).toBe(
      `${rules[0].id}  files in ${env.sourceDirectory}/tv/: season=2 episode=-24\n`,
    );
    expect(await env.runCliJson('unset', rules[0].id)).toEqual([{ from: moves[0].to, to: moves[0].from }]);
  });
});

describe('hidden and main', () => {
  it('hidden follows the content, takes its subtitles along, and does not fix its title', async () => {
    const library = await createLibrary(['Heat.1995.mkv', 'Heat.1995.en.srt', 'clip.mkv']);
    const inodes = library.indexer.getInodesByPath();
    library.setFields('Heat.1995.mkv', 'hidden=true');
    expect(library.listPaths()).toEqual(['Unsorted/src/clip.mkv']);
    library.setFields('Heat.1995.mkv', 'hidden=false');
    expect(library.indexer.getInodesByPath()).toEqual(inodes);

    library.setFields('clip.mkv', 'Hidden=TRUE');
    renameSync(library.env.resolveSourcePath('clip.mkv'), library.env.resolveSourcePath('Ran.1985.mkv'));
    await library.indexer.scanSource({ settleSeconds: 0 });
    expect(library.listPaths()).toHaveLength(2);
    const rebuilt = await library.rebuildCatalog();
    expect(rebuilt.listPaths()).toHaveLength(2);
    expect(rebuilt.unsetFields('Ran.1985.mkv').moves).toEqual([
      { from: null, to: 'Movies/Ran (1985)/Ran (1985).mkv' },
    ]);
  });

  it('hidden also takes the subtitles of an unsorted file along', async () => {
    const library = await createLibrary(['clip.mkv', 'clip.en.srt']);
    const inodes = library.indexer.getInodesByPath();
    library.setFields('clip.mkv', 'hidden=true');
    expect(library.listPaths()).toEqual([]);
    library.unsetFields('clip.mkv');
    expect(library.indexer.getInodesByPath()).toEqual(inodes);
  });

  it('hidden survives hashing and an edit of the file', async () => {
    const bytes = generateLargeContent('heat');
    const library = await createLibrary({ 'Heat.1995.mkv': bytes });
    library.setFields('Heat.1995.mkv', 'hidden=true');
    await library.indexer.createScheduler().scheduler.drainQueue([1], { fullHash: 'always' });
    library.env.writeSourceFile('Heat.1995.mkv', flipByte(bytes, HEADER_OFFSET), new Date('2021-01-01'));
    await library.indexer.scanSource();
    expect(library.listPaths()).toEqual([]);
    library.unsetFields('Heat.1995.mkv');
    expect(library.listPaths()).toEqual(['Movies/Heat (1995)/Heat (1995).mkv']);
  });

  it("hiding one episode keeps the series' artwork", async () => {
    const library = await createLibrary(['Show/Show.S01E01.mkv', 'Show/Show.S01E02.mkv', 'Show/poster.jpg']);
    for (const [hidden, listed] of [
      [1, 2],
      [2, 1],
    ]) {
      library.setFields(`Show/Show.S01E0${hidden}.mkv`, 'hidden=true');
      expect(getBaseNames(library)).toEqual([`Show - S01E0${listed}.mkv`, 'poster.jpg']);
      library.setFields('Show/', 'hidden=true');
      expect(library.listPaths()).toEqual([]);
      library.unsetFields('Show/');
    }
  });

  it('main gives a version and its subtitles the plain name, also in a new catalog', async () => {
    const library = await createLibrary(['Heat.1995.2160p.mkv']);
    await library.addFiles(['Heat.1995.720p.mkv', 'Heat.1995.720p.en.srt', 'Heat.1995.1080p.mkv']);
    library.setFields('Heat.1995.1080p.mkv', 'main=true');
    library.setFields('Heat.1995.720p.mkv', 'main=true');
    const expected = [' - 1080p.mkv', ' - 2160p.mkv', '.en.srt', '.mkv'].map(
      (suffix) => `Heat (1995)${suffix}`,
    );
    expect(getBaseNames(library)).toEqual(expected);
    expect(library.indexer.library.relayoutFiles({ dryRun: true })).toEqual([]);
    expect(getBaseNames(await library.rebuildCatalog())).toEqual(expected);
    expect(() => library.setFields('Heat.1995.720p.mkv', 'main=maybe')).toThrow('give true or false');
  });

  it('ls --hidden lists a path that set accepts', async () => {
    const env = await createScannedEnvironment(['Heat.1995.mkv']);
    const files = await env.runCliJson('ls');
    await env.runCli('set', 'Movies/Heat (1995)', 'hidden=true');
    expect(await env.runCliJson('ls', '--hidden')).toEqual(files);
    expect(await env.runCliJson('set', files[0].path, 'hidden=false')).toEqual([
      { from: null, to: files[0].path },
    ]);
  });
});

describe('set', () => {
  it.each([
    ['Amelie', 'Amélie'],
    ['Wall E', 'WALL E'],
    ['Spider Man', 'Spider-Man'],
  ])('changes the spelling %s to %s for the whole work, and keeps its ids', async (oldTitle, title) => {
    const stem = `${oldTitle} (2001) {imdb-tt0211915}/${oldTitle} (2001)`;
    const library = await createLibrary([`${stem}.mkv`, `${stem}.en.srt`, `${stem} - 720p.mkv`]);
    const expected = library.listPaths().map((path) => path.replaceAll(oldTitle, title));
    library.setFields(`${stem}.mkv`, `title=${title}`);
    expect(library.listPaths()).toEqual(expected);
    expect(JSON.parse(library.indexer.getCopy(`${stem}.mkv`).details).properties.ids).toEqual({
      imdb: 'tt0211915',
    });
  });

  it.each([[['episode=5']], [['episode=5', 'date=2020-03-04']], [['season=1', 'episode=5', 'date=']]])(
    'numbers a dated episode with %j',
    async (pairs) => {
      const library = await createLibrary(['Talk.2020.03.04.mkv']);
      library.setFields('Talk.2020.03.04.mkv', ...pairs);
      expect(getNumbers(library)).toEqual(['S01E05']);
      library.setFields('Talk.2020.03.04.mkv', 'episode=5', 'date=2020-03-05');
      expect(getNumbers(library)).toEqual(['2020-03-05']);
    },
  );

  it('turns an extra into a movie or an episode, unless it is corrected with its work', async () => {
    const extras = ['a', 'b', 'c'].map((name) => `Heat (1995)/Featurettes/${name}.mkv`);
    const library = await createLibrary(['Heat (1995)/Heat (1995).mkv', ...extras]);
    library.setFields('Heat (1995)/', 'kind=movie', 'year=1986');
    library.setFields(extras[0], 'kind=movie', 'title=Ran', 'year=1985');
    library.setFields(extras[1], 'title=Show', 'year=', 'season=0', 'episode=2');
    expect(library.listPaths()).toEqual([
      'Movies/Heat (1986)/Featurettes/C.mkv',
      'Movies/Heat (1986)/Heat (1986).mkv',
      'Movies/Ran (1985)/Ran (1985).mkv',
      'Shows/Show/Season 00/Show - S00E02.mkv',
    ]);
  });

  it('gives each episode its plain name when they are shifted one at a time', async () => {
    const paths = listEpisodes('S01E01', 'S01E02.720p', 'S01E03');
    const library = await createLibrary([...paths, 'tv/Voyage.S01E01.en.srt']);
    for (const path of paths) library.setFields(path, 'episode=+1');
    expect(getNumbers(library)).toEqual(['S01E02.en.srt', 'S01E02', 'S01E03', 'S01E04']);
    for (const path of paths.toReversed()) library.unsetFields(path);
    expect(getNumbers(library)).toEqual(['S01E01.en.srt', 'S01E01', 'S01E02', 'S01E03']);
  });
});
