import { getTitleKey } from '../../../parser/keys.js';
import { isSameTitle } from '../../../parser/video/directories.js';
import { formatExtraName } from '../../../parser/video/extras.js';
import { omitUndefined } from '../../../util/omit-undefined.js';
import { memoizeSummary } from '../siblings.js';
import type { VideoRule } from './context.js';

const MOVIE_WORD = /movie|film|gekij[oō]u?ban|劇場版/i;

/** Returns an episode of the series that most of the siblings belong to. */
const findMainSeries = memoizeSummary((siblings) => {
  const episodes = siblings
    .map(({ parsedName }) => parsedName)
    .filter(({ episodes, certainty, extra }) => episodes && certainty !== 'guess' && !extra);
  const bySeries = Map.groupBy(episodes, ({ title = '' }) => getTitleKey(title));
  return bySeries.values().find(({ length }) => length > 1 && length * 2 >= siblings.length)?.[0];
});

/** Among episodes, `Series (2005)/Unaired Pilot` and `[Grp] Series - Picture Drama` are not movies. */
export const matchSeriesExtra: VideoRule = (video) => {
  const { kind, title = '', year, extra, certainty } = video.parsedName;
  if (kind !== 'movie' || (year !== undefined && video.stem.includes(String(year)))) return undefined;
  if (MOVIE_WORD.test(video.stem) || (certainty === 'guess' && video.parents.category !== 'shows'))
    return undefined;
  const series = findMainSeries(video.siblings);
  if (!series?.title || !getTitleKey(title).startsWith(getTitleKey(series.title))) return undefined;
  const name = video.parseText(video.stem).title ?? formatExtraName(video.stem);
  if (!extra && isSameTitle(name, series.title)) return undefined;
  return omitUndefined({
    kind: 'episode',
    title: series.title,
    year: series.year,
    country: series.country,
    ids: series.ids,
    extra: extra ?? { type: 'other', name },
    certainty: 'likely',
  });
};

const findSoleMovie = memoizeSummary((siblings) => {
  const [first, second] = siblings.filter(({ parsedName }) => !parsedName.extra);
  return second || first?.parsedName.kind !== 'movie' ? undefined : first.parsedName;
});

/** The menus and trailers of an anime movie are labelled like those of a series. */
export const matchMovieClip: VideoRule = (video) => {
  const { kind, title, extra } = video.parsedName;
  const movie = kind === 'episode' && extra ? findSoleMovie(video.siblings) : undefined;
  if (!movie || movie.certainty === 'guess' || !isSameTitle(movie.title, title)) return undefined;
  return omitUndefined({ ...movie, part: undefined, extra });
};
