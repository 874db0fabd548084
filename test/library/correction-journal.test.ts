import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { parseJournalLines } from '../../dist/contracts/corrections-schema.js';
import { createLibrary, deleteCatalog, openLibrary } from '../support/corrections.ts';
import { mountTmpfs } from '../support/disks.ts';
import { createEnvironment, createScannedEnvironment, generateBytes } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const LEON = 'Movies/Léon (1994)/Léon (1994).mkv';
const CORRECTED_PATHS = [HEAT, LEON, 'Unsorted/src/c.mkv'];

/** `a.mkv` was corrected twice, `b.mkv` once, and the correction of `c.mkv` was removed. */
async function createCorrectedLibrary() {
  const library = await createLibrary(['a.mkv', 'b.mkv', 'c.mkv']);
  library.setFields('a.mkv', 'title=Heat', 'year=1986');
  library.setFields('c.mkv', 'title=Ran', 'year=1985');
  const oldJournal = readFileSync(library.journalFile, 'utf8');
  library.setFields('a.mkv', 'year=1995');
  library.setFields('b.mkv', 'title=Léon', 'year=1994');
  library.unsetFields('c.mkv');
  return { ...library, oldJournal };
}

describe('repairJournal', () => {
  it.each([
    ['overwritten with zero bytes', (text) => Buffer.alloc(Buffer.byteLength(text)), /is damaged/],
    ['emptied', () => '', /lacks 3 lines/],
    ['truncated within a line', (text) => text.slice(0, -200), /is damaged/],
    ['replaced by an older copy', (_, oldText) => oldText, /lacks 3 lines/],
    ['followed by an older copy', (text, oldText) => text + oldText, /^$/],
    ['changed in one character', (text) => text.replaceAll('Léon', 'Léom'), /lacks 1 line/],
    ['saved as Windows-1252', (text) => Buffer.from(text, 'latin1'), /lacks 1 line/],
    ['saved with CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`, /^$/],
    ['saved as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), /^$/],
  ])('keeps all corrections and removals if the journal is %s', async (_, transform, expectedMessage) => {
    const library = await createCorrectedLibrary();
    const { journalFile, oldJournal, indexer } = library;
    writeFileSync(journalFile, transform(readFileSync(journalFile, 'utf8'), oldJournal));
    expect((await indexer.library.repairJournal()).join()).toMatch(expectedMessage);
    expect(library.listPaths()).toEqual(CORRECTED_PATHS);
    expect(await indexer.library.repairJournal()).toEqual([]);

    library.setFields('b.mkv', 'year=1996');
    const rebuilt = await library.rebuildCatalog();
    rebuilt.importText(oldJournal);
    expect(rebuilt.listPaths()).toEqual(CORRECTED_PATHS.map((path) => path.replaceAll('1994', '1996')));
  });

  it('applies all or none of a transaction, wherever a kill interrupts its append', async () => {
    const library = await createLibrary(['x/Show.S01E01.mkv', 'x/Show.S01E02.mkv']);
    const { indexer, journalFile } = library;
    vi.spyOn(indexer.catalog, 'commitTransaction').mockImplementationOnce(() => {
      writeFileSync(`${journalFile}.written`, readFileSync(journalFile));
      throw new Error('killed');
    });
    expect(() => library.setFields('x/', 'season=2')).toThrow('killed');
    const written = readFileSync(`${journalFile}.written`);
    const countMovedFiles = () => library.listPaths().filter((path) => path.includes('S02')).length;
    for (let size = 1; size < written.length - 1; size += 97) {
      writeFileSync(journalFile, written.subarray(0, size));
      await indexer.library.repairJournal();
      expect(countMovedFiles()).toBe(0);
      truncateSync(journalFile);
      await indexer.library.repairJournal();
    }
    writeFileSync(journalFile, written);
    await indexer.library.repairJournal();
    expect(countMovedFiles()).toBe(2);
  });

  it('restores the valid lines of a damaged journal to a new catalog, and keeps the damaged file', async () => {
    const library = await createCorrectedLibrary();
    appendFileSync(library.journalFile, '{"id":"trunc');
    const rebuilt = await library.rebuildCatalog();
    expect(rebuilt.listPaths()).toEqual(CORRECTED_PATHS);
    expect(rebuilt.repairMessages).toEqual([
      expect.stringMatching(/^restored 2 lines/),
      expect.stringMatching(/is damaged in 1 line.*corrections.jsonl.damaged$/),
    ]);
    expect(readFileSync(`${library.journalFile}.damaged`, 'utf8')).toMatch(/trunc$/);
  });

  it('keeps a correction that 0.1.0 imported after its removal', async () => {
    const library = await createLibrary(['a.mkv']);
    library.setFields('a.mkv', 'title=Heat', 'year=1995');
    const line = library.exportText();
    const removal = { id: JSON.parse(line).id, at: '2999-01-01T00:00:00.000Z', removed: true };
    writeFileSync(library.journalFile, `${line}${JSON.stringify(removal)}\n${line}`);
    expect((await library.rebuildCatalog()).listPaths()).toEqual([HEAT]);
  });

  it('is reported by doctor and by scan', async () => {
    const env = await createScannedEnvironment(['a.mkv']);
    await env.runCli('set', 'src/a.mkv', 'title=Heat', 'year=1995');
    const journalFile = join(env.stateDirectory, 'corrections.jsonl');
    writeFileSync(journalFile, Buffer.alloc(statSync(journalFile).size));
    expect((await env.tryCli('doctor')).stdout).toMatch(/fault +corrections +\S+ is damaged/);
    expect(await env.tryCli('scan')).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/rewrote it from the catalog/),
    });
    deleteCatalog(env.stateDirectory);
    expect((await openLibrary(env)).listPaths()).toEqual([HEAT]);
  });

  it('runs in a daemon, before a command and at shutdown', async () => {
    const env = await createScannedEnvironment(['a.mkv', 'b.mkv']);
    const journalFile = join(env.stateDirectory, 'corrections.jsonl');
    const daemon = await env.startMount();
    await env.runCli('set', 'src/a.mkv', 'title=Heat', 'year=1995');
    rmSync(journalFile);
    await env.runCli('set', 'src/b.mkv', 'title=Léon', 'year=1994');
    expect(readFileSync(journalFile, 'utf8')).toMatch(/Heat.*Léon/s);
    rmSync(journalFile);
    expect((await env.tryCli('scan')).stderr).toMatch(/lacks 2 lines/);
    rmSync(journalFile);
    await daemon.stop();
    deleteCatalog(env.stateDirectory);
    expect((await openLibrary(env)).listPaths()).toEqual([HEAT, LEON]);
  });
});

