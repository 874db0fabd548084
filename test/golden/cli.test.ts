import { readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, vi } from 'vitest';
import { generateFileContent, writeSourceTree } from '../support/source-tree.ts';
import { restoreStateFixture } from '../support/state-fixtures.ts';
import { expectGolden, maskIdsAndTimes } from './support/golden-file.ts';
import { Installation } from './support/installation.ts';
import { SAMPLE_LIBRARY } from './support/sample-library.ts';
import { encodeTorrent } from './support/torrent.ts';
import { Transcript } from './support/transcript.ts';

// Each test runs up to 24 commands in sequence, which is slow on a loaded machine.
vi.setConfig({ testTimeout: 180_000 });

const sortByPath = (rows: { path: string }[]) =>
  rows.sort((left, right) => (left.path < right.path ? -1 : 1));

/** Returns the flags in a help text, each with its choices, or else with whether it takes a value. */
function parseFlags(help: string) {
  const flags = help.matchAll(/^ {2}((?:-\w, )?--[\w-]+)( <)?(.*(?:\n {4}.*)*)/gm);
  return Object.fromEntries(
    flags.map(([, name, value, description]) => {
      const choices = /\(choices:([^)]*)\)/.exec(description)?.[1].match(/[\w-]+/g);
      return [name, choices ?? (value ? 'value' : 'switch')];
    }),
  );
}

test('commands and flags', async () => {
  await using installation = new Installation();
  const help = await installation.runCli('--help');
  const globalFlags = parseFlags(help);
  const commands = {};
  for (const [, name] of help
    .split('\nCommands:')[1]
    .split('\n\n')[0]
    .matchAll(/^ {2}(?!help)(\w+)/gm)) {
    const flags = Object.entries(parseFlags(await installation.runCli(name, '--help')));
    commands[name] = Object.fromEntries(flags.filter(([flag]) => !(flag in globalFlags)));
  }
  expectGolden('cli-grammar', { globalFlags, commands });
});

test('exit statuses', async () => {
  await using installation = new Installation();
  const transcript = new Transcript(installation);
  for (const command of [
    '--version',
    'completion bash',
    'completion csh',
    'no-such-command',
    'ls --no-such-flag',
    'ls no-such-target',
    'scan no-such-source',
    'scan --preset=no-such-preset',
    'set title=Heat',
    'hash no-such-file',
    'hash --algo=no-such-algorithm file',
    'checksums --algo=no-such-algorithm',
    'match no-such-torrent',
    'import no-such-file',
    'unmount no-such-mount',
    'serve --http=no-port',
  ])
    await transcript.recordExitStatus(...command.split(' '));
  expectGolden('cli-exit-statuses', transcript.results);
});

test('hash and parse', async () => {
  await using installation = new Installation();
  const files = { 'small.mkv': {}, 'large.mkv': { size: 3_000_000 }, empty: { size: 0 }, 'a\\b\nc': {} };
  writeSourceTree(installation.rootDirectory, files);
  const paths = Object.keys(files);
  const algorithms =
    '--algo=midhash,midhash-raw,fingerprint,sampled-blake3,sha256,sha1,md5,crc32,blake3,sha3-256,sha3-384,bt2-root';
  const transcript = new Transcript(installation);
  await transcript.recordText('hash', ...paths);
  await transcript.recordText('hash', algorithms, ...paths);
  await transcript.recordJson('hash', algorithms, ...paths);
  await transcript.recordJson(
    'parse',
    'Heat.1995.Extended.1080p.CD1.mkv',
    'Heat (1995) {tmdb-949} [imdbid-tt0113277]/Trailers/Teaser.mkv',
    'Heat.1995.sample.mkv',
    'Brazil (1985)/VIDEO_TS/VTS_01_1.VOB',
    'The.Office.UK.2001.S01E02E03.720p.mkv',
    'The.Daily.Show.2020.03.04.mkv',
    '[Group] One Piece - 1071 [1A2B3C4D].mkv',
    'The Pilots/Night Ferry (2001)/CD2/03 - Harbour.flac',
    'Heat.1080p.BluRay.mkv',
    'a8f3.mkv',
    'VID_20190102_030405.mp4',
    'notes.txt',
  );
  expectGolden('cli-hash-parse', transcript.results);
});

