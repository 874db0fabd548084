import type { ClassificationDetails } from '../model/classification.js';

/** `Heat (1995)`, with nothing after it but tags for ids and the edition. */
const WORK_DIRECTORY = /\S \(\d{4}\)(?: ?[[{](?:imdb|tmdb|tvdb|edition)[^\]}]*[\]}])*$/i;
const SEASON_DIRECTORY = /^(?:Season \d{1,4}|Specials)$/i;
/** `Heat (1995) …`, `Title - S01E02 …`, `Title - 1x02 …` or `Title - 2020-03-04 …` */
const CURATED_FILE_NAME = /\S \(\d{4}\)(?:[ .]|$)| - (?:S\d+E\d+|\d+x\d\d|\d{4}-\d\d-\d\d)/i;

/** The evidence that a person or a library manager chose a name. Each value outweighs all lower ones together. */
export const CURATION = { directory: 4, fileName: 2, metadata: 1 } as const;

/** Returns the sum of the `CURATION` values that apply to a file. The name of a typical download scores 0. */
export function getCuration(path: string, { properties, evidenceSources }: ClassificationDetails): number {
  const [name = '', directory = ''] = path.split('/').slice(-2).reverse();
  return (
    (WORK_DIRECTORY.test(directory) || SEASON_DIRECTORY.test(directory) ? CURATION.directory : 0) +
    (CURATED_FILE_NAME.test(name) ? CURATION.fileName : 0) +
    (properties?.ids || evidenceSources?.includes('nfo') ? CURATION.metadata : 0)
  );
}
