import { getTitleKey } from '../keys.js';
import { isReleaseTag, tokenizeWithTags } from './tags.js';

/** `S01E02`, `1x02`, a date, or a number that stands alone after a dash or at the start. */
const NUMBERING =
  /\bs\d+[ .]?e\d+(?:-?e?\d+)*|\b\d+x\d+|\b\d{4}[-. ]\d\d[-. ]\d\d\b|(?:^| - )(?:e|ep ?|episode )?\d+(?:v\d)?\b/i;

/**
 * Returns the text of a file's `stem` that may be the title of its episode, without release tags. It follows the
 * numbering, or `seriesTitle` if `isNumbered` is false.
 */
export function parseEpisodeTitle(
  stem: string,
  seriesTitle: string,
  isNumbered: boolean,
): string | undefined {
  let text = stem.replaceAll('_', ' ').replace(/\[[^[\]]*\]/g, '');
  if (isNumbered) {
    const numbering = NUMBERING.exec(text);
    if (!numbering) return undefined;
    text = text.slice(numbering.index + numbering[0].length);
  } else text = removeTitlePrefix(text, seriesTitle);
  const firstTag = tokenizeWithTags(text).tokens.find(isReleaseTag);
  const title = text.slice(0, firstTag?.start).replace(/^[-. ]+|[-. (]+$/g, '');
  return title || undefined;
}

function removeTitlePrefix(text: string, seriesTitle: string): string {
  const key = getTitleKey(seriesTitle);
  const separator = text
    .matchAll(/(?: \(\d{4}\))?[. ]/g)
    .find(({ index }) => getTitleKey(text.slice(0, index)) === key);
  return separator ? text.slice(separator.index + separator[0].length) : text;
}
