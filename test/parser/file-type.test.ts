import { expect, test } from 'vitest';
import { getExtension, getFileType, getStemKey } from '../../src/parser/index.js';

test.each([
  ['a/X.MKV', 'video'],
  ['a.Flac', 'audio'],
  ['a.en.srt', 'subtitle'],
  ['poster.JPG', 'artwork'],
  ['movie.nfo', 'nfo'],
  ['Film/VIDEO_TS/VIDEO_TS.BUP', 'disc'],
  ['bdmv/META/DL/cover.jpg', 'disc'],
  ['Film.BDMV/a.mkv', 'video'],
  ['a.mkv.part', undefined],
  ['a.mkv/notes', undefined],
  ['a.constructor', undefined],
  ['', undefined],
])('%s is %s', (path, type) => {
  expect(getFileType(path)).toBe(type);
});

test.each([
  ['a/b.c.MKV', 'mkv'],
  ['a.b/c', ''],
  ['a/.mkv', ''],
  ['Mr. Tide', ''],
])('the extension of %s is "%s"', (path, extension) => {
  expect(getExtension(path)).toBe(extension);
});

test('a stem key ignores extension, case and Unicode form', () => {
  expect(getStemKey('RENE\u0301E.2001.MKV')).toBe('renée.2001');
});
