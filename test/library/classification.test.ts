import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  createEnvironment,
  createScannedEnvironment,
  type FileSet,
  generateBytes,
  generateTaggedAudio,
} from '../support/index.ts';

/** Scans `files`, and returns the relative source path of each entry, by entry path. */
async function mapEntriesToSources(files: FileSet, ...flags: string[]) {
  const env = await createScannedEnvironment(files, ...flags);
  const entries = await env.runCliJson('ls');
  return Object.fromEntries(
    entries.map(({ path, copies }) => [path, copies[0].slice(env.sourceDirectory.length + 1)]),
  );
}

const listEntryPaths = async (...args: Parameters<typeof mapEntriesToSources>) =>
  Object.keys(await mapEntriesToSources(...args));

describe('entry names', () => {
  it('are valid on Samba and Windows', async () => {
    expect(
      await listEntryPaths([
        'Alien: Covenant (2017).mkv',
        'Who? (1974).mkv',
        'S.W.A.T.S01E01.mkv',
        'Con.S01E01.mkv',
      ]),
    ).toEqual([
      'Movies/Alien - Covenant (2017)/Alien - Covenant (2017).mkv',
      'Movies/Who (1974)/Who (1974).mkv',
      'Shows/Con_/Season 01/Con - S01E01.mkv',
      'Shows/S.W.A.T/Season 01/S.W.A.T. - S01E01.mkv',
    ]);
  });

  it('keep numeric titles, and take missing properties from parent directories', async () => {
    expect(
      await listEntryPaths([
        '1917.2019.mkv',
        'Blade.Runner.2049.2017.mkv',
        '24.S01E01.mkv',
        '[Grp] Voyage - 1071 [1080p].mkv',
        'Harbour.S05E04.2160p-GRP/a8f3k2.mkv',
        'Meadow (2010)/Season 2/03 - Name.mkv',
        'Nebel/Staffel 2/Folge 3.mkv',
        'phone/VID_20240612_183001.mp4',
      ]),
    ).toEqual([
      'Movies/1917 (2019)/1917 (2019).mkv',
      'Movies/Blade Runner 2049 (2017)/Blade Runner 2049 (2017).mkv',
      'Shows/24/Season 01/24 - S01E01.mkv',
      'Shows/Harbour/Season 05/Harbour - S05E04.mkv',
      'Shows/Meadow (2010)/Season 02/Meadow (2010) - S02E03.mkv',
      'Shows/Nebel/Season 02/Nebel - S02E03.mkv',
      'Shows/Voyage/Season 01/Voyage - S01E1071.mkv',
      'Unsorted/src/phone/VID_20240612_183001.mp4',
    ]);
  });

  it('are truncated to 255 bytes, with the same stem for a video and its subtitle', async () => {
    const title = '長'.repeat(72);
    const paths = await listEntryPaths([
      `a/${title}.2001.mkv`,
      `b/${title}.2001.2160p.mkv`,
      `b/${title}.2001.2160p.pt-BR.forced.srt`,
    ]);
    const names = paths.map((path) => basename(path));
    expect(names.map((name) => name.replace(/^長+/, ''))).toEqual([
      ' (2001) - 2160p.mkv',
      ' (2001) - 2160p.pt-BR.forced.srt',
      ' (2001).mkv',
    ]);
    expect(names[1].startsWith(names[0].slice(0, -3))).toBe(true);
    for (const name of names) expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
  });

  it('get a numeric suffix when two files, or a file and a directory, collide', async () => {
    expect(
      await mapEntriesToSources([
        'a/Heat.1995.mkv',
        'b/heat.1995.mkv',
        'c/Heat.1995.avi',
        'clip.mkv',
        'CLIP.mkv',
        'Clip.mkv/stray.srt',
      ]),
    ).toEqual({
      'Movies/Heat (1995)/Heat (1995).mkv': 'a/Heat.1995.mkv',
      'Movies/Heat (1995)/Heat (1995) - 2.mkv': 'b/heat.1995.mkv',
      'Movies/Heat (1995)/Heat (1995) - 3.avi': 'c/Heat.1995.avi',
      'Unsorted/src/CLIP.mkv': 'CLIP.mkv',
      'Unsorted/src/clip - 2.mkv': 'clip.mkv',
      'Unsorted/src/Clip - 3.mkv/stray.srt': 'Clip.mkv/stray.srt',
    });
  });
});

