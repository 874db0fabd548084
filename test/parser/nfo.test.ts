import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_NFO_BYTES, parseNfo } from '../../src/parser/nfo.js';

const parseText = (text: string) => parseNfo(Buffer.from(text));
const createProlog = (encoding: string) => `<?xml version="1.0" encoding="${encoding}" standalone="yes"?>\n`;

const XML = `<movie>
  <set><title>Another</title></set>
  <actor><name>Ada</name><tmdbid>99</tmdbid></actor>
  <title>Renée &amp; Zoë</title>
  <year>2001</year>
  <uniqueid type="imdb" default="true">tt0000001</uniqueid>
  <uniqueid type="tmdb">7</uniqueid>
</movie>
`;
const MOVIE = { kind: 'movie', title: 'Renée & Zoë', year: 2001, ids: { imdb: 'tt0000001', tmdb: '7' } };

test.each([
  ['UTF-8', Buffer.from(createProlog('UTF-8') + XML)],
  ['no declaration', Buffer.from(XML)],
  ['a byte-order mark', Buffer.from(`\ufeff${XML}`)],
  ['CRLF and blank lines', Buffer.from(`\n${XML}`.replaceAll('\n', '\r\n\r\n'))],
  ['UTF-16LE', Buffer.from(`\ufeff${XML}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${XML}`, 'utf16le').swap16()],
  ['declared Latin-1', Buffer.from(createProlog('ISO-8859-1') + XML, 'latin1')],
  ['decomposed accents', Buffer.from(XML.normalize('NFD'))],
  ['a declaration with no closing question mark', Buffer.from(`<?xml version="1.0">${XML}`)],
  ['an abruptly closed comment', Buffer.from(`<!-->${XML}`)],
  ['a bare ampersand', Buffer.from(XML.replace('&amp;', '&'))],
  ['CDATA', Buffer.from(XML.replace('Renée &amp; Zoë', '\n<![CDATA[Renée & Zoë]]>\n'))],
  ['a missing end tag', Buffer.from(XML.replace('</movie>', ''))],
  ['trailing data beyond the size limit', Buffer.from(XML + 'x'.repeat(4 * MAX_NFO_BYTES))],
  ['very deep nesting', Buffer.from(XML.replace('</movie>', '<a>'.repeat(300_000)))],
])('parses a movie with %s', (_, bytes) => {
  expect(parseNfo(bytes)).toStrictEqual(MOVIE);
});

test('decodes character references from 128 to 159 as Windows-1252', () => {
  expect(parseText('<movie><title>Ocean&#146;s &#x80;</title></movie>').title).toBe('Ocean’s €');
});

test('parses the title, year and IDs of a series', () => {
  const text =
    '<tvshow><title>Low Tide</title><year>0</year><premiered>2010-04-01</premiered><tvdbid>8</tvdbid>';
  expect(parseText(text)).toStrictEqual({
    kind: 'episode',
    title: 'Low Tide',
    year: 2010,
    ids: { tvdb: '8' },
  });
});

test('parses episode numbers and the series title, ignoring the episode title, year and ID', () => {
  const createRecord = (
    episode: number,
  ) => `<episodedetails><title>Pilot</title><showtitle>Low Tide</showtitle>
    <year>2012</year><uniqueid type="tvdb">5</uniqueid><season>0</season><episode>${episode}</episode>
    </episodedetails>`;
  expect(parseText(createRecord(3) + createRecord(2))).toStrictEqual({
    kind: 'episode',
    title: 'Low Tide',
    season: 0,
    episodes: [2, 3],
  });
});

test('omits unknown numbers and malformed IDs', () => {
  const episode = '<episodedetails><season>-1</season><episode>2</episode></episodedetails>';
  expect(parseText(episode)).toStrictEqual({ kind: 'episode', episodes: [2] });
  expect(parseText('<movie><title/><id>12</id><tmdbid>../x</tmdbid></movie>')).toBeUndefined();
});

test.each([
  ['https://www.imdb.com/title/tt0000001/\r\n', { imdb: 'tt0000001' }],
  ['https://www.themoviedb.org/movie/7-salt-road', { tmdb: '7' }],
  ['https://thetvdb.com/?tab=series&id=8', { tvdb: '8' }],
  ['░▒▓ <<GRP <a "▓▒░\n imdb.com/title/tt0000001 >', { imdb: 'tt0000001' }],
])('extracts the ID from the URL in %j', (text, ids) => {
  expect(parseText(text)).toStrictEqual({ ids });
});

test('uses a URL after the record, and ignores one in the plot element', () => {
  const text = '<movie><plot>imdb.com/title/tt0000002</plot></movie>\nhttps://imdb.com/title/tt0000001';
  expect(parseText(text)?.ids).toEqual({ imdb: 'tt0000001' });
});

test.each([
  ['an empty file', ''],
  ['ASCII art', '░▒▓ <GRP> presents ▓▒░\nTitle: Salt Road'],
  ['ASCII art with a heading like a tag', '--<MOVIE>--\nTitle: Salt Road'],
  ['URLs of several works', 'imdb.com/title/tt0000001 imdb.com/title/tt0000002'],
  ['an album', '<album><title>Night Ferry</title></album>'],
  ['a record past the size limit', ' '.repeat(MAX_NFO_BYTES) + XML],
])('returns undefined for %s', (_, text) => {
  expect(parseText(text)).toBeUndefined();
});

test('declared entities are not expanded', () => {
  expect(parseText('<!DOCTYPE movie [<!ENTITY a "aaaa">]><movie><title>&a;</title></movie>')?.title).toBe(
    '&a;',
  );
});

test('does not throw for arbitrary bytes in any declared encoding', async () => {
  const encoding = fc.constantFrom('utf-8', 'utf-16', 'shift_jis', 'iso-2022-kr', 'x-user-defined', 'none');
  await fc.assert(
    fc.property(encoding, fc.uint8Array(), (name, bytes) => {
      expect(() =>
        parseNfo(Buffer.concat([Buffer.from(`${createProlog(name)}<movie><title>`), bytes])),
      ).not.toThrow();
    }),
    { seed: 7 },
  );
});

test.each([
  [4, [2, 3, 4]],
  [1, [2]],
  [9999, [2]],
])('episode 2 with <episodenumberend> %i is episodes %j', (end, episodes) => {
  const xml = `<episodedetails><episode>2</episode><episodenumberend>${end}</episodenumberend></episodedetails>`;
  expect(parseText(xml)?.episodes).toEqual(episodes);
});
