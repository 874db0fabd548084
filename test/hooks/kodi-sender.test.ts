import { expect, test, vi } from 'vitest';
import type { ChangedLibrary } from '../../src/hooks/change-batch.js';
import { createKodiSender } from '../../src/hooks/targets/kodi.js';
import { KodiMock } from './kodi-mock.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: () => new Promise(setImmediate) }));

const TIMING = { debounce: 0, 'longest-wait': 0, timeout: 60 };
const ROOT = 'smb://nas/media';
const SOURCES = { [`${ROOT}/Movies/`]: 'movies', [`${ROOT}/Shows/`]: 'tvshows' };
const [HEAT, ALIEN, WIRE] = ['Movies/Heat/Heat.mkv', 'Movies/Alien/Alien.mkv', 'Shows/Wire/S01E01.mkv'].map(
  (path) => `${ROOT}/${path}`,
);

const createLibrary = (path, kind, lastChangeNumbers): ChangedLibrary => ({
  path,
  kinds: [kind],
  lastChangeNumbers,
});

/** Returns a function that makes one delivery attempt. `waitCount` counts the waits outside the timeout. */
function createSender(url: string, root = ROOT, hasPath = (_: string) => true) {
  const deliver = createKodiSender({ type: 'kodi', url, user: 'kodi', password: 'pw', ...TIMING }, root);
  const sendLibraries = (...libraries: ChangedLibrary[]) =>
    deliver(
      { lastChangeNumber: 0, directories: [], libraries, hasPath },
      new AbortController().signal,
      (wait) => {
        sendLibraries.waitCount++;
        return wait();
      },
    );
  sendLibraries.waitCount = 0;
  return sendLibraries;
}

test('new and deleted works reach the library, although each request keeps Kodi busy', async () => {
  const kodi = new KodiMock(SOURCES);
  const { url, requests } = await kodi.startServer();
  const sendLibraries = createSender(url);
  kodi.files.add(HEAT);
  kodi.jobPollCount = 2;
  kodi.handleRequest('VideoLibrary.Scan', { directory: `${ROOT}/Movies/` });
  kodi.files.add(WIRE);
  await sendLibraries(createLibrary('Shows', 'episode', { added: 1 }));
  kodi.finishJob();
  expect([...kodi.library]).toEqual([HEAT, WIRE]);
  expect(sendLibraries.waitCount).toBe(2);

  kodi.files.clear();
  kodi.files.add(ALIEN);
  await sendLibraries(
    createLibrary('Movies', 'movie', { added: 2, removed: 3 }),
    createLibrary('Shows', 'episode', { removed: 4 }),
  );
  kodi.finishJob();
  expect([...kodi.library]).toEqual([ALIEN]);
  expect(kodi.stoppedScanCount).toBe(0);
  expect(requests[0]).toMatchObject({
    line: 'POST /jsonrpc',
    headers: { authorization: 'Basic a29kaTpwdw==' },
  });
});

test("two hooks for one Kodi do not stop each other's scans", async () => {
  const kodi = new KodiMock(SOURCES);
  const { url } = await kodi.startServer();
  kodi.files.add(HEAT).add(WIRE);
  await Promise.all([
    createSender(url)(createLibrary('Movies', 'movie', { added: 1 })),
    createSender(`${url}/`)(createLibrary('Shows', 'episode', { added: 1 })),
  ]);
  kodi.finishJob();
  expect(kodi.library).toEqual(new Set([HEAT, WIRE]));
});

