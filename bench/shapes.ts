// Synthetic libraries, in shapes that stress different parts of midfs.

import { join } from 'node:path';
import { writeFixture } from '../test/support/files.ts';

type Shape = (index: number) => [path: string, content: string];

const SYLLABLES = 'ba do fi gu ka le mo nu pa re si to vu wa ye zo'.split(' ');

/** Returns a unique word for `number`. It has no digits, which the parser could take for a year or an episode. */
export function generateTitle(number: number): string {
  const word = [...number.toString(16).padStart(3, '0')]
    .map((digit) => SYLLABLES[Number.parseInt(digit, 16)])
    .join('');
  return word.replace(/^./, (letter) => letter.toUpperCase());
}

const padToTwoDigits = (number: number) => String(number).padStart(2, '0');
const generateMovieName = (number: number) =>
  `${generateTitle(number)}.${1950 + (number % 70)}.1080p.BluRay.x264-GRP`;
const FILE_SUFFIXES = [
  '.mkv',
  '.en.srt',
  '.de.srt',
  '.fr.forced.srt',
  '.nfo',
  '-poster.jpg',
  '-fanart.jpg',
  '.es.srt',
];

export const SHAPES = {
  /** Seasons of 20 episodes, and one movie in its own directory for every four episodes. */
  ordinary(index) {
    if (index % 5 === 0)
      return [`films/${generateMovieName(index)}/${generateMovieName(index)}.mkv`, `film ${index}`];
    const [series, season] = [
      generateTitle(Math.floor(index / 100)),
      padToTwoDigits(1 + (Math.floor(index / 25) % 4)),
    ];
    return [
      `tv/${series}/${series}.S${season}.720p/${series}.S${season}E${padToTwoDigits(index % 25)}.720p.mkv`,
      `episode ${index}`,
    ];
  },
  'one flat directory': (index) => [`${generateMovieName(index)}.mkv`, `film ${index}`],
  'nested 40 deep': (index) => [
    `${generateTitle(Math.floor(index / 400))}/${'a/'.repeat(Math.floor(index / 10) % 40)}${generateMovieName(index)}.mkv`,
    `film ${index}`,
  ],
  'mostly duplicates': (index) => [
    `${Math.floor(index / 20)}/${generateMovieName(index % 20)}.mkv`,
    `film ${index % 20}`,
  ],
  'versions of one title': (index) => [
    `${Math.floor(index / 50)}/${'_'.repeat(index % 50)}/Heat.1995.mkv`,
    `version ${index}`,
  ],
  'many sidecars'(index) {
    const [movie, suffix] = [
      generateMovieName(Math.floor(index / FILE_SUFFIXES.length)),
      FILE_SUFFIXES[index % FILE_SUFFIXES.length],
    ];
    return [`${movie}/${movie}${suffix}`, suffix === '.nfo' ? 'the same release notes' : `file ${index}`];
  },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

export function writeShape(directory: string, name: ShapeName, fileCount: number): void {
  for (let index = 0; index < fileCount; index++) {
    const [path, content] = SHAPES[name](index);
    writeFixture(join(directory, path), content);
  }
}