describe('a command that fails', () => {
  it('has no effect if the state disk is full', async () => {
    const env = createEnvironment(['a.mkv', 'b.mkv']);
    mountTmpfs(env.stateDirectory, '-o', 'size=4m');
    const library = await openLibrary(env);
    library.setFields('a.mkv', 'title=Heat', 'year=1995');
    const fillerFile = join(env.stateDirectory, 'filler');
    expect(() => writeFileSync(fillerFile, Buffer.alloc(4 * 2 ** 20))).toThrow('ENOSPC');
    expect(() => library.setFields('b.mkv', 'title=Léon', 'year=1994')).toThrow('full');
    expect(() => library.unsetFields('a.mkv')).toThrow('full');
    rmSync(fillerFile);
    expect(await library.indexer.library.repairJournal()).toEqual([]);
    expect((await library.rebuildCatalog()).listPaths()).toEqual([HEAT, 'Unsorted/src/b.mkv']);
  });

  it('has no effect if the journal cannot be written, which does not stop a scan', async () => {
    const library = await createCorrectedLibrary();
    const { indexer, journalFile } = library;
    rmSync(journalFile);
    mkdirSync(journalFile);
    expect(() => library.unsetFields('a.mkv')).toThrow(/corrections.jsonl \(not a regular file\)/);
    expect(await indexer.library.repairJournal()).toEqual([expect.stringMatching(/^cannot read/)]);
    // Hashing adds the SHA-256 to each correction.
    await indexer.createScheduler().scheduler.drainQueue([1], { fullHash: 'always' });
    indexer.library.commitEvents();
    rmSync(journalFile, { recursive: true });
    await indexer.library.repairJournal();
    const rebuilt = await library.rebuildCatalog();
    expect(rebuilt.listPaths()).toEqual(CORRECTED_PATHS);
    expect(rebuilt.exportText().match(/"sha256"/g)).toHaveLength(2);
  });
});

