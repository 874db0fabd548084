import { expect, it } from 'vitest';
import { parseRequestedRange } from '../../src/http/conditional-requests.js';
import { formatContentDisposition } from '../../src/http/content-disposition.js';

it.each([
  ['a.mkv', 'filename="a.mkv"'],
  ['100%.mkv', 'filename="100%.mkv"'],
  ['a"b\\c.mkv', 'filename="a\\"b\\\\c.mkv"'],
  ['a%20b.mkv', `filename="a%20b.mkv"; filename*=UTF-8''a%2520b.mkv`],
  ["é'(*).mkv", `filename="_'(*).mkv"; filename*=UTF-8''%C3%A9%27%28%2A%29.mkv`],
  ['a\nb', `filename="a_b"; filename*=UTF-8''a%0Ab`],
  ['\ud800', `filename="_"; filename*=UTF-8''%EF%BF%BD`],
])('formats Content-Disposition for the file name %j', (name, expected) => {
  expect(formatContentDisposition('inline', name)).toBe(`inline; ${expected}`);
});

const parseRange = (range: string, size: number) =>
  parseRequestedRange({ range }, size, { etags: ['"a"'], lastModified: '' });

it.each([
  ['bytes=-500', 0, 99],
  ['bytes=99-500', 99, 99],
  ['bytes= 0 - 1', 0, 1],
  ['bytes=0-1, 1-5', 0, 5],
  ['bytes=0-1,500-', 0, 1],
])('parses the range %j of a 100-byte file', (range, start, end) => {
  expect(parseRange(range, 100)).toMatchObject({ start, end });
});

it.each([
  ['bytes=0-', 0],
  ['bytes=-5', 0],
  ['bytes=-0', 100],
  ['bytes=5-2', 100],
])('rejects the range %j of a %i-byte file', (range, size) => {
  expect(() => parseRange(range, size)).toThrow(`outside the file's ${size} bytes`);
});
