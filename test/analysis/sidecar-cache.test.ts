import { hash } from 'node:crypto';
import {
  chmodSync,
  globSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadSettings } from '../../dist/config/load-settings.js';
import { scanSources } from '../../dist/indexer/commands/scan.js';
import { Indexer } from '../../dist/indexer/indexer.js';
import { toBytePath } from '../../dist/util/byte-path.js';
import { FileOpener } from '../../dist/vfs/file-opener.js';
import { Vfs } from '../../dist/vfs/vfs.js';
import {
  createEnvironment,
  flipByte,
  generateBytes,
  generateLargeContent,
  mountTmpfs,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { buildRarSet } from '../support/rar.ts';

const DIRECTORY = 'Movies/Heat (1995)';
const SUBTITLE = `${DIRECTORY}/Heat (1995).en.srt`;
const listDigests = (...contents) => contents.map((content) => hash('sha256', content)).sort();

async function openIndexer(env) {
  const flags = { state: env.createDirectory('state/midfs'), config: '/dev/null', settle: 0 };
  const settings = await loadSettings(flags, { sources: [toBytePath(env.sourceDirectory)] });
  const indexer = await Indexer.open(settings, { onFatalError: expect.unreachable });
  onTestFinished(() => indexer.close());
  const staleCopyIds = [];
  const opener = new FileOpener(indexer.catalog, (id) => staleCopyIds.push(id), env.stateDirectory);
  const openFile = (path) => opener.open(new Vfs(indexer.catalog).resolvePath(path).inode);
  return {
    indexer,
    staleCopyIds,
    openFile,
    runScan: (cachesSidecars = true) =>
      scanSources(
        indexer,
        { sources: settings.sources, overrides: {}, fullHash: 'never', cachesSidecars },
        { report() {}, signal: new AbortController().signal },
      ),
    async readFile(path, pendingFile = openFile(path)) {
      const file = await pendingFile;
      const bytes = Buffer.alloc(file.size);
      await file.read(bytes, 0).finally(() => file.close());
      return bytes;
    },
    listBlobs: () =>
      globSync(join(env.stateDirectory, 'blobs/cache/*/*'))
        .map((path) => basename(path))
        .sort(),
  };
}

test('each listed sidecar is cached once, and is served while its source is gone', async () => {
  const [fanart, packed] = [generateLargeContent('fanart'), generateBytes('packed')];
  const env = createEnvironment({
    'Heat.1995/Heat.1995.mkv': generateBytes('video'),
    'Heat.1995/Heat.1995.en.srt': 'same',
    'Heat.1995/Heat.1995.fr.srt': 'same',
    'Heat.1995/Heat.1995.nfo': 'nfo',
    'Heat.1995/fanart.jpg': fanart,
    ...buildRarSet('Heat.1995/subs', { 'Heat.1995.de.srt': packed }),
    'Queen/Jazz (1978)/01 - Mustapha.flac': generateBytes('audio'),
    'Queen/Jazz (1978)/01 - Mustapha.lrc': 'lyrics',
    'Photos/unlisted.jpg': 'no owner',
  });
  const { runScan, listBlobs, readFile } = await openIndexer(env);
  await runScan(false);
  expect(listBlobs()).toEqual([]);
  await runScan();
  expect(listBlobs()).toEqual(listDigests('same', 'nfo', fanart, packed, 'lyrics'));

  renameSync(env.sourceDirectory, env.resolvePath('unplugged'));
  await runScan();
  expect(String(await readFile(SUBTITLE))).toBe('same');
  expect(fanart.equals(await readFile(`${DIRECTORY}/fanart.jpg`))).toBe(true);
  expect(await readFile(`${DIRECTORY}/Heat (1995).de.srt`)).toEqual(packed);
  await expect(readFile(`${DIRECTORY}/Heat (1995).mkv`)).rejects.toThrow('no such file');
});

test('a changed file is never served from its old blob, which is then deleted', async () => {
  const fanart = generateLargeContent('fanart');
  const env = createEnvironment({
    'Heat.1995/Heat.1995.mkv': generateBytes('video'),
    'Heat.1995/Heat.1995.en.srt': 'old',
    'Heat.1995/poster.jpg': 'deleted',
    'Heat.1995/fanart.jpg': fanart,
  });
  const { runScan, listBlobs, readFile } = await openIndexer(env);
  await runScan();
  // Its size, mtime and quick hashes stay the same.
  const editedFanart = flipByte(fanart, UNSAMPLED_OFFSET);
  env.writeSourceFile('Heat.1995/fanart.jpg', editedFanart);
  env.writeSourceFile('Heat.1995/Heat.1995.en.srt', 'newer');
  rmSync(env.resolveSourcePath('Heat.1995/poster.jpg'));
  for (const cachesSidecars of [false, true]) {
    await runScan(cachesSidecars);
    expect(String(await readFile(SUBTITLE))).toBe('newer');
    expect(editedFanart.equals(await readFile(`${DIRECTORY}/fanart.jpg`))).toBe(true);
  }
  expect(listBlobs()).toEqual(listDigests('newer', editedFanart));
});

test('a damaged or deleted blob is never served, and is fetched again', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': generateBytes('video'), 'Heat.1995.en.srt': 'right' });
  const { indexer, runScan, readFile, openFile, staleCopyIds } = await openIndexer(env);
  const blobPath = indexer.blobs.cache.getPath(hash('sha256', 'right'));
  await runScan();
  const damages = [
    () => writeFileSync(blobPath, 'wrong'),
    () => writeFileSync(blobPath, 'right, and more'),
    () => rmSync(join(env.stateDirectory, 'blobs'), { recursive: true }),
  ];
  for (const damageBlob of damages) {
    damageBlob();
    expect(String(await readFile(SUBTITLE))).toBe('right');
    await indexer.sidecarCache.recheckCopy(staleCopyIds.pop());
    await expect.poll(() => readFileSync(blobPath, 'utf8')).toBe('right');
    await runScan();

    damageBlob();
    await runScan();
    expect(readFileSync(blobPath, 'utf8')).toBe('right');
  }

  utimesSync(blobPath, 1, 1);
  const file = await openFile(SUBTITLE);
  writeFileSync(blobPath, 'wrong');
  expect(String(await readFile(SUBTITLE, file))).toBe('right');
});