describe('a series', () => {
  it('has one directory for all spellings of its title, unless countries or years conflict', async () => {
    expect(
      await listEntryPaths([
        'a/The.Office.S01E01.mkv',
        'b/the.office.s01e02.mkv',
        'c/The.Office.UK.S01E01.mkv',
        'd/Doctor.Who.2005.S01E01.mkv',
        'e/Doctor Who - S01E02.mkv',
        'f/Doctor.Who.1963.S01E01.mkv',
      ]),
    ).toEqual([
      'Shows/Doctor Who/Season 01/Doctor Who - S01E02.mkv',
      'Shows/Doctor Who (1963)/Season 01/Doctor Who (1963) - S01E01.mkv',
      'Shows/Doctor Who (2005)/Season 01/Doctor Who (2005) - S01E01.mkv',
      'Shows/The Office/Season 01/The Office - S01E01.mkv',
      'Shows/The Office/Season 01/The Office - S01E02.mkv',
      'Shows/The Office (UK)/Season 01/The Office (UK) - S01E01.mkv',
    ]);
  });

  it('keeps its directory when a later file adds the year', async () => {
    const env = createEnvironment(['Harbour.S01E01.mkv']);
    await env.scanSource();
    env.writeSourceFile('Harbour.2019.S01E02.mkv');
    await env.scanSource();
    expect(await env.listPaths()).toEqual([
      'Shows/Harbour/Season 01/Harbour - S01E01.mkv',
      'Shows/Harbour/Season 01/Harbour - S01E02.mkv',
    ]);
  });
});

describe('a movie', () => {
  it('has its extras in its directory, and its sample excluded', async () => {
    expect(
      await listEntryPaths([
        'Film.1968/Film.1968.mkv',
        'Film.1968/Featurettes/Making.mkv',
        'Film.1968/Sample/s.mkv',
        'Free.Samples.2012.mkv',
        'Toons.S01E36.mkv',
      ]),
    ).toEqual([
      'Movies/Film (1968)/Featurettes/Making.mkv',
      'Movies/Film (1968)/Film (1968).mkv',
      'Movies/Free Samples (2012)/Free Samples (2012).mkv',
      'Shows/Toons/Season 01/Toons - S01E36.mkv',
    ]);
  });

  it('has its versions and parts in one directory', async () => {
    expect(
      await listEntryPaths([
        'Heat.1995.1080p.mkv',
        'Heat.1995.2160p.mkv',
        'Ran.1985/CD1/a.avi',
        'Ran.1985/CD2/b.avi',
      ]),
    ).toEqual([
      'Movies/Heat (1995)/Heat (1995) - 1080p.mkv',
      'Movies/Heat (1995)/Heat (1995).mkv',
      'Movies/Ran (1985)/Ran (1985) - part1.avi',
      'Movies/Ran (1985)/Ran (1985) - part2.avi',
    ]);
  });

  it('keeps each disc complete even if files are identical, and lists a duplicate disc once', async () => {
    const createDiscFiles = (directory: string, seed: string) => ({
      [`${directory}/VIDEO_TS/VIDEO_TS.IFO`]: 'menu',
      [`${directory}/VIDEO_TS/VIDEO_TS.BUP`]: 'menu',
      [`${directory}/VIDEO_TS/VTS_01_1.VOB`]: generateBytes(seed),
    });
    expect(
      await mapEntriesToSources({
        ...createDiscFiles('a/Ran.1985', 'pal'),
        ...createDiscFiles('b/Ran.1985', 'ntsc'),
        ...createDiscFiles('c/Ran (1985)', 'pal'),
      }).then(Object.keys),
    ).toEqual(
      ['Ran (1985)/VIDEO_TS', 'Ran (1985) - 2/VIDEO_TS'].flatMap((directory) =>
        ['VIDEO_TS.BUP', 'VIDEO_TS.IFO', 'VTS_01_1.VOB'].map((name) => `Movies/${directory}/${name}`),
      ),
    );
  });

  it('gets an entry for each confident name of its content, and none for a less confident name', async () => {
    const bytes = generateBytes('film');
    expect(
      await listEntryPaths({
        'a.mkv': bytes,
        'b/Heat.1080p.BluRay.x264.mkv': bytes,
        'c/Heat.1995.mkv': bytes,
        'd/Heists.S00E01.mkv': bytes,
      }),
    ).toEqual(['Movies/Heat (1995)/Heat (1995).mkv', 'Shows/Heists/Season 00/Heists - S00E01.mkv']);
  });
});

