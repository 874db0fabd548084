import type { Properties } from '../../contracts/properties.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { normalizeText, parseIndex } from '../values.js';

/** Files that list every format and automatic caption reach a few MiB, and more with comments. */
export const MAX_INFO_JSON_BYTES = 32 * 1024 * 1024;

/** Parses the `.info.json` file of yt-dlp. Undefined if it is invalid or describes no video. Never throws. */
export function parseInfoJson(bytes: Uint8Array): Partial<Properties> | undefined {
  const info = parseObject(new TextDecoder().decode(bytes));
  const getText = (key: string) => {
    const value = info[key];
    return typeof value === 'string' || typeof value === 'number' ? normalizeText(String(value)) : undefined;
  };
  if (info._type === 'playlist') return undefined;
  const [series, season, episode] = [
    getText('series'),
    parseIndex(getText('season_number')),
    parseIndex(getText('episode_number')),
  ];
  if (series && season !== undefined && episode !== undefined)
    return { kind: 'episode', title: series, season, episodes: [episode] };
  const title = getText('title') ?? getText('fulltitle');
  if (!title) return undefined;
  return omitUndefined({
    kind: 'web-video',
    title,
    channel:
      getText('channel') ?? getText('uploader') ?? series ?? getText('uploader_id')?.replace(/^@(?=.)/, ''),
    date: parseDate(getText('upload_date') ?? getText('release_date'), info.timestamp),
    videoId: getText('id')?.match(/^[\w-]{1,40}$/)?.[0],
  });
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** `compactDate` is `YYYYMMDD`, and `timestamp` is in seconds. */
function parseDate(compactDate: string | undefined, timestamp: unknown): string | undefined {
  const value =
    compactDate?.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3') ??
    (typeof timestamp === 'number' ? timestamp * 1000 : Number.NaN);
  return /^\d{4}-\d\d-\d\d/.exec(new Date(value).toJSON() ?? '')?.[0];
}
