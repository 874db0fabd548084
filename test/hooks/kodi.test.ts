// All checks against the real Kodi share one instance, which reads the library over the mount and over WebDAV.
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WORKS } from '../providers/works.ts';
import {
  createEnvironment,
  generateMediaFile,
  generateTaggedAudio,
  type TestEnvironment,
} from '../support/index.ts';
import { isolateNetwork, KODI_URL, type KodiClient, startKodi } from '../support/kodi.ts';
import { createMetadataEnvironment } from '../support/metadata.ts';

const TOKEN = 'token-for-the-kodi-test';
const HTTP_ADDRESS = '127.0.0.1:8000';
const DAV_ROOT = `dav://${HTTP_ADDRESS}/dav`;
/** The name needs percent-encoding over WebDAV. */
const MOVIES = 'Films & Cinéma';
const POLL_OPTIONS = { interval: 300, timeout: 60_000 };

const formatConfig = (roots: string[]) => `
settle = 0
preset = "kodi"
http = "${HTTP_ADDRESS}"
templates.movie = "${MOVIES}/{title} ({year})/{title} ({year})"
${roots.map((root) => `[[hooks]]\ntype = "kodi"\nurl = "${KODI_URL}"\nprefix = "${root}"\ndebounce = 0.5`).join('\n')}`;

// With no network, Kodi adds only the videos that have an NFO file.
function writeMovie(env: TestEnvironment, title: string, year: number): void {
  env.writeSourceFile(`${title}.${year}/${title}.${year}.mkv`);
  env.writeSourceFile(
    `${title}.${year}/movie.nfo`,
    `<movie><title>${title}</title><year>${year}</year></movie>`,
  );
}

function writeEpisode(env: TestEnvironment, title: string, episode: number): void {
  const stem = `${title}/${title}.S01E0${episode}`;
  if (episode === 1) env.writeSourceFile(`${title}/tvshow.nfo`, `<tvshow><title>${title}</title></tvshow>`);
  env.writeSourceFile(`${stem}.mkv`);
  env.writeSourceFile(
    `${stem}.nfo`,
    `<episodedetails><title>Part ${episode}</title><season>1</season><episode>${episode}</episode></episodedetails>`,
  );
}

/** Returns the decoded paths relative to `root`, of those `paths` that are below it. */
const listRelativePaths = (paths: string[], root: string) =>
  paths
    .filter((path) => path.startsWith(root))
    .map((path) => decodeURIComponent(path.slice(root.length + 1)))
    .sort();

async function listLibraryFiles(kodi: KodiClient): Promise<string[]> {
  return [...(await kodi.listVideos('Movies')), ...(await kodi.listVideos('Episodes'))].map(
    ({ file }) => file,
  );
}

/** `stem` is a movie's path in the mount, without its extension. */
async function expectExportToMount(
  env: TestEnvironment,
  kodi: KodiClient,
  stem: string,
  sourceNfoPath: string,
) {
  const readSourceNfo = () => readFileSync(env.resolveSourcePath(sourceNfoPath), 'utf8');
  const originalNfo = readSourceNfo();
  await kodi.waitUntilIdle();
  // WebDAV is read-only, and after any failed write Kodi waits for its error dialog to be closed.
  for (const type of ['Movie', 'Episode', 'TVShow', 'MusicVideo'] as const) {
    const idName = `${type.toLowerCase()}id`;
    for (const record of await kodi.listVideos(`${type}s`))
      if (record.file.startsWith(DAV_ROOT))
        await kodi.callMethod(`VideoLibrary.Remove${type}`, { [idName]: record[idName] });
  }
  await kodi.callMethod('VideoLibrary.Export', {
    options: { overwrite: true, images: true, actorthumbs: false },
  });
  const describeFile = async (command: string[], suffix: string) =>
    (await env.tryCommand([...command, env.resolveMountPath(stem + suffix)])).stdout;
  await expect.poll(() => describeFile(['cat'], '.nfo'), POLL_OPTIONS).toContain('<dateadded>');
  await expect
    .poll(() => describeFile(['ffprobe', '-show_streams'], '-poster.jpg'), POLL_OPTIONS)
    .toContain('height=96');
  expect(readSourceNfo()).toBe(originalNfo);
}