test('a retry repeats a completed request only if its directory has changed again', async () => {
  const kodi = new KodiMock(SOURCES);
  const sendLibraries = createSender((await kodi.startServer()).url);
  const shows = createLibrary('Shows', 'episode', { added: 3 });
  kodi.rejectedText = 'Shows';
  await expect(
    sendLibraries(createLibrary('Movies', 'movie', { added: 1, removed: 2 }), shows),
  ).rejects.toThrow(/^Kodi rejected VideoLibrary.Scan with the code -32602$/);
  kodi.rejectedText = undefined;
  await sendLibraries(createLibrary('Movies', 'movie', { added: 4, removed: 2 }), shows);
  expect(kodi.calls).toEqual([
    `VideoLibrary.Scan ${ROOT}/Movies/`,
    `VideoLibrary.Clean movies ${ROOT}/Movies/`,
    `VideoLibrary.Scan ${ROOT}/Movies/`,
    `VideoLibrary.Scan ${ROOT}/Shows/`,
  ]);
});

test.each([
  ['/mnt/my media/', '/mnt/my media/Vidéos & Clips/'],
  ['nfs://nas/media', 'nfs://nas/media/Vidéos & Clips/'],
  ['M:\\', 'M:\\Vidéos & Clips\\'],
  ['dav://nas:8080/dav', 'dav://nas:8080/dav/Vid%C3%A9os%20%26%20Clips/'],
  ['davs://kodi:token@nas/dav/', 'davs://kodi:token@nas/dav/Vid%C3%A9os%20%26%20Clips/'],
])('with the prefix %s, a directory is named as Kodi stores it', async (root, directory) => {
  const kodi = new KodiMock({ [directory]: 'musicvideos' });
  const sendLibraries = createSender((await kodi.startServer()).url, root);
  await sendLibraries(createLibrary('Vidéos & Clips', 'music-video', { added: 1, removed: 2 }));
  expect(kodi.calls).toEqual([
    `VideoLibrary.Scan ${directory}`,
    `VideoLibrary.Clean musicvideos ${directory}`,
  ]);
});

test('each kind is cleaned with its content type, and audio is scanned only in a music source', async () => {
  const musicSource = `multipath://${encodeURIComponent('/other/')}/${encodeURIComponent(`${ROOT}/Music/`)}/`;
  const kodi = new KodiMock({ [musicSource]: 'music' });
  const sendLibraries = createSender((await kodi.startServer()).url);
  const lastChangeNumbers = { added: 1, removed: 2 };
  await sendLibraries(
    createLibrary('Music', 'track', lastChangeNumbers),
    createLibrary('Audiobooks', 'audiobook', lastChangeNumbers),
    { path: 'Unsorted', kinds: [], lastChangeNumbers },
    { path: 'Other', kinds: ['web-video', 'sport', 'music-video'], lastChangeNumbers },
  );
  expect(kodi.calls).toEqual([
    `AudioLibrary.Scan ${ROOT}/Music/`,
    'AudioLibrary.Clean',
    `VideoLibrary.Scan ${ROOT}/Other/`,
    `VideoLibrary.Clean tvshows ${ROOT}/Other/`,
    `VideoLibrary.Clean musicvideos ${ROOT}/Other/`,
  ]);
});

test('a deleted show is removed unless it has episodes elsewhere, on any page of the list', async () => {
  const kodi = new KodiMock(SOURCES);
  const files = [
    ...Array(5000).fill('/other/Show/'),
    ...['Wire', 'Moved', 'Lost'].map((name) => `${ROOT}/Shows/${name}/`),
  ];
  kodi.shows = files.map((file, tvshowid) => ({ tvshowid, file, episode: Number(file.includes('Moved')) }));
  const hasPath = (path: string) => !/Moved|Lost/.test(path);
  await createSender(
    (await kodi.startServer()).url,
    ROOT,
    hasPath,
  )(createLibrary('Shows', 'episode', { removed: 1 }));
  expect(kodi.shows.map(({ file }) => file)).toEqual(files.slice(0, -1));
});

test('a prefix that matches no source is reported without its credentials', async () => {
  const sendLibraries = createSender(
    (await new KodiMock(SOURCES).startServer()).url,
    'dav://kodi:token@nas/dav',
  );
  await expect(sendLibraries(createLibrary('Movies', 'movie', { added: 1 }))).rejects.toThrow(
    'no Kodi source overlaps dav://nas/dav/; set prefix',
  );
});