describe('sidecars', () => {
  it('are matched across Unicode normalization forms, and listed in NFC', async () => {
    expect(await listEntryPaths(['Amélie.2001.mkv', 'Amélie.2001.en.srt'.normalize('NFD')])).toEqual([
      'Movies/Amélie (2001)/Amélie (2001).en.srt',
      'Movies/Amélie (2001)/Amélie (2001).mkv',
    ]);
  });

  it('are matched from Subs directories, and stay unsorted if several videos could own them', async () => {
    expect(
      await mapEntriesToSources([
        'Film.1999/Film.1999.mkv',
        'Film.1999/Film.1999.idx',
        'Film.1999/Film.1999.sub',
        'Film.1999/Subs/2_English.srt',
        'Film.1999/Subs/3_English.srt',
        'Pack/Show.S01E01.mkv',
        'Pack/Show.S01E02.mkv',
        'Pack/English.srt',
        'Pack/Subs/Show.S01E01/2_English.srt',
      ]),
    ).toEqual({
      'Movies/Film (1999)/Film (1999).mkv': 'Film.1999/Film.1999.mkv',
      'Movies/Film (1999)/Film (1999).idx': 'Film.1999/Film.1999.idx',
      'Movies/Film (1999)/Film (1999).sub': 'Film.1999/Film.1999.sub',
      'Movies/Film (1999)/Film (1999).en.srt': 'Film.1999/Subs/2_English.srt',
      'Movies/Film (1999)/Film (1999).2.en.srt': 'Film.1999/Subs/3_English.srt',
      'Shows/Show/Season 01/Show - S01E01.mkv': 'Pack/Show.S01E01.mkv',
      'Shows/Show/Season 01/Show - S01E01.en.srt': 'Pack/Subs/Show.S01E01/2_English.srt',
      'Shows/Show/Season 01/Show - S01E02.mkv': 'Pack/Show.S01E02.mkv',
      'Unsorted/src/Pack/English.srt': 'Pack/English.srt',
    });
  });

  it('are listed beside each owner, even with identical content', async () => {
    const sidecars = { 'poster.jpg': 'same', 'Subs/English.srt': 'credit' };
    const directories = Array.from({ length: 150 }, (_, index) => `Film.${1900 + index}`);
    const files = directories.flatMap((directory) =>
      Object.entries({ ...sidecars, 'film.mkv': directory }).map(([name, bytes]) => [
        `${directory}/${name}`,
        bytes,
      ]),
    );
    const paths = await listEntryPaths(Object.fromEntries(files.slice(0, 360)));
    expect(
      paths.filter((path) => /^Movies\/Film \(\d+\)\/(poster.jpg|Film \(\d+\)\.(mkv|en.srt))$/.test(path)),
    ).toHaveLength(360);
  });

  it('attach to a video that is added later, and return to Unsorted when it is deleted', async () => {
    const env = createEnvironment(['Heat.1995.en.srt', 'other.mkv', 'third.mkv']);
    const scanSubtitlePaths = async () =>
      (await env.scanSource().then(() => env.listPaths())).filter((path) => path.endsWith('.srt'));
    expect(await scanSubtitlePaths()).toEqual(['Unsorted/src/Heat.1995.en.srt']);
    env.writeSourceFile('Heat.1995.mkv');
    expect(await scanSubtitlePaths()).toEqual(['Movies/Heat (1995)/Heat (1995).en.srt']);
    rmSync(env.resolveSourcePath('Heat.1995.mkv'));
    expect(await scanSubtitlePaths()).toEqual(['Unsorted/src/Heat.1995.en.srt']);
  });
});

