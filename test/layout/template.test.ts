import { expect, test } from 'vitest';
import type { Properties } from '../../src/contracts/properties.js';
import { createLayout } from '../../src/layout/index.js';
import type { LayoutChoice } from '../../src/model/layout-choice.js';
import { UserError } from '../../src/util/errors.js';
import { EPISODE, getFirstPath, listPaths, MOVIE, TRACK } from './helpers.js';

const createLayoutChoice = ({ kind }: Properties, template: string): LayoutChoice => ({
  preset: 'default',
  templates: { [kind]: template },
});

test.each<[string, Properties, string]>([
  ['Films/{initial}/{title} ({year})', MOVIE, 'Films/S/Salt Road (1995).mkv'],
  ['Films/{initial}/{title} [{year}]', { kind: 'movie', title: '1917' }, 'Films/#/1917.mkv'],
  ['Films/{year}/{title}.{ext}', { ...MOVIE, year: undefined }, 'Films/Salt Road.mkv'],
  ['Films/{title}<, {edition} cut>', MOVIE, 'Films/Salt Road.mkv'],
  ['Films/{title}<, {edition} cut>', { ...MOVIE, edition: 'Long' }, 'Films/Salt Road, Long cut.mkv'],
  ['Films/{title} {{imdb-{imdb}}}', { ...MOVIE, ids: { imdb: 'tt1' } }, 'Films/Salt Road {imdb-tt1}.mkv'],
  ['Films/{title}', { ...MOVIE, title: '{year}/../x' }, 'Films/{year}-..-x.mkv'],
  ['Films/{title}', { ...MOVIE, extra: { type: 'short', name: 'Dog' } }, 'Films/Salt Road/Shorts/Dog.mkv'],
  ['Films/{title}', { ...MOVIE, discPath: 'BDMV/index.bdmv' }, 'Films/Salt Road/BDMV/index.bdmv'],
  ['Séries 📺/{title}/S{season}/{episode}', EPISODE, 'Séries 📺/Low Tide/S01/S01E02.mkv'],
  ['Audio/{artist} - {album}/{track}. {title}', TRACK, 'Audio/The Pilots - Night Ferry/01. Harbour.flac'],
])('%s', (template, properties, path) => {
  expect(getFirstPath(properties, createLayoutChoice(properties, template))).toBe(path);
});

test('kinds without a custom template use the preset', () => {
  expect(getFirstPath(EPISODE, createLayoutChoice(MOVIE, 'Films/{title}'))).toBe(getFirstPath(EPISODE));
});

test('a resolution in the template is not repeated as a label', () => {
  const choice = createLayoutChoice(MOVIE, 'Films/{title} [{resolution}]');
  expect(listPaths(2, { ...MOVIE, resolution: '720p' }, choice)[1]).toBe('Films/Salt Road [720p] - 2.mkv');
});

test.each([
  ['', 'empty path component'],
  ['/Films/{title}', 'empty path component'],
  ['Films//{title}', 'empty path component'],
  ['../{title}', 'start with a dot'],
  ['Films/../../{title}', 'start with a dot'],
  ['.by-id/{title}', 'start with a dot'],
  ['{title}', 'fixed directory'],
  ['{title}/{title}', 'fixed directory'],
  ['unsorted/{title}', 'is reserved'],
  [' Incomplete. /{title}', 'is reserved'],
  ['<Un>sorted/{title}', 'is reserved'],
  ['Films/{name}', 'unknown field {name}: use {title}, {year}'],
  ['Films/{album}', 'unknown field {album}'],
  ['Films/{title', 'unmatched {'],
  ['Films/<{year}/>{title}', 'unmatched <'],
  ['Films\\{title}', 'unsafe'],
  ['Films/{title}/film', 'same name'],
])('the template %j is rejected', (movie, expectedReason) => {
  const createInvalidLayout = () => createLayout({ preset: 'default', templates: { movie } });
  expect(createInvalidLayout).toThrow(UserError);
  expect(createInvalidLayout).toThrow(`The movie template ${JSON.stringify(movie)}`);
  expect(createInvalidLayout).toThrow(expectedReason);
});
