// Model-labelled source trees: which of several names of one content is used.
import { testCollection } from '../../support/collections.ts';

const AMELIE = 'Movies/Amélie (2001)/Amélie (2001)';
const DOWNLOAD = 'incoming/Le.Fabuleux.Destin.d.Amelie.Poulain.2001.1080p.BluRay.x264-AAA.mkv';
const CURATED = 'radarr/Amélie (2001)/Amélie (2001) Bluray-1080p.mkv';
const formatNfo = (title: string, year: number) =>
  `<movie><title>${title}</title><year>${year}</year></movie>`;

/** Declares a test in which all `paths` are hard links of one file, listed at `expected`. */
function testHardLinks(name: string, expected: string | string[], [first, ...others]: string[]): void {
  const links = others.map((path) => [path, { expected, hardLinkTo: first }]);
  testCollection(name, { [first]: expected, ...Object.fromEntries(links) });
}

testHardLinks('prefers a curated name in the second source', `${AMELIE}.mkv`, [DOWNLOAD, CURATED]);
testHardLinks('prefers a curated name in the first source', `${AMELIE}.mkv`, [CURATED, DOWNLOAD]);
testHardLinks('prefers a curated directory whose file keeps its release name', `${AMELIE}.mkv`, [
  DOWNLOAD,
  'radarr/Amélie (2001)/Amelie.2001.1080p.BluRay.x264-AAA.mkv',
]);
testHardLinks('prefers a name with a provider id', `${AMELIE}.mkv`, [
  DOWNLOAD,
  'z/Amélie 2001 [tmdbid-194].mkv',
]);
testHardLinks('prefers a curated name outside a work directory', `${AMELIE}.mkv`, [
  DOWNLOAD,
  'z/Amélie (2001).mkv',
]);
testHardLinks('lists a cross-seeded download once', 'Movies/Se7en (1995)/Se7en (1995).mkv', [
  'seeds/a/Se7en.1995.1080p.BluRay.x264-AAA.mkv',
  'seeds/b/Seven.1995.1080p.BluRay.x264-AAA.mkv',
]);
testHardLinks(
  'prefers curated numbering to scene numbering',
  'Shows/American Dad!/Season 11/American Dad! - S11E02.mkv',
  [
    'incoming/American.Dad.S12E02.720p.HDTV.x264-AAA.mkv',
    'sonarr/American Dad!/Season 11/American Dad! - S11E02 - CIAPOW.mkv',
  ],
);
testHardLinks(
  'prefers a curated episode number to a date',
  'Shows/Nightline/Season 41/Nightline - S41E07.mkv',
  [
    'incoming/Nightline.2020.01.09.720p.WEB.x264-AAA.mkv',
    'sonarr/Nightline/Season 41/Nightline - S41E07.mkv',
  ],
);
testHardLinks(
  'prefers a curated episode to a download that looks like a movie',
  'Shows/Sherlock/Season 02/Sherlock - S02E01.mkv',
  [
    'incoming/A.Scandal.in.Belgravia.2012.1080p.BluRay.x264-AAA.mkv',
    'sonarr/Sherlock/Season 2/Sherlock - 2x01 - A Scandal in Belgravia.mkv',
  ],
);
testHardLinks(
  'keeps a movie and a special, and drops the download',
  ['Movies/Serenity (2005)/Serenity (2005).mkv', 'Shows/Firefly/Season 00/Firefly - S00E01.mkv'],
  [
    'incoming/Serenity.Flucht.in.neue.Welten.2005.1080p.BluRay.x264-AAA.mkv',
    'sonarr/Firefly/Specials/Firefly - S00E01 - Serenity.mkv',
    'radarr/Serenity (2005)/Serenity (2005).mkv',
  ],
);
testHardLinks(
  'keeps both episodes that one file is linked as',
  ['Shows/Lost/Season 01/Lost - S01E01.mkv', 'Shows/Lost/Season 01/Lost - S01E02.mkv'],
  ['tv/Lost/Season 01/Lost - S01E01.mkv', 'tv/Lost/Season 01/Lost - S01E02.mkv'],
);

testCollection('prefers an NFO file beside a copy with the same name', {
  'a/Amelie.Poulain.2001.mkv': `${AMELIE}.mkv`,
  'b/Amelie.Poulain.2001.mkv': { expected: `${AMELIE}.mkv`, copyOf: 'a/Amelie.Poulain.2001.mkv' },
  'b/Amelie.Poulain.2001.nfo': { expected: `${AMELIE}.nfo`, content: formatNfo('Amélie', 2001) },
});

testCollection('lists the subtitle of a download beside the curated name', {
  [DOWNLOAD]: `${AMELIE}.mkv`,
  [DOWNLOAD.replace('.mkv', '.fr.srt')]: `${AMELIE}.fr.srt`,
  [CURATED]: { expected: `${AMELIE}.mkv`, copyOf: DOWNLOAD },
});

testCollection('spells a series as its curated directory does', {
  'incoming/marvels.agents.of.s.h.i.e.l.d.s01e02.720p.mkv':
    /^Shows\/Marvel's Agents of S\.H\.I\.E\.L\.D\.? \(2013\)\//,
  "sonarr/Marvel's Agents of S.H.I.E.L.D. (2013)/Season 01/Marvel's Agents of S.H.I.E.L.D. (2013) - S01E01.mkv":
    /^Shows\/Marvel's Agents of S\.H\.I\.E\.L\.D\.? \(2013\)\//,
});

testCollection('names a series with the year that only a later file has', {
  'a/Dark.S01E01.mkv': 'Shows/Dark (2017)/Season 01/Dark (2017) - S01E01.mkv',
  'b/Dark.2017.S01E02.mkv': 'Shows/Dark (2017)/Season 01/Dark (2017) - S01E02.mkv',
});

testCollection('does not guess which of two series an episode with no year belongs to', {
  'a/Shogun.S01E03.mkv': 'Shows/Shogun/Season 01/Shogun - S01E03.mkv',
  'b/Shogun.1980.S01E01.mkv': 'Shows/Shogun (1980)/Season 01/Shogun (1980) - S01E01.mkv',
  'c/Shogun.2024.S01E01.mkv': 'Shows/Shogun (2024)/Season 01/Shogun (2024) - S01E01.mkv',
});