/** Returns a second mount, whose NFO files and artwork are all generated. */
async function mountGeneratedMetadata(): Promise<TestEnvironment> {
  const { env } = await createMetadataEnvironment(WORKS, [
    'Salt.and.Iron.1995.mkv',
    'Harbour.Lights.S01E01.mkv',
  ]);
  await env.scanSource('--full');
  await env.startMount();
  return env;
}

async function expectGeneratedMetadata(env: TestEnvironment, kodi: KodiClient) {
  for (const directory of ['Movies/', 'Shows/']) await kodi.scanDirectory(env.resolveMountPath(directory));
  const listRecords = async (type, properties: string[]) =>
    (await kodi.listVideos(type, properties)).filter(({ file }) => file.startsWith(env.mountPoint));
  const matchImage = (name: string) => expect.stringMatching(new RegExp(`^image://%2f.*${name}\\.jpg/$`));
  expect(await listRecords('Movies', ['year', 'plot', 'genre', 'set', 'uniqueid', 'art'])).toMatchObject([
    {
      label: 'Salt & Iron',
      year: 1995,
      plot: 'A <thief> & a smith.',
      genre: ['Crime'],
      set: 'Salt Collection',
      uniqueid: { tmdb: '2' },
      art: { poster: matchImage('poster'), fanart: matchImage('fanart') },
    },
  ]);
  expect(await listRecords('TVShows', ['mpaa', 'art'])).toMatchObject([
    { label: 'Harbour Lights', mpaa: 'TV-PG', art: { poster: matchImage('poster') } },
  ]);
  expect(await listRecords('Episodes', ['title', 'plot'])).toMatchObject([
    { title: 'Arrival', plot: 'The plot of Arrival.' },
  ]);
}