describe('evidence other than the file name', () => {
  const movieNfo =
    '<movie>\n<title>Léon</title>\n\n<year>1994</year><uniqueid type="tmdb">101</uniqueid>\n</movie>\n';

  it.each([
    ['UTF-8', movieNfo],
    ['a byte-order mark and CRLF', `\ufeff${movieNfo.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${movieNfo}`, 'utf16le')],
    ['decomposed accents', movieNfo.normalize('NFD')],
  ])('an NFO takes precedence over the file name (%s)', async (_, nfo) => {
    expect(
      await listEntryPaths({ 'x/Wrong.2001.mkv': 'video', 'x/Wrong.2001.nfo': nfo }, '--preset', 'jellyfin'),
    ).toEqual([
      'Movies/Léon (1994) [tmdbid-101]/Léon (1994) [tmdbid-101].mkv',
      'Movies/Léon (1994) [tmdbid-101]/Léon (1994) [tmdbid-101].nfo',
    ]);
  });

  it("a directory's NFO applies to its single movie or its series, and not to a directory of several movies", async () => {
    const seriesNfo = '<tvshow><title>Harbour</title><year>2019</year></tvshow>';
    expect(
      await listEntryPaths({
        'a/movie.nfo': movieNfo,
        'a/video.mkv': 'a',
        'b/tvshow.nfo': seriesNfo,
        'b/Season 1/hb.S01E02.mkv': 'b',
        'c/movie.nfo': `${movieNfo} `,
        'c/Ran.1985.mkv': 'c',
        'c/Heat.1995.mkv': 'd',
      }),
    ).toEqual([
      'Movies/Heat (1995)/Heat (1995).mkv',
      'Movies/Léon (1994)/Léon (1994).mkv',
      'Movies/Léon (1994)/movie.nfo',
      'Movies/Ran (1985)/Ran (1985).mkv',
      'Shows/Harbour (2019)/Season 01/Harbour (2019) - S01E02.mkv',
      'Shows/Harbour (2019)/tvshow.nfo',
    ]);
  });

  it('a track is classified by its tags, or by its directories if it has none', async () => {
    const env = createEnvironment(['x/cover.jpg', 'Band/Record (1999)/02 - Song.mp3']);
    const tags = { artist: 'Ana', album: 'Tides', date: 2001, title: 'Ebb', track: 3 };
    env.writeSourceFile('x/a.flac', await generateTaggedAudio('flac', tags));
    await env.scanSource();
    expect(await env.listPaths()).toEqual([
      'Music/Ana/Tides (2001)/03 - Ebb.flac',
      'Music/Ana/Tides (2001)/cover.jpg',
      'Music/Band/Record (1999)/02 - Song.mp3',
    ]);
  });

  it("a source's hint classifies unsorted files at the next scan", async () => {
    const env = createEnvironment(['Heat.mkv']);
    await env.scanSource();
    expect(await env.listPaths()).toEqual(['Unsorted/src/Heat.mkv']);
    env.writeConfig(`[[sources]]\npath = "${env.sourceDirectory}"\nhint = "movies"`);
    await env.scanSource();
    expect(await env.listPaths()).toEqual(['Movies/Heat/Heat.mkv']);
  });
});

describe('previews', () => {
  it('scan --dry-run prints the planned paths and stores nothing', async () => {
    const env = createEnvironment(['Heat.1995.mkv', 'Heat.1995-sample.mkv']);
    expect(await env.scanSource('--dry-run')).toEqual([
      { source: env.resolveSourcePath('Heat.1995-sample.mkv'), path: null },
      { source: env.resolveSourcePath('Heat.1995.mkv'), path: 'Movies/Heat (1995)/Heat (1995).mkv' },
    ]);
    expect((await env.getStatus()).sources).toEqual([]);
  });

  it('a new preset moves nothing until relayout --apply, which also moves sidecars', async () => {
    const env = createEnvironment(['Heat.1995.Extended.mkv', 'Heat.1995.Extended.en.srt', 'Ran.1985.mkv']);
    await env.scanSource();
    const before = await env.listPaths();
    await env.scanSource('--preset', 'plex');
    const [from, to] = [
      'Movies/Heat (1995)/Heat (1995) - Extended',
      'Movies/Heat (1995) {edition-Extended}/Heat (1995) {edition-Extended}',
    ];
    const moves = ['.mkv', '.en.srt'].map((suffix) => ({ from: from + suffix, to: to + suffix }));
    expect(await env.runCliJson('relayout')).toEqual(moves);
    expect(await env.listPaths()).toEqual(before);
    expect(await env.runCliJson('relayout', '--apply')).toEqual(moves);
    expect(await env.listPaths()).toEqual([`${to}.en.srt`, `${to}.mkv`, before[2]]);
    expect(await env.runCliJson('relayout')).toEqual([]);
  });

  it.each([
    ['Heat.1995.mkv', /classified by its name/],
    ['clip.mkv', /midfs set/],
    ['Heat.1995-sample.mkv', /sample/],
    ['notes.txt', /not a video/],
    ['@eaDir/x.mkv', /@eaDir is hidden, is a system file/],
    ['y.mkv.part', /unfinished download/],
  ])('info explains the classification of %s', async (name, expectedReason) => {
    const env = createEnvironment([name]);
    await env.scanSource();
    expect((await env.runCliJson('info', env.resolveSourcePath(name)))[0].why).toMatch(expectedReason);
  });
});