test('a first scan, and corrections', async () => {
  await using installation = new Installation();
  writeSourceTree(installation.rootDirectory, {
    ...SAMPLE_LIBRARY,
    'downloads/.hidden.mkv': {},
    'downloads/a.part': {},
  });
  const transcript = new Transcript(installation);
  await transcript.recordJson('scan', 'downloads');
  await transcript.recordJson('scan', 'archive');
  await transcript.recordExitStatus('pause');
  await transcript.recordJson('status');
  await transcript.recordJson('duplicates');
  await transcript.recordJson('duplicates', '--only-on=archive');
  await transcript.recordExitStatus('resume');
  await transcript.recordExitStatus('scan', '--full');
  await transcript.recordJson('ls');
  await transcript.recordJson('set', 'downloads/a8f3.mkv', 'title=Ronin', 'year=1998', 'tmdb=8195', 'part=2');
  await transcript.recordJson(
    'set',
    'Shows/The Wire (2002)/Season 01',
    'season=3',
    'episode=+4',
    'country=US',
  );
  await transcript.recordJson('set', 'archive/tagged.wav', 'artist=Nora', 'album=Waves', 'disc=2', 'track=5');
  await transcript.recordJson('set', 'downloads/Heat.1995.2160p.mkv', 'kind=unsorted');
  await transcript.recordExitStatus('set', 'downloads/clip.mp4', 'year=soon');
  await transcript.recordJson('unset', 'downloads/Heat.1995.2160p.mkv');
  await transcript.recordJson('relayout', '--preset=plex');
  await transcript.recordText('export');
  const journal = readFileSync(join(installation.stateDirectory, 'corrections.jsonl'), 'utf8');
  expectGolden('cli-scan-corrections', maskIdsAndTimes(transcript.results), installation);
  expectGolden('corrections-journal', maskIdsAndTimes(journal.split('\n')), installation);
});

test('reports on a stored library', async () => {
  await using installation = new Installation();
  restoreStateFixture('library', installation.rootDirectory);
  const torrent = encodeTorrent({
    'certain.mkv': generateFileContent({ seed: 'collision', size: 2 ** 21 }),
    'partial.mkv': generateFileContent({ seed: 'collision', size: 2 ** 21, invertedOffset: 100_000 }),
    'unknown.mkv': generateFileContent({ size: 50_000 }),
  });
  writeFileSync(installation.resolvePath('pack.torrent'), torrent);
  const transcript = new Transcript(installation);
  await transcript.recordJson('status');
  await transcript.recordJson('info', 'archive/tagged.wav');
  await transcript.recordJson('info', 'Movies/Ronin (1998)/Ronin (1998).mkv');
  await transcript.recordJson('info', 'downloads/notes.txt');
  await transcript.recordJson('duplicates');
  await transcript.recordJson('match', 'pack.torrent');
  await transcript.recordText('checksums');
  await transcript.recordText('checksums', '--algo=crc32', '--tree', 'Movies');
  await transcript.recordJson('checksums', '--algo=md5', 'Music');
  await transcript.recordJson('verify', '--accept');
  await transcript.recordJson('forget');
  expectGolden('cli-reports', transcript.results, installation);
});

test('import, verify and an offline source', async () => {
  await using installation = new Installation();
  const getPath = (name: string) => installation.resolvePath(name);
  const names = ['ok.mkv', 'edited.mkv', 'damaged.mkv', 'unreadable.mkv', 'wrong [1A2B3C4D].mkv', 'a8f3.mkv'];
  writeSourceTree(
    installation.rootDirectory,
    Object.fromEntries(names.map((name) => [`downloads/${name}`, {}])),
  );
  await installation.runCli('scan', '--full', 'downloads');
  writeSourceTree(installation.rootDirectory, { 'downloads/new.mkv': {} });
  await installation.runCli('scan');
  writeSourceTree(installation.rootDirectory, { 'downloads/damaged.mkv': { invertedOffset: 1 } });
  const journal = readFileSync(join(import.meta.dirname, '../fixtures/state-v1/library/corrections.jsonl'));
  writeFileSync(getPath('export.jsonl'), journal);

  const transcript = new Transcript(installation);
  await transcript.recordJson('import', 'export.jsonl');
  sortByPath(await transcript.recordJson('verify'));
  // One change for each run, because `verify` rescans the source at the first changed file.
  writeSourceTree(installation.rootDirectory, { 'downloads/edited.mkv': { invertedOffset: 1 } });
  utimesSync(getPath('downloads/edited.mkv'), 1e9, 1e9);
  await transcript.recordJson('verify', 'downloads/edited.mkv');
  rmSync(getPath('downloads/unreadable.mkv'));
  await transcript.recordJson('verify', 'Unsorted/downloads/unreadable.mkv');
  renameSync(getPath('downloads'), getPath('elsewhere'));
  await transcript.recordJson('scan');
  expectGolden('cli-import-verify', transcript.results, installation);
});

test('doctor', async () => {
  await using installation = new Installation();
  installation.writeConfig('no-such-key = 1');
  const transcript = new Transcript(installation);
  const findings = await transcript.recordJson('doctor', 'mnt');
  // The other findings depend on the machine.
  const stableFindings = findings.filter(({ check }) => ['config', 'catalog', 'daemon'].includes(check));
  expectGolden('cli-doctor', {
    exitStatus: transcript.results[0].exitStatus,
    checks: findings.map(({ check }) => check),
    stableFindings,
  });
});
