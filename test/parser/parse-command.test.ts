import { Readable } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { buildParseOutput, runCommand } from '../../src/cli/parse.js';

afterEach(() => {
  vi.restoreAllMocks();
});

async function captureOutput(paths: string[], json: boolean, chunks: Uint8Array[] = []): Promise<string> {
  let output = '';
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(chunks) as typeof process.stdin);
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => {
    output += text;
    return true;
  });
  await runCommand(paths, { json });
  return output;
}

const PATHS = ['Renée.1999.mkv', 'Low.Tide.S01E02.mkv'];

test('prints one JSON object for each path', async () => {
  const lines = (await captureOutput(PATHS, true)).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { path: PATHS[0], kind: 'movie', title: 'Renée', year: 1999, certainty: 'confident' },
    { path: PATHS[1], kind: 'episode', title: 'Low Tide', season: 1, episodes: [2], certainty: 'confident' },
  ]);
});

test.each([
  ['plain lines', `${PATHS.join('\n')}\n`],
  ['no trailing newline', PATHS.join('\n')],
  ['CRLF', `${PATHS.join('\r\n')}\r\n`],
  ['a byte-order mark', `\uFEFF${PATHS.join('\n')}\n`],
  ['blank lines', `\n${PATHS.join('\n \r\n\n')}\n\n`],
])('reads stdin with %s, regardless of chunk boundaries', async (_, text) => {
  const expected = await captureOutput(PATHS, true);
  const bytes = Buffer.from(text);
  const singleByteChunks = Array.from(bytes, (byte) => Uint8Array.of(byte));
  expect(await captureOutput([], true, [bytes])).toBe(expected);
  expect(await captureOutput([], true, singleByteChunks)).toBe(expected);
});

test('prints one line for each path without --json', async () => {
  expect(await captureOutput(['Salt.Road.1999.mkv'], false)).toBe(
    'Salt.Road.1999.mkv -> movie "Salt Road" year=1999 certainty=confident\n',
  );
  expect((await captureOutput(['Salt\nRoad.mkv'], false)).trimEnd()).not.toContain('\n');
});

test('reports a year that follows the episode number', () => {
  expect(buildParseOutput('Low.Tide.S01E05.2020.1080p.mkv').year).toBe(2020);
});
