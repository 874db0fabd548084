// Measures the speed of the name parser, and its accuracy on the labelled set at $MIDFS_NAMES.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { buildParseOutput } from '../dist/cli/parse.js';

/** One line of a labelled set. A field that `expect` leaves out is not checked. */
interface LabelledCase {
  source: string;
  path: string;
  expect: Record<string, unknown>;
}

const NAME_COUNT = 20_000;
const ROUND_COUNT = 5;
const WORDS = [
  'Salt',
  'Road',
  'Harbour',
  'Lights',
  'The Depot',
  'Renée',
  'Night',
  'Ferry',
  'Tide',
  'Orchard',
  'Umi',
];

const joinWithDots = (title: string) => title.replaceAll(' ', '.');

const STYLES: ((title: string, year: number, number: number) => string)[] = [
  (title, year) => `${joinWithDots(title)}.${year}.1080p.BluRay.DTS-HD.MA.5.1.x264-GRP.mkv`,
  (title, year) => `Movies/${title} (${year})/${title} (${year}).mkv`,
  (title, year) => `${title} (${year}) MULTi VFF [2160p] WEB-DL x265.mp4`,
  (title, _, number) => `${joinWithDots(title)}.S02E${number}.Pilot.720p.HDTV.x264-GRP.mkv`,
  (title, year, number) => `TV/${title} (${year})/Season 2/${number} - Pilot.mkv`,
  (title, _, number) => `downloads/${joinWithDots(title)}.S05E${number}.2160p.WEB.h265-GRP/a8f3k2.mkv`,
  (title, _, number) => `[Grp] ${title} - ${number} (1080p) [1A2B3C4D].mkv`,
  (title, year) => `${joinWithDots(title)}.${year}.03.14.Guest.720p.WEB.h264-GRP.mkv`,
  (title, _, number) => `Гавань ${title} 2 сезон ${number} серия.avi`,
  (_, year, number) => `DCIM/Camera/VID_${year}0704_1200${number}.mp4`,
];

function generatePath(index: number): string {
  const title = [1, 11, 121].map((step) => WORDS[Math.floor(index / step) % WORDS.length]).join(' ');
  return STYLES[index % STYLES.length]?.(title, 1950 + (index % 73), 10 + (index % 47)) ?? '';
}

/** Uses the CPU time of the fastest round, which other load on the machine hardly affects. */
function measureNamesPerSecond(paths: string[]): number {
  const seconds = Array.from({ length: ROUND_COUNT }, () => {
    const start = process.cpuUsage();
    for (let index = 0; index < NAME_COUNT; index++) buildParseOutput(paths[index % paths.length] ?? '');
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return Math.round(NAME_COUNT / Math.min(...seconds));
}

/** Titles are compared by their letters and digits. */
function normalizeTitle(title: unknown): string {
  return String(title)
    .normalize('NFKD')
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('&', 'and')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

function isParsedCorrectly({ path, expect }: LabelledCase): boolean {
  const parsed: Record<string, unknown> = { ...buildParseOutput(path) };
  return Object.entries(expect).every(([field, value]) =>
    field === 'title'
      ? normalizeTitle(parsed.title ?? '') === normalizeTitle(value)
      : isDeepStrictEqual(parsed[field], value),
  );
}

function computeAccuracy(cases: LabelledCase[]) {
  const correct = cases.filter(isParsedCorrectly).length;
  return { correct, names: cases.length, accuracy: `${((100 * correct) / cases.length).toFixed(1)}%` };
}

function readCases(file: string): LabelledCase[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

export function benchNaming(): void {
  const cases = process.env.MIDFS_NAMES ? readCases(process.env.MIDFS_NAMES) : undefined;
  const measureSpeed = (paths: string[]) => ({
    'names per second': measureNamesPerSecond(paths),
    target: 20_000,
  });
  console.log('Parsing names on one core');
  console.table({
    generated: measureSpeed(Array.from({ length: NAME_COUNT }, (_, index) => generatePath(index))),
    ...(cases && { labelled: measureSpeed(cases.map(({ path }) => path)) }),
  });
  if (!cases) {
    console.log('Set MIDFS_NAMES to a labelled set to measure accuracy; see docs/naming.md.');
    return;
  }
  const sources = [...new Set(cases.map(({ source }) => source))].sort();
  const rows = sources.map((name) => [name, computeAccuracy(cases.filter(({ source }) => source === name))]);
  console.table({ ...Object.fromEntries(rows), overall: computeAccuracy(cases) });
}
