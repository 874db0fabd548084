import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryCommand } from '../support/processes.ts';
import { generateFileContent } from '../support/source-tree.ts';
import { expectGolden } from './support/golden-file.ts';
import { CHECKOUT, Installation } from './support/installation.ts';
import { encodeTorrent } from './support/torrent.ts';

const TYPE_EXPORTS = `Algorithm, FullAlgorithm, QuickAlgorithm, ParsedCid, FilePath, Hashes, HashOptions, Reader,
  SyncReader, HashFileOptions, PieceCheck, PieceCheckOptions, Torrent, TorrentFile`;

// Node loads the package itself, through its `exports`, so that Vitest does not transform it.
const require = createRequire(join(CHECKOUT, 'package.json'));
const midfs = require('midfs');
const browser = require('midfs/browser');

const describeExports = (module: object) =>
  Object.fromEntries(
    Object.entries(module).map(([name, value]) => [name, typeof value === 'function' ? 'function' : value]),
  );
const encodeBytesAsHex = (value: unknown) =>
  JSON.parse(
    JSON.stringify(value, function (key, item) {
      return this[key] instanceof Uint8Array ? `bytes ${this[key].toHex()}` : item;
    }),
  );

test('exports, the executable and the unit names', () => {
  const { bin } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  expectGolden('package-exports', {
    bin,
    midfs: describeExports(midfs),
    browser: describeExports(browser),
    systemd: readdirSync(join(CHECKOUT, 'systemd'), { recursive: true }).sort(),
  });
});

test('exported types', async () => {
  await using installation = new Installation();
  const file = installation.resolvePath('consumer.mts');
  writeFileSync(
    file,
    `import type { ${TYPE_EXPORTS} } from '${CHECKOUT}/dist/index.js';
     import type { BlobLike, ParsedCid as BrowserCid } from '${CHECKOUT}/dist/browser.js';`,
  );
  const compiler = join(import.meta.dirname, '../../node_modules/.bin/tsc');
  const flags = ['--ignoreConfig', '--noEmit', '--skipLibCheck', '--module', 'nodenext'];
  expect(await tryCommand([compiler, ...flags, file])).toMatchObject({ status: 0, stdout: '' });
});

test('options and result fields', async () => {
  await using installation = new Installation();
  const bytes = generateFileContent({ size: 40_000 });
  const [file, torrentFile] = ['a.mkv', 'a.torrent'].map((name) => installation.resolvePath(name));
  writeFileSync(file, bytes);
  writeFileSync(torrentFile, encodeTorrent({ 'a.mkv': bytes }));
  const reader = midfs.bytesReader(bytes);
  const chunks: number[][] = [];
  const onChunk = (...chunk: number[]) => chunks.push(chunk);
  const hashes = await midfs.hashFile(file, midfs.ALGORITHMS, { threads: 1 });
  const torrent = await midfs.readTorrentFile(torrentFile);
  const describeError = (error) => ({
    classes: ['UserError', 'UsageError', 'ChangedError'].filter((name) => error instanceof midfs[name]),
    causeCode: error.cause?.code,
  });
  const results = {
    hashFile: hashes,
    hashFileSync: midfs.hashFileSync(file, ['md5'], { threads: 1, onChunk }),
    hashReader: await midfs.hashReader(reader, ['sha1'], { onChunk }),
    hashReaderSync: midfs.withFileSync(file, (fileReader) => midfs.hashReaderSync(fileReader, ['crc32'])),
    chunks,
    cidOf: midfs.cidOf('sha256', hashes.sha256),
    parseCid: midfs.parseCid(hashes.midhash),
    isAlgorithm: ['md5', 'md4'].map((name) => midfs.isAlgorithm(name)),
    readTorrentFile: torrent,
    checkPieces: await midfs.checkPieces(reader, torrent, torrent.files[0]),
    checkPiecesSync: midfs.checkPiecesSync(
      midfs.bytesReader(Buffer.alloc(40_000)),
      torrent,
      torrent.files[0],
      {
        giveUpAfter: 1,
      },
    ),
    missingFileError: await midfs.hashFile(`${file}.missing`, ['md5']).catch(describeError),
    shortReadError: await midfs.hashReader({ size: 1, read: () => 0 }, ['md5']).catch(describeError),
    abortErrorName: await midfs
      .hashFile(file, ['md5'], { signal: AbortSignal.abort() })
      .catch(({ name }) => name),
    browser: {
      midhash: await browser.midhash(new Blob([bytes])),
      midhashRaw: await browser.midhash(new Blob([bytes]), 'midhash-raw'),
      fingerprint: await browser.fingerprint(new Blob([bytes])),
    },
  };
  expectGolden('package-results', encodeBytesAsHex(results));
});