test('cache-size bounds the cache, which keeps the small files, and 0 empties it', async () => {
  const [subtitle, poster, fanart] = [4000, 40_000, 400_000].map((size) => generateBytes('sidecar', size));
  const env = createEnvironment({
    'Heat.1995/Heat.1995.mkv': generateBytes('video'),
    'Heat.1995/fanart.jpg': fanart,
  });
  const { indexer, runScan, listBlobs, readFile } = await openIndexer(env);
  const listBlobsWithLimit = async (cacheBytes) => {
    indexer.settings.cacheBytes = cacheBytes;
    await runScan();
    return listBlobs();
  };
  expect(await listBlobsWithLimit(420_000)).toEqual(listDigests(fanart));
  env.writeSourceFiles({ 'Heat.1995/poster.jpg': poster, 'Heat.1995/Heat.1995.en.srt': subtitle });
  expect(await listBlobsWithLimit(420_000)).toEqual(listDigests(subtitle, poster));
  expect(await readFile(`${DIRECTORY}/fanart.jpg`)).toEqual(fanart);
  expect(await listBlobsWithLimit(500_000)).toEqual(listDigests(subtitle, poster, fanart));
  expect(await listBlobsWithLimit(10_000)).toEqual(listDigests(subtitle));
  expect(await listBlobsWithLimit(0)).toEqual([]);
  expect(await readFile(SUBTITLE)).toEqual(subtitle);
});

test('the cache leaves 16 MB of a small state disk free, and shrinks when other files fill it', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  for (const language of ['de', 'en', 'es', 'fr', 'it'])
    env.writeSourceFile(`Heat.1995.${language}.sup`, generateLargeContent(language));
  mountTmpfs(env.stateDirectory, '-o', 'size=24m');
  const { runScan, listBlobs } = await openIndexer(env);
  await runScan();
  const { bavail, bsize } = statfsSync(env.stateDirectory);
  expect([listBlobs().length, bavail * bsize > 16e6]).toEqual([2, true]);
  writeFileSync(join(env.stateDirectory, 'other'), Buffer.alloc(10e6));
  await runScan();
  expect(listBlobs()).toEqual([]);
});

test('a chmod during a full scan evicts the file at once, and it is cached again afterwards', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': generateBytes('video'), 'Heat.1995.en.srt': 'subtitle' });
  const { indexer, runScan } = await openIndexer(env);
  const { catalog, library, scanner, settings } = indexer;
  await runScan();
  const { copyId } = catalog.entries.findByInode(new Vfs(catalog).resolvePath(SUBTITLE).inode);
  const isCached = () => catalog.cachedSidecars.findBlob(copyId) !== undefined;

  // The new file takes the scan another round trip to a worker, during which the event arrives.
  const enterDirectory = vi.spyOn(library, 'enterDirectory').mockImplementationOnce((directory) => {
    chmodSync(env.resolveSourcePath('Heat.1995.en.srt'), 0o600);
    enterDirectory.mockRestore();
    return library.enterDirectory(directory);
  });
  env.writeSourceFile('new/Alien.1979.mkv');
  scanner.watchSources(settings.scan);
  await runScan(false);
  expect(isCached()).toBe(false);
  await runScan();
  expect(isCached()).toBe(true);
});