test('Kodi follows the hook, exports to a writable mount, and reads generated metadata', {
  timeout: 400_000,
}, async () => {
  // One file always remains, because an empty source is offline and keeps its entries.
  const env = createEnvironment(['a8f3.mkv']);
  const roots = [env.mountPoint, DAV_ROOT];
  env.variables.MIDFS_TOKEN = TOKEN;
  env.writeConfig(formatConfig(roots));
  // Kodi's source dialog saves credentials in this file.
  env.writeFile(
    'kodi/.kodi/userdata/passwords.xml',
    `<passwords><path><from>${DAV_ROOT}</from><to>dav://kodi:${TOKEN}@${HTTP_ADDRESS}/dav/</to></path></passwords>`,
  );
  const metadataEnv = await mountGeneratedMetadata();
  await isolateNetwork(env);
  const kodi = await startKodi(env, [
    { path: `${env.mountPoint}/${MOVIES}/`, content: 'movies' },
    { path: `${env.mountPoint}/Shows/`, content: 'tvshows' },
    { path: `${DAV_ROOT}/${encodeURIComponent(MOVIES)}/`, content: 'movies' },
    { path: `${DAV_ROOT}/Shows/`, content: 'tvshows' },
    { path: `${env.mountPoint}/Music/`, content: 'music' },
    { path: `${DAV_ROOT}/Music%20Videos/`, content: 'musicvideos' },
    { path: metadataEnv.resolveMountPath('Movies/'), content: 'movies' },
    { path: metadataEnv.resolveMountPath('Shows/'), content: 'tvshows' },
  ]);
  const expectLibrary = (expectedPaths: string[]) =>
    expect
      .poll(async () => {
        const paths = await listLibraryFiles(kodi);
        return roots.map((root) => listRelativePaths(paths, root));
      }, POLL_OPTIONS)
      .toEqual(roots.map(() => expectedPaths.toSorted()));
  const getMoviePath = (name: string) => `${MOVIES}/${name}/${name}.mkv`;
  const getEpisodePath = (title: string, episode: number) =>
    `Shows/${title}/Season 01/${title} - S01E0${episode}.mkv`;

  writeMovie(env, 'Heat', 1995);
  writeEpisode(env, 'Wire', 1);
  const daemon = await env.startMount(['--writable']);
  await expectLibrary([getMoviePath('Heat (1995)'), getEpisodePath('Wire', 1)]);

  // Kodi has now cached the listings of both library directories.
  env.writeSourceFile('Amélie.2001/Amélie.2001-trailer.mkv');
  writeMovie(env, 'Amélie', 2001);
  writeEpisode(env, 'Wire', 2);
  writeEpisode(env, 'Lost', 1);
  const retainedPaths = [getMoviePath('Amélie (2001)'), getEpisodePath('Wire', 1)];
  await expectLibrary([
    ...retainedPaths,
    getMoviePath('Heat (1995)'),
    getEpisodePath('Wire', 2),
    getEpisodePath('Lost', 1),
  ]);
  const trailers = (await kodi.listVideos('Movies', ['trailer'])).map(({ trailer }) => trailer);
  expect(roots.map((root) => listRelativePaths(trailers, root))).toEqual(
    roots.map(() => [`${MOVIES}/Amélie (2001)/Amélie (2001)-trailer.mkv`]),
  );

  const listMusicTitles = async () => {
    const { songs = [] } = await kodi.callMethod('AudioLibrary.GetSongs');
    return [...songs, ...(await kodi.listVideos('MusicVideos'))].map(({ label }) => label).sort();
  };
  for (const title of ['One', 'Two']) {
    env.writeSourceFile(
      `${title}/01.flac`,
      await generateTaggedAudio('flac', { artist: 'Queen', album: title, title }),
    );
    const stem = `${title}/Queen - Clip ${title} (Official Music Video)`;
    env.writeSourceFile(`${stem}.mkv`);
    env.writeSourceFile(
      `${stem}.nfo`,
      `<musicvideo><title>Clip ${title}</title><artist>Queen</artist></musicvideo>`,
    );
    await expect
      .poll(listMusicTitles, POLL_OPTIONS)
      .toEqual(expect.arrayContaining([title, `Clip ${title}`]));
  }
  rmSync(env.resolveSourcePath('One'), { recursive: true });
  await expect.poll(listMusicTitles, POLL_OPTIONS).toEqual(['Clip Two', 'Two']);

  rmSync(env.resolveSourcePath('Lost'), { recursive: true });
  await expectLibrary([...retainedPaths, getMoviePath('Heat (1995)'), getEpisodePath('Wire', 2)]);
  rmSync(env.resolveSourcePath('Wire/Wire.S01E02.mkv'));
  await expectLibrary([...retainedPaths, getMoviePath('Heat (1995)')]);
  // Kodi merges the two paths of a show into one record.
  await expect.poll(() => kodi.listVideos('TVShows'), POLL_OPTIONS).toMatchObject([{ label: 'Wire' }]);

  await env.runCli('set', env.resolveMountPath(getMoviePath('Heat (1995)')), 'title=Ronin', 'year=1998');
  await expectLibrary([...retainedPaths, getMoviePath('Ronin (1998)')]);

  // The directory of the movies disappears with its last file. Kodi must still know it when it returns.
  for (const path of ['Heat.1995', 'Amélie.2001']) rmSync(env.resolveSourcePath(path), { recursive: true });
  await expectLibrary([getEpisodePath('Wire', 1)]);
  rmSync(env.resolveSourcePath('Wire'), { recursive: true });
  await expectLibrary([]);
  env.writeSourceFile(
    'Alien.1979/poster.jpg',
    await generateMediaFile('jpg', 'color=size=64x96', '-frames:v', '1'),
  );
  writeMovie(env, 'Alien', 1979);
  writeEpisode(env, 'Fargo', 1);
  await expectLibrary([getMoviePath('Alien (1979)'), getEpisodePath('Fargo', 1)]);
  expect(daemon.output).not.toContain('the hook');

  await expectExportToMount(env, kodi, `${MOVIES}/Alien (1979)/Alien (1979)`, 'Alien.1979/movie.nfo');
  // The exported files trigger the hook, whose scan would stop the next one.
  await daemon.stop();
  await expectGeneratedMetadata(metadataEnv, kodi);
});
