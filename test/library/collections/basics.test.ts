import { testCollection } from '../../support/collections.ts';

testCollection('a movie with a subtitle, a sample and a copy in a second source', {
  'movies/Heat.1995/Heat.1995.mkv': 'Movies/Heat (1995)/Heat (1995).mkv',
  'movies/Heat.1995/Heat.1995.en.srt': { content: '1\n', expected: /Heat \(1995\)\.en\.srt$/ },
  'movies/Heat.1995/Sample/sample.mkv': null,
  'backup/Heat.1995.mkv': {
    copyOf: 'movies/Heat.1995/Heat.1995.mkv',
    expected: 'Movies/Heat (1995)/Heat (1995).mkv',
  },
});