describe('import', () => {
  it('does not undo a removal, in whichever order another library imports the exports', async () => {
    const library = await createCorrectedLibrary();
    const [oldText, newText] = [library.oldJournal, library.exportText()];
    for (const [index, texts] of [[oldText, newText], [newText, oldText], [newText + oldText]].entries()) {
      const other = await openLibrary(library.env, library.env.resolvePath(`state-${index}`));
      for (const text of texts) other.importText(text);
      expect(other.listPaths()).toEqual(CORRECTED_PATHS);
    }
  });

  it("does not let another library's older corrections override a correction or a removal", async () => {
    const library = await createLibrary(['a.mkv', 'b.mkv']);
    const other = await openLibrary(library.env, library.env.resolvePath('other'));
    for (const name of ['a.mkv', 'b.mkv']) other.setFields(name, 'title=Ran', 'year=1985');
    const olderText = other.exportText().replaceAll(/"at":"\d{4}/g, '"at":"2001');
    library.setFields('a.mkv', 'title=Heat', 'year=1995');
    library.setFields('b.mkv', 'title=Léon', 'year=1994');
    library.unsetFields('b.mkv');
    library.importText(olderText);
    expect(library.listPaths()).toEqual([HEAT, 'Unsorted/src/b.mkv']);
    library.unsetFields('a.mkv');
    expect(library.listPaths()).toEqual(['Unsorted/src/a.mkv', 'Unsorted/src/b.mkv']);
  });

  it('accepts the export of any sequence of accepted commands', async () => {
    const files = {
      'Lost.S01E02.mkv': 'a',
      'Talk.2020.03.04.mkv': 'b',
      'Heat (1995)/Trailers/!!!.mkv': 'c',
      'Artist/Album/01 - Song.mp3': 'd',
      'clip.mkv': 'e',
      'long.mkv': 'f',
      'long.nfo': `<episodedetails><showtitle>${'ß'.repeat(3000)}</showtitle><season>1</season><episode>123456</episode></episodedetails>`,
    };
    const targets = Object.keys(files).filter((name) => !name.endsWith('.nfo'));
    const pairs = [
      ...['+99999', '+50000', '-1', '0', '99900-99999', ''].map((value) => `episode=${value}`),
      ...['0000-01-01', '+010000-01', '2024-02-29', ''].map((value) => `date=${value}`),
      ...['😀'.repeat(500), '"\\\u0000', '\ud800', 'ǆ', ''].flatMap((text) => [
        `title=${text}`,
        `edition=${text}`,
      ]),
      ...['movie', 'episode', 'track', 'unsorted'].map((kind) => `kind=${kind}`),
      ...['season=99999', 'part=0', 'extra=other', 'album=.', 'track=00000', 'year=2999', 'country=ß'],
    ];
    const library = await createLibrary(files);
    expect(() => library.setFields('Lost.S01E02.mkv', 'episode=+99999')).toThrow('from 0 to 99999');
    let acceptedCount = 0;
    for (let step = 0; step < 150; step++) {
      const [action, target, first, second] = generateBytes(`step ${step}`);
      const path = targets[target % targets.length];
      try {
        if (action < 25) library.unsetFields(path);
        else
          library.setFields(
            path,
            pairs[first % pairs.length],
            pairs[(action < 128 ? first : second) % pairs.length],
          );
        acceptedCount++;
      } catch (error) {
        expect(error).toMatchObject({ code: 'usage' });
      }
      const lines = library.indexer.catalog.corrections.listLines();
      expect(parseJournalLines(library.exportText())).toEqual({ lines, errors: [] });
    }
    expect(acceptedCount).toBeGreaterThan(50);
    const other = await openLibrary(library.env, library.env.resolvePath('other'));
    other.importText(library.exportText());
    expect(other.indexer.catalog.corrections.listLines()).toEqual(
      library.indexer.catalog.corrections.listLines(),
    );
  });
});
