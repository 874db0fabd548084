// Builders of the expected paths in the video collections.
const escapeText = RegExp.escape;
const padNumber = (number: number) => String(number).padStart(2, '0');

export const UNSORTED = /^Unsorted\//;

export const matchMovie = (work: string, label = '') =>
  new RegExp(`^Movies/${escapeText(`${work}/${work}${label}`)}\\.\\w+$`);

export const matchEpisode = (work: string, season: number, episode: number, label = '') =>
  new RegExp(
    `^Shows/${escapeText(`${work}/Season ${padNumber(season)}/${work} - S${padNumber(season)}E${padNumber(episode)}${label}`)}\\.\\w+$`,
  );

export const matchDatedEpisode = (work: string, date: string, label = '') =>
  new RegExp(`^Shows/${escapeText(`${work}/Season ${date.slice(0, 4)}/${work} - ${date}${label}`)}\\.\\w+$`);

/** Matches a file directly in `directory` whose name contains `text`. */
export const matchExtra = (directory: string, text: string) =>
  new RegExp(`^${escapeText(directory)}/[^/]*${escapeText(text)}[^/]*$`, 'i');

/** A file of `kibibytes`, whose content differs from that of every other size. */
export const withSize = (kibibytes: number, expected: RegExp | string) => ({
  expected,
  content: Buffer.alloc(kibibytes * 1024, String(kibibytes)),
});

/** Returns one file per number. `#` in `pattern` becomes the number, and `##` the number with two digits. */
export const listNumbered = (pattern: string, numbers: number[], getExpected: (number: number) => RegExp) =>
  Object.fromEntries(
    numbers.map((number) => [
      pattern.replaceAll('##', padNumber(number)).replaceAll('#', String(number)),
      getExpected(number),
    ]),
  );

/** Returns the first three episodes of a season. */
export const listEpisodes = (pattern: string, work: string, season = 1) =>
  listNumbered(pattern, [1, 2, 3], (episode) => matchEpisode(work, season, episode));

export const listUnsorted = (pattern: string) => listNumbered(pattern, [1, 2, 3], () => UNSORTED);
