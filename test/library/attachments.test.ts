import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { getBlobDirectory } from '../../dist/config/state-directory.js';
import { iterateDuplicateGroups } from '../../dist/reports/duplicates.js';
import { iterateListedFiles } from '../../dist/reports/file-listing.js';
import { BlobStore } from '../../dist/storage/blob-store.js';
import { FileOpener } from '../../dist/vfs/file-opener.js';
import { Vfs } from '../../dist/vfs/vfs.js';
import { openLibrary } from '../support/corrections.ts';
import { createEnvironment, generateBytes } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995)';
const POSTER = { role: { type: 'artwork', scope: 'work', artwork: 'poster' }, extension: 'jpg' };
const NFO = { role: { type: 'nfo', scope: 'file' }, extension: 'nfo' };
const SUBTITLE = { role: { type: 'subtitle', scope: 'file', language: 'en' }, extension: 'srt' };
const TILE = { scope: 'file', path: '.trickplay/320 - 10x10/0.jpg' };

async function createLibrary(files) {
  const opened = await openLibrary(createEnvironment(files));
  const { env, indexer } = opened;
  const { catalog, library } = indexer;
  const getStore = (origin) => new BlobStore(getBlobDirectory(env.stateDirectory, origin));
  const staleIds = [];
  return {
    ...opened,
    catalog,
    staleIds,
    getStore,
    /** `text` may also be `'whiteout'` or null. */
    async attachText(origin, sourcePath, name, text) {
      const blob =
        text === null || text === 'whiteout' ? text : await getStore(origin).writeBlob(Buffer.from(text));
      const [{ id: ownerItemId }] = catalog.items.listServedByCopy(indexer.getCopy(sourcePath));
      library.updateAttachments([{ origin, ownerItemId, name, blob }]);
      return blob;
    },
    async readText(path) {
      const opener = new FileOpener(catalog, (id) => staleIds.push(id), env.stateDirectory);
      const file = await opener.open(indexer.getInodesByPath()[path]);
      const bytes = Buffer.alloc(file.size);
      await file.read(bytes, 0).finally(() => file.close());
      return String(bytes);
    },
    listSidecars: () => indexer.listEntryPaths().filter((path) => !path.endsWith('.mkv')),
  };
}

test('an attachment is listed and read like any file, and new bytes get a new inode', async () => {
  const { attachText, readText, listSidecars, indexer, catalog } = await createLibrary(['Heat.1995.mkv']);
  await attachText('generated', 'Heat.1995.mkv', NFO, 'first');
  await attachText('user', 'Heat.1995.mkv', TILE, '');
  const tilePath = `${HEAT}${TILE.path}`;
  expect(listSidecars()).toEqual([`${HEAT}.nfo`, tilePath]);
  expect([await readText(`${HEAT}.nfo`), await readText(tilePath)]).toEqual(['first', '']);

  const [inodes, changeNumber] = [indexer.getInodesByPath(), catalog.changes.getLatestNumber()];
  await attachText('generated', 'Heat.1995.mkv', NFO, 'first');
  await indexer.scanSource();
  indexer.library.relayoutFiles({ dryRun: false });
  expect([indexer.getInodesByPath(), catalog.changes.getLatestNumber()]).toEqual([inodes, changeNumber]);

  await attachText('generated', 'Heat.1995.mkv', NFO, 'second');
  expect(await readText(`${HEAT}.nfo`)).toBe('second');
  expect(indexer.getInodesByPath()[`${HEAT}.nfo`]).not.toBe(inodes[`${HEAT}.nfo`]);
  await attachText('user', 'Heat.1995.mkv', TILE, null);
  expect(new Vfs(catalog).resolvePath(`${HEAT}.trickplay`)).toBeUndefined();
  expect(catalog.views.getTotals()).toEqual({ files: 2, bytes: 2006 });
});

