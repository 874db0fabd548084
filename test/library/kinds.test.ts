import { describe, expect, test } from 'vitest';
import { applyCorrectionFields } from '../../src/library/corrections/fields.js';
import { parsePath } from '../../src/parser/index.js';
import { parseInfoJson } from '../../src/parser/kinds/info-json.js';
import { getFirstPath } from '../layout/helpers.ts';
import { createScannedEnvironment } from '../support/index.ts';

const TRACK = { kind: 'track', artist: 'Iris Holt', album: 'The Glass Pier', track: 3, title: 'Fog' };
const BOOK = { kind: 'audiobook', author: 'Iris Holt', title: 'The Glass Pier', track: 3, chapter: 'Fog' };
const EVENT = { kind: 'sport', competition: 'County Cup', title: 'Final', date: '2018-05-06' };

describe('corrections', () => {
  test('convert a track to an audiobook and back', () => {
    expect(applyCorrectionFields(TRACK, { kind: 'audiobook' })).toEqual(BOOK);
    expect(applyCorrectionFields(BOOK, { kind: 'track' })).toEqual(TRACK);
  });

  test('keep the kind when they set a date that it has', () => {
    expect(applyCorrectionFields(EVENT, { date: '2018-05-07' })).toEqual({ ...EVENT, date: '2018-05-07' });
  });

  test('drop the properties of the previous kind', () => {
    expect(applyCorrectionFields(EVENT, { kind: 'movie' })).toEqual({ kind: 'movie', title: 'Final' });
  });

  test.each([
    [{ kind: 'web-video' }, 'kind=web-video needs channel='],
    [{ author: 'Kit' }, 'author= means nothing for kind=sport'],
  ])('reject %o', (fields, message) => {
    expect(() => applyCorrectionFields(EVENT, fields)).toThrow(message);
  });

  test('rename a competition and move an unsorted file', async () => {
    const env = await createScannedEnvironment(['NHL.2022.01.05.Oilers.vs.Leafs.mkv', 'talk.mp4']);
    await env.runCli('set', 'Sport/NHL', 'competition=Hockey');
    await env.runCli(
      'set',
      env.resolveSourcePath('talk.mp4'),
      'kind=web-video',
      'channel=Shed',
      'title=Talk',
    );
    expect((await env.runCliJson('ls')).map(({ path }) => path)).toEqual([
      'Sport/Hockey/Season 2022/Hockey - 2022-01-05 - Oilers vs Leafs.mkv',
      'Web Videos/Shed/Talk.mp4',
    ]);
  });
});

test('a template can use the fields of its kind, and no others', () => {
  const getPath = (sport) => getFirstPath(EVENT, { preset: 'plex', templates: { sport } });
  expect(getPath('Games/{initial}/{competition}/{year}/{title}')).toBe('Games/C/County Cup/2018/Final.mkv');
  expect(() => getPath('Games/{author}')).toThrow('has an unknown field {author}');
});

test.each([
  ['audiobooks', 'Iris Holt/The Glass Pier/03 - Fog.mp3', BOOK],
  ['music-videos', 'Kit/Kelp.mp4', { kind: 'music-video', artist: 'Kit', title: 'Kelp' }],
  ['web-videos', 'Shed/Gears.mp4', { kind: 'web-video', channel: 'Shed', title: 'Gears' }],
  ['sport', 'County Cup/2018-05-06 Final.mp4', EVENT],
  ['sport', 'Night Desk/Night Desk S01E02.mp4', { kind: 'episode' }],
])('with the hint %s, %s is parsed', (hint, path, expected) => {
  expect(parsePath(path, hint)).toMatchObject(expected);
});

test.each([
  ['null', undefined],
  ['{"_type": "playlist", "title": "Uploads"}', undefined],
  ['{"title": ["Gears"]}', undefined],
  [
    '{"title": 1962, "uploader": "Shed", "upload_date": "20191345", "id": "../x"}',
    { title: '1962', channel: 'Shed' },
  ],
  ['{"title": "Gears", "channel": null, "timestamp": 1562241600}', { title: 'Gears', date: '2019-07-04' }],
  ['{"title": "Gears", "timestamp": 1e30}', { title: 'Gears' }],
])('the info file %s is parsed', (text, expected) => {
  expect(parseInfoJson(Buffer.from(text))).toEqual(expected && { kind: 'web-video', ...expected });
});
