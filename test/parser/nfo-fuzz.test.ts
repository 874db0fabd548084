import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { test } from 'vitest';
import { parseNfo } from '../../src/parser/nfo.ts';
import { assertFuzzProperty, mutateBytes } from '../support/fuzz.ts';

const MOVIE =
  '<?xml version="1.0" encoding="UTF-8"?><movie><title>Tide &amp; Ash</title><year>2011</year>' +
  '<uniqueid type="tmdb">77</uniqueid><actor><name>A</name></actor></movie>https://www.imdb.com/title/tt0123456/';
const EPISODE =
  '<episodedetails><showtitle>Harbor</showtitle><season>1</season><episode>2</episode></episodedetails>';
const SAMPLES = [
  Buffer.from(MOVIE),
  Buffer.from(EPISODE.repeat(2)),
  Buffer.from(`\ufeff${MOVIE}`, 'utf16le'),
];
const TOKENS = [
  ...['😀'.repeat(600), 'a '.repeat(600)],
  ...[
    '<![CDATA[',
    ']]>',
    '<!--',
    '-->',
    '<?',
    '<!DOCTYPE a [',
    '<movie>',
    '</title>',
    '<tvshow/>',
    '<a>'.repeat(40),
  ],
  ...[
    '&#0;',
    '&#xd800;',
    '&#x110000;',
    '&#146;',
    '&#27;',
    '&#x9b;',
    '\u202e',
    '\n',
    '-1',
    '1e99',
    '9'.repeat(30),
  ],
  ...['UTF-16', 'UTF-7', 'ISO-2022-KR', 'x-user-defined', 'Shift_JIS'],
];

test('a mutated NFO file gives only well-formed properties', async () => {
  const property = fc.property(fc.oneof(...SAMPLES.map((sample) => mutateBytes(sample, TOKENS))), (bytes) => {
    const { title = 'none', year = 0, season = 0, episodes = [], ids = {} } = parseNfo(bytes) ?? {};
    assert(title.isWellFormed() && title === title.trim());
    assert.match(title, /^\P{Cc}+$/u);
    for (const value of [year, season, ...episodes]) assert(Number.isSafeInteger(value) && value >= 0);
    for (const id of Object.values(ids)) assert.match(id, /^(tt)?\d{1,10}$/);
  });
  await assertFuzzProperty(property, 2000);
});
