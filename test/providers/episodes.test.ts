import { expect, test } from 'vitest';
import { EpisodeIndex } from '../../dist/catalog/episode-index.js';
import { parseEpisodeTitle } from '../../dist/parser/video/episode-title.js';
import { assignAbsoluteNumbers } from '../../dist/providers/absolute-numbers.js';
import { selectMatch } from '../../dist/providers/matcher.js';

const createEpisodes = (...ids) =>
  ids.map((id) => ({ id, season: Number(id.split('x')[0]), episode: Number(id.split('x')[1]) }));

test.for([
  ['omit specials', ['0x1', '1x1', '1x2', '2x1'], [], [undefined, 1, 2, 3]],
  ['follow a season that continues the count', ['1x1', '1x2', '2x3'], [], [1, 2, 3]],
  ['stop at a missing episode', ['1x1', '1x3', '2x1'], [], [1, undefined, undefined]],
  ['stop at a missing season', ['1x1', '3x1'], [], [1, undefined]],
  ['follow the absolute group', ['0x1', '1x1', '1x2'], [['1x2', '0x1', '1x1']], [2, 3, 1]],
  [
    'stop where groups disagree',
    ['1x1', '1x2', '1x3'],
    [
      ['1x1', '1x2'],
      ['1x1', '1x3'],
    ],
    [1, undefined, undefined],
  ],
])('absolute numbers %s', ([, ids, orders, expected]) => {
  expect(assignAbsoluteNumbers(createEpisodes(...ids), orders).map(({ absolute }) => absolute)).toEqual(
    expected,
  );
});

test('a date that two episodes share needs a title', () => {
  const episodes = createEpisodes('1x1', '1x2').map((episode, index) => ({
    ...episode,
    date: '2020-01-01',
    title: `Pilot (${index + 1})`,
  }));
  const index = new EpisodeIndex(episodes);
  expect(index.listMatches({ date: '2020-01-01' })).toEqual([]);
  expect(index.listMatches({ date: '2020-01-01', episodeTitle: 'pilot.2' })).toEqual([episodes[1]]);
});

test('a sequel that restarts at 1 is not matched to its series', () => {
  const contender = {
    candidate: { title: 'Harbour Lights', countries: [] },
    aliases: ['Minato no Hikari', 'Minato no Hikari Kai'],
    episodes: new EpisodeIndex(assignAbsoluteNumbers(createEpisodes('1x1', '2x1'))),
  };
  const getOutcome = (title) =>
    selectMatch({ kind: 'episode', title }, { episodes: [{ episodes: [1] }], durations: [] }, [contender])
      .outcome;
  expect(['Minato no Hikari', 'Minato no Hikari Kai'].map(getOutcome)).toEqual(['matched', 'ambiguous']);
});

test.for([
  ['Low.Tide.S01E02.The.Fog.1080p.WEB-DL-GRP', true, 'The.Fog'],
  ['Low Tide - 1x02 - The Fog (2) [720p]', true, 'The Fog (2)'],
  ['[Group] Low Tide - 12 [1080p]', true, undefined],
  ['Low Tide (2010) - The Fog', false, 'The Fog'],
  ['The Fog', false, 'The Fog'],
])('the episode title in %s', ([stem, isNumbered, expected]) => {
  expect(parseEpisodeTitle(stem, 'Low Tide', isNumbered)).toBe(expected);
});
