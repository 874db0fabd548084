import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { SidecarRole } from '../../src/model/sidecar-role.js';
import { getStemKey, listOwnerCandidates } from '../../src/parser/index.js';

/** Returns the role of the first owner candidate that matches `video`. */
function findRole(sidecar: string, video: string): SidecarRole | undefined {
  return listOwnerCandidates(sidecar).find(
    ({ levelsUp, stem }) =>
      posix.join(sidecar, '../'.repeat(levelsUp + 1), '.') === posix.dirname(video) &&
      stem === getStemKey(posix.basename(video)),
  )?.role;
}

const findDirectoryCandidate = (sidecar: string) =>
  listOwnerCandidates(sidecar).find(({ stem }) => stem === undefined);

describe('subtitles', () => {
  const subtitle = { type: 'subtitle', scope: 'file' };

  test.each([
    ['.srt', {}],
    ['.en.forced.srt', { language: 'en', flags: ['forced'] }],
    ['.Forced.ENG.SRT', { language: 'en', flags: ['forced'] }],
    ['.ger.idx', { language: 'de' }],
    ['.ger.sub', { language: 'de' }],
    ['.pt_br.srt', { language: 'pt-BR' }],
    ['.zh-hans.ass', { language: 'zh-Hans' }],
    ['.Français.srt', { language: 'fr' }],
    [' - Portuguese (Brazilian).srt', { language: 'pt-BR' }],
    [' [English] (CC).vtt', { language: 'en', flags: ['sdh'] }],
    ['.hi.srt', { language: 'hi' }],
    ['.en.hi.srt', { language: 'en', flags: ['sdh'] }],
    ['.en-hi.srt', { language: 'en', flags: ['sdh'] }],
    ['.sdh.default.srt', { flags: ['default', 'sdh'] }],
    ['.2.en.srt', { language: 'en', track: 2 }],
    ['_track3_eng.srt', { language: 'en', track: 3 }],
  ])('parses the suffix %s', (suffix, labels) => {
    expect(findRole(`Salt Road (1995)${suffix}`, 'Salt Road (1995).mkv')).toStrictEqual({
      ...subtitle,
      ...labels,
    });
  });

  test.each([
    ['Rene\u0301e.2001.en.srt', 'RENÉE.2001.mkv'],
    ['Pack/Subs/Tide.S01E01.eng.srt', 'Pack/Tide.S01E01.mkv'],
    ['Pack/Subs/Tide.S01E01/2_English.srt', 'Pack/Tide.S01E01.mkv'],
    ['Pack/Subtitles/English/Tide.S01E01.srt', 'Pack/Tide.S01E01.mkv'],
  ])('%s belongs to %s', (sidecar, video) => {
    expect(findRole(sidecar, video)).toMatchObject({ language: 'en' });
  });

  test('two subtitles in the same language have different roles', () => {
    expect([2, 3].map((track) => findDirectoryCandidate(`Film.1999/Subs/${track}_English.srt`))).toEqual(
      [2, 3].map((track) => ({ levelsUp: 1, role: { ...subtitle, language: 'en', track } })),
    );
  });

  test('a language in the title is not a label', () => {
    expect(findRole('Plain.English.srt', 'Plain.English.mkv')).toEqual(subtitle);
    expect(findDirectoryCandidate('Film/Let.It.Be.srt')?.role).toEqual(subtitle);
  });

  test.each(['Tide.2.srt', 'Tide.2.en.srt', 'Tide.Returns.en.srt'])(
    '%s does not match the video Tide.mkv',
    (sidecar) => {
      expect(findRole(sidecar, 'Tide.mkv')).toBeUndefined();
    },
  );

  test('a subtitle that names a work falls back only to the directory of that work', () => {
    expect(findDirectoryCandidate('Salt Road (1995)/Salt.Road.1995.720p.en.srt')).toMatchObject({
      levelsUp: 0,
    });
    expect(findDirectoryCandidate('Downloads/Salt.Road.1995.720p.en.srt')).toBeUndefined();
    expect(findDirectoryCandidate('Tide.S01E01/Subs/Tide.S01E02/2_English.srt')).toBeUndefined();
  });
});

describe('artwork and NFO files', () => {
  test.each([
    ['Film/poster.jpg', 0, { type: 'artwork', scope: 'work', artwork: 'poster' }],
    ['Film/Folder.JPG', 0, { type: 'artwork', scope: 'work', artwork: 'poster' }],
    ['Film/backdrop.png', 0, { type: 'artwork', scope: 'work', artwork: 'fanart' }],
    ['Album/Scans/front.jpg', 1, { type: 'artwork', scope: 'work', artwork: 'poster' }],
    ['Tide/season01-poster.jpg', 0, { type: 'artwork', scope: 'season', artwork: 'poster', season: 1 }],
    [
      'Tide/season-specials-banner.jpg',
      0,
      { type: 'artwork', scope: 'season', artwork: 'banner', season: 0 },
    ],
    ['Tide/Staffel 2/folder.jpg', 0, { type: 'artwork', scope: 'season', artwork: 'poster', season: 2 }],
    ['Film/movie.nfo', 0, { type: 'nfo', scope: 'work' }],
    ['Tide/tvshow.nfo', 0, { type: 'nfo', scope: 'work' }],
    ['Tide/Season 02/season.nfo', 0, { type: 'nfo', scope: 'season', season: 2 }],
    ['Film/grp-film.nfo', 0, { type: 'nfo', scope: 'file' }],
  ])('%s belongs to its directory', (path, levelsUp, role) => {
    expect(JSON.stringify(findDirectoryCandidate(path))).toBe(JSON.stringify({ levelsUp, role }));
  });

  test.each([
    ['Tide.S01E01-thumb.jpg', { type: 'artwork', scope: 'file', artwork: 'thumb' }],
    ['Tide.S01E01.jpg', { type: 'artwork', scope: 'file', artwork: 'poster' }],
    ['Tide.S01E01.nfo', { type: 'nfo', scope: 'file' }],
  ])('%s belongs to its video', (path, role) => {
    expect(findRole(path, 'Tide.S01E01.mkv')).toStrictEqual(role);
  });

  test.each(['Film/IMG_0001.jpg', 'Band/artist.nfo', 'Films/Salt.Road.1995.nfo', 'Film/film.mkv'])(
    '%s has no directory-level owner candidate',
    (path) => {
      expect(findDirectoryCandidate(path)).toBeUndefined();
    },
  );
});
