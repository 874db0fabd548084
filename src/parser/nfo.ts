import { Parser } from 'htmlparser2';
import type { Properties, ProviderIds } from '../contracts/properties.js';
import { decodeText } from '../util/decode-text.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { isProviderId, normalizeText, parseIndex, parseYear } from './values.js';

/** Input is truncated to this size, which is ten times that of a Kodi NFO with a full cast list. */
export const MAX_NFO_BYTES = 1024 * 1024;

/** The XML parser's cost per tag grows with depth. Real files have fewer than six levels. */
const MAX_XML_DEPTH = 32;

/** No file contains more episodes, so a longer range is an error in the NFO file. */
const MAX_EPISODE_RANGE = 100;

/** A direct child of a record. Deeper elements, such as an actor's name, do not describe the work. */
interface NfoField {
  name: string;
  type: string | undefined;
  text: string;
}

interface NfoRecord {
  name: string;
  fields: NfoField[];
}

const RECORD_NAMES = new Set(['movie', 'tvshow', 'episodedetails', 'musicvideo']);
const ID_URL_PATTERNS = {
  imdb: /imdb\.[a-z.]{2,6}\/(?:[a-z]{2}\/)?title\/(tt\d{7,10})\b/gi,
  tmdb: /themoviedb\.org\/(?:movie|tv)\/(\d{1,10})\b/gi,
  tvdb: /thetvdb\.com\/(?:(?:dereferrer\/)?series\/|(?:index\.php)?\?tab=series&id=)(\d{1,10})(?![\w-])/gi,
};

/** Parses a Kodi NFO, or the provider URLs in any other. Undefined if it has no data. Never throws. */
export function parseNfo(bytes: Uint8Array): Partial<Properties> | undefined {
  const { records, outsideText } = parseRecords(decodeNfo(bytes.subarray(0, MAX_NFO_BYTES)));
  const [first] = records;
  const properties =
    first?.name === 'episodedetails'
      ? parseEpisodeRecords(first, records)
      : parseWorkRecord(first, extractUrlIds(outsideText));
  return Object.keys(properties).some((key) => key !== 'kind') ? properties : undefined;
}

function decodeNfo(bytes: Uint8Array): string {
  try {
    return decodeText(Buffer.from(bytes));
  } catch {
    // The WHATWG Encoding Standard forbids decoding the declared encoding, such as ISO-2022-KR.
    return '';
  }
}

/** Repairs what scrapers write: a declaration or comment with no proper end, and Windows-1252 `&#146;`. */
function repairXml(text: string): string {
  return text
    .replace(/<\?[^<>]*>|<!---?>/g, '')
    .replace(/&#(12[89]|1[3-5]\d|x[89][\da-f]);/gi, (_, code) =>
      new TextDecoder('windows-1252').decode(Uint8Array.of(Number(`0${code}`))),
    );
}

/** Tolerates malformed XML, because many files end in a URL or contain an unescaped `&`. */
function parseRecords(text: string): { records: NfoRecord[]; outsideText: string } {
  const records: NfoRecord[] = [];
  let outsideText = '';
  let depth = 0;
  let current: { record: NfoRecord; depth: number } | undefined;
  const parser: Parser = new Parser(
    {
      onopentag(name, { type }) {
        depth++;
        if (depth > MAX_XML_DEPTH) parser.pause();
        if (current && depth === current.depth + 1) current.record.fields.push({ name, type, text: '' });
        if (current || !RECORD_NAMES.has(name)) return;
        current = { record: { name, fields: [] }, depth };
        records.push(current.record);
      },
      ontext(chunk) {
        const field = current?.depth === depth - 1 ? current.record.fields.at(-1) : undefined;
        if (field) field.text += chunk;
        if (!current) outsideText += chunk;
      },
      onclosetag() {
        if (current?.depth === depth) current = undefined;
        depth--;
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  parser.end(repairXml(text));
  // Without a record, return the raw text: a `<` in ASCII art would hide the URLs after it.
  return records[0]?.fields.length ? { records, outsideText } : { records: [], outsideText: text };
}

function getFieldText({ fields }: NfoRecord, name: string, type?: string): string | undefined {
  return normalizeText(
    fields.find((field) => field.name === name && field.type?.toLowerCase() === type)?.text,
  );
}

function parseWorkRecord(record: NfoRecord | undefined, urlIds: ProviderIds): Partial<Properties> {
  const merged = { ...urlIds, ...(record && extractRecordIds(record)) };
  const ids = Object.keys(merged).length > 0 ? merged : undefined;
  if (!record) return omitUndefined({ ids });
  const title = getFieldText(record, 'title');
  const year = parseYear(getFieldText(record, 'year')) ?? parseYear(getFieldText(record, 'premiered'));
  if (record.name === 'musicvideo')
    return omitUndefined({ kind: 'music-video', title, year, artist: getFieldText(record, 'artist') });
  return omitUndefined({
    kind: record.name === 'movie' ? 'movie' : 'episode',
    title,
    year,
    ids,
  });
}

/** Ignores the episode's own title, year and IDs. A multi-episode file has one record per episode. */
function parseEpisodeRecords(first: NfoRecord, records: NfoRecord[]): Partial<Properties> {
  const getSeason = (record: NfoRecord) => parseIndex(getFieldText(record, 'season'));
  const season = getSeason(first);
  const numbers = records.filter((record) => getSeason(record) === season).flatMap(listRecordEpisodes);
  const episodes = numbers.length > 0 ? [...new Set(numbers)].sort((a, b) => a - b) : undefined;
  return omitUndefined({ kind: 'episode', title: getFieldText(first, 'showtitle'), season, episodes });
}

/** Jellyfin describes a multi-episode file in one record, which ends at `<episodenumberend>`. */
function listRecordEpisodes(record: NfoRecord): number[] {
  const start = parseIndex(getFieldText(record, 'episode'));
  if (start === undefined) return [];
  const count = (parseIndex(getFieldText(record, 'episodenumberend')) ?? start) - start + 1;
  return count > 1 && count <= MAX_EPISODE_RANGE
    ? Array.from({ length: count }, (_, index) => start + index)
    : [start];
}

function extractRecordIds(record: NfoRecord): ProviderIds {
  const findId = (provider: keyof ProviderIds) =>
    [
      getFieldText(record, 'uniqueid', provider),
      getFieldText(record, `${provider}id`),
      getFieldText(record, `${provider}_id`),
      // `<id>` can come from any scraper, and only an IMDb ID is recognizable by its format.
      provider === 'imdb' ? getFieldText(record, 'id') : undefined,
    ].find((id) => isProviderId(provider, id));
  return omitUndefined({ imdb: findId('imdb'), tmdb: findId('tmdb'), tvdb: findId('tvdb') });
}

/** Ignores a provider with URLs for several works, as in the notes of a collection. */
function extractUrlIds(text: string): ProviderIds {
  const findId = (provider: keyof ProviderIds) => {
    const [id, secondId] = new Set(
      Array.from(text.matchAll(ID_URL_PATTERNS[provider]), (link) => link[1]?.toLowerCase()),
    );
    return secondId ? undefined : id;
  };
  return omitUndefined({ imdb: findId('imdb'), tmdb: findId('tmdb'), tvdb: findId('tvdb') });
}
