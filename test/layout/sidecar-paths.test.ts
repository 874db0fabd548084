import { expect, test } from 'vitest';
import type { Properties } from '../../src/contracts/properties.js';
import { createLayout, listSidecarPaths } from '../../src/layout/index.js';
import type { SidecarRole } from '../../src/model/sidecar-role.js';
import { DEFAULT_LAYOUT, EPISODE, getFirstPath, listPaths, MOVIE, TRACK, takeFirst } from './helpers.js';

const MOVIE_DIR = 'Movies/Salt Road (1995)';
const DISC: Properties = { ...MOVIE, discPath: 'VIDEO_TS/VTS_01_1.VOB' };
const ENGLISH: SidecarRole = { type: 'subtitle', scope: 'file', language: 'en' };
const POSTER: SidecarRole = { type: 'artwork', scope: 'work', artwork: 'poster' };
const NFO: SidecarRole = { type: 'nfo', scope: 'work' };

function getSidecarPaths(
  properties: Properties,
  role: SidecarRole,
  extension: string,
  choice = DEFAULT_LAYOUT,
  ownerPath = getFirstPath(properties, choice),
): string[] {
  const paths = listSidecarPaths(
    { path: ownerPath.split('/'), properties },
    role,
    extension,
    createLayout(choice),
  );
  return takeFirst(2, paths).map((path) => path.join('/'));
}

test.each<[Properties, SidecarRole, string, string]>([
  [MOVIE, { ...ENGLISH, flags: ['forced', 'sdh'] }, 'srt', `${MOVIE_DIR}/Salt Road (1995).en.forced.sdh.srt`],
  [MOVIE, { type: 'subtitle', scope: 'file' }, 'ass', `${MOVIE_DIR}/Salt Road (1995).ass`],
  [MOVIE, POSTER, 'png', `${MOVIE_DIR}/poster.png`],
  [MOVIE, { ...POSTER, scope: 'file' }, 'tbn', `${MOVIE_DIR}/poster.jpg`],
  [MOVIE, NFO, 'nfo', `${MOVIE_DIR}/movie.nfo`],
  [MOVIE, { ...NFO, scope: 'file' }, 'nfo', `${MOVIE_DIR}/Salt Road (1995).nfo`],
  [DISC, ENGLISH, 'srt', `${MOVIE_DIR}/Salt Road (1995).en.srt`],
  [DISC, { ...NFO, scope: 'file' }, 'nfo', `${MOVIE_DIR}/movie.nfo`],
  [EPISODE, { ...POSTER, artwork: 'fanart' }, 'jpg', 'Shows/Low Tide/fanart.jpg'],
  [EPISODE, { ...POSTER, scope: 'file' }, 'jpg', 'Shows/Low Tide/Season 01/Low Tide - S01E02-thumb.jpg'],
  [EPISODE, { ...POSTER, scope: 'season' }, 'jpg', 'Shows/Low Tide/season01-poster.jpg'],
  [EPISODE, { ...POSTER, scope: 'season', season: 0 }, 'jpg', 'Shows/Low Tide/season-specials-poster.jpg'],
  [EPISODE, NFO, 'nfo', 'Shows/Low Tide/tvshow.nfo'],
  [EPISODE, { ...NFO, scope: 'season', season: 3 }, 'nfo', 'Shows/Low Tide/Season 03/season.nfo'],
  [{ ...TRACK, disc: 2 }, POSTER, 'jpg', 'Music/The Pilots/Night Ferry (2001)/cover.jpg'],
  [TRACK, { type: 'subtitle', scope: 'file' }, 'lrc', 'Music/The Pilots/Night Ferry (2001)/01 - Harbour.lrc'],
])('%j with %j', (properties, role, extension, path) => {
  expect(getSidecarPaths(properties, role, extension)[0]).toBe(path);
});

test('a second subtitle in the same language gets the same number for .idx and .sub', () => {
  for (const extension of ['idx', 'sub']) {
    expect(getSidecarPaths(MOVIE, ENGLISH, extension)[1]).toBe(
      `${MOVIE_DIR}/Salt Road (1995).2.en.${extension}`,
    );
  }
});

test('sidecars use the actual path of their owner', () => {
  const ownerPath = 'Shows/LOW TIDE (2010)/Season 01/Low Tide - S01E02 - 2.mkv';
  expect(getSidecarPaths(EPISODE, ENGLISH, 'srt', DEFAULT_LAYOUT, ownerPath)[0]).toBe(
    ownerPath.replace('.mkv', '.en.srt'),
  );
  expect(getSidecarPaths(EPISODE, NFO, 'nfo', DEFAULT_LAYOUT, ownerPath)).toEqual([
    'Shows/LOW TIDE (2010)/tvshow.nfo',
  ]);
});

test('a subtitle shares the stem of a version whose title was truncated', () => {
  const movie = { ...MOVIE, title: '海'.repeat(80), edition: '版'.repeat(20), resolution: '2160p' };
  const [, ownerPath = ''] = listPaths(2, movie);
  const role: SidecarRole = { ...ENGLISH, language: 'pt-BR', flags: ['forced'] };
  expect(ownerPath).toMatch(/海 \(1995\) - 版+ - 2160p\.mkv$/);
  expect(getSidecarPaths(movie, role, 'srt', DEFAULT_LAYOUT, ownerPath)[0]).toBe(
    ownerPath.replace('.mkv', '.pt-BR.forced.srt'),
  );
});

test('the plex preset places a season poster in the season directory', () => {
  expect(
    getSidecarPaths(EPISODE, { ...POSTER, scope: 'season', season: 2 }, 'jpg', { preset: 'plex' }),
  ).toEqual(['Shows/Low Tide/Season 02/Season02.jpg']);
});

test('artwork and NFO files use the stem of a movie that has no directory of its own', () => {
  const flatLayout = { ...DEFAULT_LAYOUT, templates: { movie: 'Films/{title}' } };
  expect(getSidecarPaths(MOVIE, POSTER, 'jpg', flatLayout)).toEqual(['Films/Salt Road-poster.jpg']);
  expect(getSidecarPaths(MOVIE, NFO, 'nfo', flatLayout)).toEqual(['Films/Salt Road.nfo']);
});
