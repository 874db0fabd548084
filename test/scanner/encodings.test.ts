import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { createEnvironment, generateBytes, markSettled } from '../support/index.ts';

/** `\u0092` stands for the right single quotation mark of Windows-1252. */
const encodeWindows1252 = (text: string) => Buffer.from(text.replaceAll('’', '\u0092'), 'latin1');

const FILES = {
  'Amélie.2001.mkv': undefined,
  'Amélie.2001.fr.srt': undefined,
  'Élite/Saison 1/Élite.S01E01.mkv': undefined,
  'L’été.mkv': undefined,
  'a/video.mkv': undefined,
  'a/video.nfo': '<movie><title>Léon</title><year>1994</year></movie>',
  'b/video.mkv': undefined,
  'b/video.nfo': '<?xml version="1.0" encoding="UTF-8"?><movie><title>Brüno</title><year>2009</year></movie>',
};

async function scanEncodedFiles(encode: (text: string) => Buffer): Promise<string[]> {
  const env = createEnvironment();
  // The source's own name stays in UTF-8, so that one path mixes both encodings.
  const root = env.createDirectory('Vidéos');
  const resolvePath = (path: string) => Buffer.concat([Buffer.from(`${root}/`), encode(path)]);
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(resolvePath(dirname(path)), { recursive: true });
    writeFileSync(resolvePath(path), text ? encode(text) : generateBytes(path));
    markSettled(resolvePath(path));
  }
  const indexer = await env.openIndexer({ root });
  await indexer.scanSource();
  return indexer.listEntryPaths();
}

test('names and NFO files in Windows-1252 give the same paths as in UTF-8', async () => {
  const expected = await scanEncodedFiles((text) => Buffer.from(text));
  expect(expected).toEqual(
    expect.arrayContaining([
      'Movies/Amélie (2001)/Amélie (2001).fr.srt',
      'Movies/Brüno (2009)/Brüno (2009).mkv',
      'Movies/Léon (1994)/Léon (1994).mkv',
      'Unsorted/Vidéos/L’été.mkv',
    ]),
  );
  expect(await scanEncodedFiles(encodeWindows1252)).toEqual(expected);
});