test('attachments follow corrections, hiding, moves and deletion, and keep their inodes', async () => {
  const { env, indexer, attachText, listSidecars, setFields } = await createLibrary(['clip.mkv']);
  await attachText('user', 'clip.mkv', SUBTITLE, 'subtitle');
  await attachText('user', 'clip.mkv', TILE, 'tile');
  expect(listSidecars()).toEqual(['Unsorted/src/clip.en.srt', `Unsorted/src/clip${TILE.path}`]);
  setFields('clip.mkv', 'title=Hat', 'year=1995');
  await attachText('user', 'clip.mkv', POSTER, 'poster');
  const listInodes = () => listSidecars().map((path) => indexer.getInodesByPath()[path]);
  const inodes = listInodes();

  setFields('clip.mkv', 'title=Heat');
  const expected = [`${HEAT}.en.srt`, `${HEAT}${TILE.path}`, 'Movies/Heat (1995)/poster.jpg'];
  expect(listSidecars()).toEqual(expected);
  setFields('clip.mkv', 'hidden=true');
  expect(indexer.listEntryPaths()).toEqual([]);
  setFields('clip.mkv', 'hidden=false');
  env.writeSourceFile('Alien.1979.mkv');
  renameSync(env.resolveSourcePath('clip.mkv'), env.resolvePath('away.mkv'));
  await indexer.scanSource();
  expect(listSidecars()).toEqual([]);
  renameSync(env.resolvePath('away.mkv'), env.resolveSourcePath('other.mkv'));
  await indexer.scanSource();
  expect([listSidecars(), listInodes()]).toEqual([expected, inodes]);

  rmSync(env.resolveSourcePath('other.mkv'));
  await indexer.scanSource();
  indexer.library.forgetDeletedFiles([1]);
  expect(indexer.catalog.attachments.isEmpty()).toBe(true);
});

test('the attachments of a series and a season stay while any of their files does', async () => {
  const episodes = ['Lost.S01E01.mkv', 'Lost.S01E02.mkv', 'Lost.S02E01.mkv'];
  const { attachText, listSidecars, setFields, readText } = await createLibrary(episodes);
  await attachText('user', episodes[2], POSTER, 'old');
  await attachText('user', episodes[0], POSTER, 'new');
  await attachText('user', episodes[0], { scope: 'season', path: 'notes.txt' }, 'notes');
  const expected = ['TV/Lost/Season 01/notes.txt', 'TV/Lost/poster.jpg'].map((path) =>
    expect.stringContaining(path.slice(2)),
  );
  setFields(episodes[0], 'title=Found');
  expect(listSidecars()).toEqual(expected);
  expect(await readText(listSidecars()[1])).toBe('new');
  setFields(episodes[1], 'hidden=true');
  expect(listSidecars()).toEqual([expected[1]]);
});

test("a generated file gives way to a source's sidecar with its role, and then returns", async () => {
  const { env, indexer, attachText, listSidecars, readText } = await createLibrary([
    'Heat (1995)/Heat.1995.mkv',
  ]);
  await attachText('generated', 'Heat (1995)/Heat.1995.mkv', POSTER, 'generated');
  await attachText('generated', 'Heat (1995)/Heat.1995.mkv', NFO, 'generated');
  const inodes = indexer.getInodesByPath();
  for (const name of ['poster.jpg', 'folder.png']) {
    const paths = [name, 'movie.nfo'].map((file) =>
      env.writeSourceFile(`Heat (1995)/${file}`, `own ${file}`),
    );
    await indexer.scanSource();
    expect((await Promise.all(listSidecars().map(readText))).sort()).toEqual(
      [`own ${name}`, 'own movie.nfo'].sort(),
    );
    for (const path of paths) rmSync(path);
    await indexer.scanSource();
    expect(indexer.getInodesByPath()).toEqual(inodes);
  }
});

test.for([
  ['Heat.1995', `${HEAT}.en.srt`],
  ['clip', 'Unsorted/src/clip.en.srt'],
])("the user's file or whiteout shadows the subtitle of %s until it is detached", async ([stem, path]) => {
  const video = `${stem}.mkv`;
  const { indexer, attachText, listSidecars, readText } = await createLibrary({
    [video]: generateBytes('video'),
    [`${stem}.en.srt`]: 'source',
  });
  const inodes = indexer.getInodesByPath();
  for (const text of ['edited', 'whiteout']) {
    await attachText('user', video, SUBTITLE, text);
    indexer.library.relayoutFiles({ dryRun: false });
    expect(await Promise.all(listSidecars().map(readText))).toEqual(text === 'edited' ? [text] : []);
  }
  await attachText('user', video, SUBTITLE, null);
  expect([indexer.getInodesByPath(), await readText(path)]).toEqual([inodes, 'source']);
});

