import { once } from 'node:events';
import type { CliFlags } from '../../contracts/cli-flags.js';
import type { PathChange } from '../../contracts/command-output.js';
import { escapeControlCharacters } from '../../util/log.js';

const CHUNK_BYTES = 64 * 1024;

/** Writes `texts` to stdout in large chunks, respecting backpressure. */
export async function writeStdout(texts: Iterable<string>, encoding: BufferEncoding = 'utf8'): Promise<void> {
  let chunk = '';
  for (const text of texts) {
    chunk += text;
    if (chunk.length < CHUNK_BYTES) continue;
    if (!process.stdout.write(chunk, encoding)) await once(process.stdout, 'drain');
    chunk = '';
  }
  process.stdout.write(chunk, encoding);
}

/** Prints each item as a JSON line, or as the lines from `formatItem` with control characters escaped. */
export function printItems<Item>(
  items: Iterable<Item>,
  { json }: CliFlags,
  formatItem: (item: Item) => string | string[],
): Promise<void> {
  function* formatLines() {
    for (const item of items) {
      if (json) yield `${JSON.stringify(item)}\n`;
      else for (const line of [formatItem(item)].flat()) yield `${escapeControlCharacters(line)}\n`;
    }
  }
  return writeStdout(formatLines());
}

export const formatCount = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const printMoves = (moves: PathChange[], flags: CliFlags) =>
  printItems(moves, flags, ({ from, to }) => `${from ?? '(not shown)'} -> ${to ?? '(not shown)'}`);
