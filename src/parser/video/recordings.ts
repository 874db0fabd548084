import type { SourceHint } from '../../contracts/config-choices.js';
import type { ParseResult } from '../parse-result.js';
import { findCategory } from './directories.js';
import { parseName } from './name.js';
import type { PathComponents } from './path.js';

/** Broadcast recorders write these containers. Screen recorders, which also name the time, do not. */
const RECORDING_EXTENSIONS = new Set(['ts', 'wtv', 'dvr-ms']);

const RECORDING_NAMES = [
  // Windows Media Center: `Title_Channel_2019_03_04_20_00_00`
  /^(?<title>[^_]+)_[^_]+_(?<date>\d{4}_\d\d_\d\d)_\d\d_\d\d_\d\d$/,
  // Enigma2: `20190304 2015 - Channel - Title`
  /^(?<date>\d{8}) \d{4} - .+? - (?<title>.+?)(?: - .*)?$/,
  // Tvheadend, Jellyfin and Plex: `Title 2019-03-04 20-00`, `Title 2019_03_04_20_00_00 - Name`
  /^(?<title>\D.*?)[ ._-]+(?<date>\d{4}[-_]\d\d[-_]\d\d)[ ._-]\d\d[ ._-]\d\d(?![\dpi])/,
];

/** Parses the name that a recorder gives to a broadcast without an episode number. */
export function parseRecording(path: PathComponents, hint?: SourceHint): ParseResult | undefined {
  if (!RECORDING_EXTENSIONS.has(path.extension) || /s\d+e\d+/i.test(path.stem)) return undefined;
  const fields = RECORDING_NAMES.map((pattern) => pattern.exec(path.stem)?.groups).find(Boolean);
  const category = findCategory(path.directories, hint);
  if (!fields || category === 'home' || category === 'movies') return undefined;
  const { title, year, country, date } = parseName(`${fields.title} - ${fields.date}`, { isDirectory: true });
  // `Movie (1995)` is not an episode.
  if (!title || !date || (year !== undefined && category !== 'shows')) return undefined;
  return { kind: 'episode', title, year, country, date, certainty: 'likely' };
}
