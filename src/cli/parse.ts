import { once } from 'node:events';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { ParseOutput } from '../contracts/command-output.js';
import { parsePath } from '../parser/index.js';
import { escapeControlCharacters } from '../util/log.js';

/** `midfs parse`: prints the properties parsed from each path. With no `paths`, reads them from stdin. */
export async function runCommand(paths: string[], flags: CliFlags): Promise<void> {
  const formatOutput = flags.json ? JSON.stringify : formatParseOutput;
  for await (const batch of paths.length > 0 ? [paths] : readLineBatches(process.stdin)) {
    const text = batch.map((path) => `${formatOutput(buildParseOutput(path))}\n`).join('');
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  }
}

/** Reports an episode's year as `year` too: the distinction matters only for classification. */
export function buildParseOutput(path: string): ParseOutput {
  const { episodeYear, isNotMedia: _isNotMedia, ...parseResult } = parsePath(path);
  const year = parseResult.year ?? episodeYear;
  return { path, ...parseResult, ...(year !== undefined && { year }) };
}

/** Yields the non-blank lines of `input`, one batch per chunk. */
async function* readLineBatches(input: AsyncIterable<Uint8Array>): AsyncIterable<string[]> {
  const decoder = new TextDecoder(); // Drops a byte-order mark.
  const normalizeLines = (lines: string[]) =>
    lines.map((line) => line.replace(/\r$/, '')).filter((line) => line.trim());
  let partialLine = '';
  for await (const chunk of input) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    yield normalizeLines(lines);
  }
  yield normalizeLines([partialLine + decoder.decode()]);
}

function formatParseOutput({ path, kind, title, certainty, ids, extra, ...rest }: ParseOutput): string {
  const details = { ...rest, ...ids, extra: extra?.type, certainty };
  const pairs = Object.entries(details).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${value}`,
  );
  return escapeControlCharacters(`${path} -> ${kind} "${title ?? ''}" ${pairs.join(' ')}`);
}
