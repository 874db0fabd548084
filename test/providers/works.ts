import type { FakeWork } from '../support/fake-providers.ts';

export const MOVIES: FakeWork[] = [
  {
    id: 1,
    title: 'Amélie of the Quay',
    year: 2001,
    aliases: ['Le Quai fabuleux'],
    imdb: 'tt0000001',
    genres: ['Comedy', 'Romance'],
    certification: 'R',
  },
  {
    id: 2,
    title: 'Salt & Iron',
    year: 1995,
    genres: ['Crime'],
    collection: 'Salt Collection',
    plot: 'A <thief> & a\u0007 smith.',
    hasArtwork: true,
  },
  { id: 3, title: 'Twin Peak', year: 2005, runtime: 90, hasArtwork: true },
  { id: 4, title: 'Twin Peak!', year: 2005, runtime: 2 },
  { id: 5, title: 'Low Tide', year: 2020 },
  { id: 6, title: 'Low Tide', year: 1980, imdb: 'tt0000006' },
];

export const SERIES: FakeWork[] = [
  {
    id: 20,
    title: 'Harbour Lights',
    year: 2010,
    aliases: ['Minato no Hikari'],
    tvdb: 920,
    certification: 'TV-PG',
    hasArtwork: true,
    episodes: [
      { season: 1, number: 1, title: 'Arrival', date: '2010-03-01' },
      { season: 1, number: 2, title: 'The Fog', date: '2010-03-08' },
      { season: 1, number: 3, title: 'Last Ferry', date: '2010-03-15' },
      { season: 1, number: null, title: 'Winter Special', date: '2010-12-24' },
      { season: 2, number: 1, title: 'Return', date: '2011-03-01' },
      { season: 2, number: 2, title: 'Storm', date: '2011-03-08' },
      { season: 2, number: 3, date: '2999-01-01' },
    ],
  },
  { id: 21, title: 'The Depot', year: 2001, country: 'GB', episodes: [{ season: 1, number: 1 }] },
  {
    id: 22,
    title: 'The Depot',
    year: 2005,
    country: 'US',
    episodes: [
      { season: 1, number: 1 },
      { season: 2, number: 1 },
    ],
  },
];

export const WORKS = [...MOVIES, ...SERIES];