test("an attachment has its owner's permissions", async () => {
  const { env, indexer, catalog, attachText } = await createLibrary(['Heat.1995.mkv']);
  await attachText('generated', 'Heat.1995.mkv', POSTER, 'poster');
  const getMode = () =>
    catalog.entries.findByInode(indexer.getInodesByPath()['Movies/Heat (1995)/poster.jpg']).mode;
  expect(getMode()).toBe(0o444);
  await chmod(env.resolveSourcePath('Heat.1995.mkv'), 0o600);
  await indexer.scanSource();
  expect(getMode()).toBe(0o400);
});

test('an attachment with the bytes of a source file is no duplicate, and both ids resolve', async () => {
  const { indexer, catalog, attachText } = await createLibrary({
    'Heat.1995.mkv': generateBytes('video'),
    'Heat.1995.fr.srt': 'same',
  });
  await indexer.createScheduler().scheduler.drainQueue([1], { fullHash: 'always' });
  await attachText('user', 'Heat.1995.mkv', SUBTITLE, 'same');
  await attachText('user', 'Heat.1995.mkv', NFO, 'other');
  expect([...iterateDuplicateGroups(catalog, {})]).toEqual([]);
  const sizes = [...iterateListedFiles(catalog)].map(
    ({ id }) => new Vfs(catalog).resolvePath(`.by-id/${id}`).size,
  );
  expect(sizes).toEqual([4, 4, 2000, 5]);
});

test('a damaged or deleted blob is reported and never served', async () => {
  const { attachText, readText, getStore, staleIds } = await createLibrary(['Heat.1995.mkv']);
  const blob = await attachText('generated', 'Heat.1995.mkv', NFO, 'first');
  writeFileSync(getStore('generated').getPath(blob.sha256), 'frost');
  await expect(readText(`${HEAT}.nfo`)).rejects.toThrow('does not match its SHA-256');
  await getStore('generated').deleteBlob(blob.sha256);
  await expect(readText(`${HEAT}.nfo`)).rejects.toThrow('ENOENT');
  expect(staleIds).toEqual([-1, -1]);
});

test('each view lists an attachment under its own name, and only with its owner', async () => {
  const episode = 'Lost.S01E01.mkv';
  const { indexer, attachText } = await createLibrary([episode, 'Lost.S01E01.en.srt', 'Heat.1995.mkv']);
  const seasonPoster = { ...POSTER, role: { ...POSTER.role, scope: 'season' } };
  await attachText('user', episode, seasonPoster, 'poster');
  await attachText('user', episode, SUBTITLE, 'whiteout');
  await attachText('generated', 'Heat.1995.mkv', NFO, 'nfo');
  await indexer.configureViews({ name: 'series', layout: { preset: 'plex' }, filter: { kind: ['episode'] } });
  const listNames = () => indexer.listViewPaths('series').map((path) => basename(path));
  expect(listNames()).toEqual(['Lost - S01E01.mkv', 'Season01.jpg']);
  await attachText('user', episode, SUBTITLE, null);
  await attachText('user', episode, seasonPoster, null);
  expect(listNames()).toEqual(['Lost - S01E01.en.srt', 'Lost - S01E01.mkv']);
});

test('a path that leaves its directory is rejected', async () => {
  const { attachText, listSidecars } = await createLibrary(['Heat.1995.mkv']);
  for (const path of ['../a.jpg', 'a//b.jpg', '', 'x'.repeat(256)])
    await expect(attachText('user', 'Heat.1995.mkv', { scope: 'work', path }, 'a')).rejects.toThrow(
      'not a valid',
    );
  expect(listSidecars()).toEqual([]);
});
