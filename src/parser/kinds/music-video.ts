import { removeGuestArtists } from '../audio/artists.js';
import { getTitleKey } from '../keys.js';
import type { ParseResult } from '../parse-result.js';
import { parseYear } from '../values.js';
import { capitalizeTitle } from '../video/title-format.js';
import { createWordSet, normalizePhrase } from '../video/tokens.js';
import {
  isSeriesEpisode,
  type KindInput,
  normalizeSpaces,
  splitAtTags,
  splitFields,
  trimSeparators,
} from './names.js';
import { extractVideoId } from './web-video.js';

const QUALITY = '(?:hd |4k |uhd )?';
/** These phrases say that a file is a music video, wherever it is. */
const MARKER = new RegExp(
  `(?:\\b(?:official ${QUALITY}(?:(?:music|lyrics?) )?(?:video(?: ?clip)?|m[/⧸ ]?v|visuali[sz]er)|clip officiel|v[ií]deo(?:clip)? (?:oficial|ufficiale)|offizielles (?:musik)?video)\\b|(?<=[([])(?:music video|lyrics? video|musikvideo|videoclip|mv)(?=[)\\]])|(?<= - )music video$|\\bm[/⧸]v$)(?: ${QUALITY}remaster(?:ed)?| hd| 4k)?`,
  'i',
);
const QUALITY_LABEL = /[([](?:hd|hq|4k|official|video|explicit|(?:hd |4k )?remaster(?:ed)?)[)\]]/gi;
/** Plex's suffixes for videos in a music library. */
const TYPE_SUFFIX = /(?<! )-(video|live|lyrics|concert)$| - (video)$/i;
const BRACKETED_YEAR = /[([]((?:19|20)\d\d)[)\]]/;
const LEADING_YEAR = /^((?:19|20)\d\d) - /;
/** After a dash, the number is the title. */
const DOTTED_YEAR = /(?<!-)\.((?:19|20)\d\d)\.?$/;
const SCENE_NAME = /^([^ -]+)-([^ -]+)-(?:[^ ]*-)?((?:19|20)\d\d)-[^ ]+$/;
/** Only music video releases have the year between the codec and the group. */
const SCENE_MARKER =
  /^[^ .-]+-(?!(?:dvd|bd|web|hdtv)(?:rip)?-|bluray-|\d+p-)[^ -]+-(?:[^ ]*-)?(?:x26[45]|xvid|svcd)-(?:19|20)\d\d-[^ -]+$/i;
const QUOTED_TITLE = /^(.+?) ['"‘“＂「](.+)['"’”＂」]$/;
const TRACK_NUMBER = /^(?:\d{1,3}(?: -|\.)|0\d) (?=\S)/;
const GENRE_DIRECTORIES =
  createWordSet(`rock pop metal jazz rap hip-hop country dance electronic classical punk indie
  k-pop reggae soul live concerts various-artists`);

const isArtistDirectory = (name: string) =>
  !GENRE_DIRECTORIES.has(normalizePhrase(name)) && !/^(?:\d\d|\d{4})'?s$|^\d{4}$|^.$/.test(name);

export function parseMusicVideo(input: KindInput): ParseResult | undefined {
  const { stem, location, fallback } = input;
  const { category, directories } = location;
  const hasMarker =
    MARKER.test(stem.replaceAll('_', ' ')) || (category !== 'movies' && SCENE_MARKER.test(stem));
  // In a music library, a concert film or a documentary has a year, and stays a movie.
  const isInMusic =
    category === 'music' && (TYPE_SUFFIX.test(stem) || (fallback.certainty === 'guess' && !fallback.extra));
  const isExpected = category === 'music-videos' || isInMusic;
  if (!isExpected && (!hasMarker || (fallback.extra && fallback.certainty !== 'guess'))) return undefined;
  if (isSeriesEpisode(input)) return undefined;

  const directoryArtist = isExpected ? directories.find(isArtistDirectory) : undefined;
  const { artist = directoryArtist, title, year, resolution } = parseName(stem, directoryArtist);
  // A web video may be called an official video too, and its channel is known.
  if (!artist && category === 'web-videos') return undefined;
  const isKnown = artist && title && (!isInMusic || hasMarker || / - /.test(stem) || TYPE_SUFFIX.test(stem));
  return {
    kind: 'music-video',
    artist: artist && removeGuestArtists(splitFields(normalizeSpaces(artist))[0] ?? artist),
    title: title || stem,
    year,
    resolution,
    certainty: isKnown ? 'confident' : 'guess',
  };
}

function parseName(stem: string, directoryArtist = '') {
  const { title: untagged, tags, resolution } = splitAtTags(extractVideoId(stem, false).text);
  const [, sceneArtist, sceneTitle, sceneYear] = SCENE_NAME.exec(stem) ?? [];
  if (sceneArtist && sceneTitle) {
    const [artist, title] = [sceneArtist, sceneTitle].map((text) =>
      capitalizeTitle(text.replace(/[._]+/g, ' ').trim()),
    );
    return { artist, title, year: parseYear(sceneYear), resolution };
  }
  const hasSpaces = /[ _]/.test(untagged);
  const spaced = (
    hasSpaces ? normalizeSpaces(untagged) : untagged.replace(DOTTED_YEAR, ' ($1)').replaceAll('.', ' ')
  ).replace(LEADING_YEAR, '($1) ');
  const year = parseYear(BRACKETED_YEAR.exec(spaced + tags)?.[1]);
  const text = trimSeparators(
    spaced
      .replace(TYPE_SUFFIX, (_, type = 'video') =>
        type.toLowerCase() === 'video' ? '' : ` (${capitalizeTitle(type)})`,
      )
      .replace(MARKER, '')
      .replace(QUALITY_LABEL, '')
      .replace(BRACKETED_YEAR, ''),
  );
  // An artist can be a number, but then the directory or a single dash says so: `311 - Down`.
  const hasNumericArtist = directoryArtist
    ? text.startsWith(`${directoryArtist} `)
    : splitFields(text).length === 2 && /^[1-9]\d* - /.test(text);
  const unnumbered = hasNumericArtist ? text : text.replace(TRACK_NUMBER, '');
  const [first, ...others] =
    QUOTED_TITLE.exec(splitFields(unnumbered).length > 1 ? '' : unnumbered)?.slice(1) ??
    splitFields(unnumbered);
  if (others.length === 0) return { title: first, year, resolution };
  const isDirectoryArtist =
    directoryArtist && getTitleKey(first ?? '').startsWith(getTitleKey(directoryArtist));
  return { artist: isDirectoryArtist ? directoryArtist : first, title: others.join(' - '), year, resolution };
}
