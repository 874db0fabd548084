import type { Properties } from '../../src/contracts/properties.js';
import { createLayout, listCandidatePaths } from '../../src/layout/index.js';
import type { LayoutChoice } from '../../src/model/layout-choice.js';

export const DEFAULT_LAYOUT: LayoutChoice = { preset: 'default' };
export const MOVIE: Properties = { kind: 'movie', title: 'Salt Road', year: 1995 };
export const EPISODE: Properties = { kind: 'episode', title: 'Low Tide', season: 1, episodes: [2] };
export const TRACK: Properties = {
  kind: 'track',
  artist: 'The Pilots',
  album: 'Night Ferry',
  year: 2001,
  track: 1,
  title: 'Harbour',
};

export function takeFirst<T>(count: number, items: Iterable<T>): T[] {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

export function listPaths(count: number, properties: Properties, choice = DEFAULT_LAYOUT): string[] {
  const extension = properties.kind === 'track' ? 'flac' : 'mkv';
  const paths = listCandidatePaths({ properties, extension, contentTag: 'k3x9q2' }, createLayout(choice));
  return takeFirst(count, paths).map((path) => path.join('/'));
}

export function getFirstPath(properties: Properties, choice = DEFAULT_LAYOUT): string {
  return listPaths(1, properties, choice).join();
}
