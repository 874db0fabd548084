import type { Properties } from '../../contracts/properties.js';
import { getTitleKey } from '../keys.js';
import { normalizeSpaces, splitFields, trimSeparators } from '../kinds/names.js';
import { parseYear } from '../values.js';

export type Book = Pick<Properties, 'author' | 'title' | 'year'>;

const YEAR = '(?:1[89]|20)\\d\\d';
const BRACKETED_YEAR = new RegExp(`[([](${YEAR})[)\\]]`);
const DOTTED_YEAR = new RegExp(`(?<!-)\\.(${YEAR})\\.`);
const YEAR_FIELD = new RegExp(`^${YEAR}$`);
const SCENE_RELEASE = new RegExp(`^([^ -]+)-+([^ -]+)-(?:[^ ]*-)?(${YEAR})-[^ -]+$`);
/** A narrator in braces, an ASIN or a format in square brackets, or a known label in parentheses. */
const LABEL =
  /\{[^{}]*\}|\[[^[\]]*\]|\([^()]*\b(?:(?:un)?abridged|audio ?book|hörbuch|ungekürzt|(?:read|narrated) by|gelesen von|mp3|m4b|\d+ ?k(?:bps)?|book \d+)\b[^()]*\)|\b(?:read|narrated) by .*|(?<= )(?:(?:unabridged|audio ?book|mp3|m4b) ?)+$/gi;
/** Audiobookshelf's sequence numbers: `Book 2`, `Vol. 2`, `2`. A series name may precede them. */
const SEQUENCE_FIELD = /^(?:.*(?:\b(?:book|vol(?:ume)?|band|tome)\.? ?|#)\d{1,3}|.* 0\d|\d{1,3})(?:\.\d)?$/i;
const SEQUENCE_PREFIX = /^(?:\d{1,2}(?:\.\d)?\.|0\d|(?:book|vol(?:ume)?\.?) \d{1,3}[.:]?) (?=[^-\s])/i;
const NAME_WORD = "(?:\\p{Lu}[\\p{L}.'’-]*|van|von|der?|du|le|la)";
const PERSON = new RegExp(
  `^(?!(?:The|An?|Der|Die|Das|Les?) )${NAME_WORD}(?:(?:,| &| and)? ${NAME_WORD}){1,4}$`,
  'u',
);

/** Removes the narrator, the format and similar labels from a directory name or an album tag. */
export const removeBookLabels = (name: string) => trimSeparators(name.replace(LABEL, ' ')) || name;

export const isPersonName = (text: string) => PERSON.test(text);

/** `Holt, Iris` becomes `Iris Holt`. */
const reorderName = (name: string) => name.replace(/^([^\s,]+), ([^,&]+)$/, '$2 $1');

/** Outside an audiobook library, a directory is an author only if it looks like a person's name. */
export function parseAuthorDirectory(name: string, isInLibrary: boolean): string | undefined {
  const text = removeBookLabels(normalizeSpaces(name));
  const author = parseBookName(text).author ?? text;
  return isInLibrary || PERSON.test(author) ? reorderName(author) : undefined;
}

/** Parses `[Author - ][Book 2 - ][1994 - ]Title`, `Title - Author` and `Title by Author`. */
export function parseBookName(name: string, directoryAuthor?: string): Book {
  const scene = SCENE_RELEASE.exec(name);
  const spaced = scene ? `${scene[1]} - ${scene[2]} (${scene[3]})` : name;
  const text = normalizeSpaces(
    /[ _]/.test(name) ? spaced : spaced.replace(DOTTED_YEAR, ' ($1) ').replaceAll('.', ' '),
  );
  const fields = splitFields(removeBookLabels(text.replace(BRACKETED_YEAR, '')));
  const { author, others } = extractAuthor(fields, directoryAuthor);
  // The last field is the title even if it is a number, unless it is a year after a title.
  const yearField = others.length > 1 ? others.find((field) => YEAR_FIELD.test(field)) : undefined;
  const titleFields = others.filter((_, index) => !yearField || index !== others.indexOf(yearField));
  const start = titleFields.slice(0, -1).findLastIndex((field) => SEQUENCE_FIELD.test(field)) + 1;
  return {
    author,
    title: titleFields.slice(start).join(' - ').replace(SEQUENCE_PREFIX, '') || undefined,
    year: parseYear(BRACKETED_YEAR.exec(text)?.[1] ?? yearField),
  };
}

function extractAuthor(fields: string[], directoryAuthor?: string): { author?: string; others: string[] } {
  const [, title, writer] = /^(.+) by (.+)$/i.exec(fields.join(' - ')) ?? [];
  const isAuthor = (field: string) =>
    directoryAuthor ? getTitleKey(reorderName(field)) === getTitleKey(directoryAuthor) : PERSON.test(field);
  if (title && writer && isAuthor(writer)) return { author: writer, others: splitFields(title) };
  const index =
    fields.length > 1 ? ([0, fields.length - 1].find((index) => isAuthor(fields[index] ?? '')) ?? -1) : -1;
  // An author with one name: `Homer - The Odyssey`.
  const [first = '', second] = fields;
  if (index < 0 && !directoryAuthor && second && /^\p{L}+$/u.test(first))
    return { author: first, others: fields.slice(1) };
  const field = fields[index];
  if (field === undefined) return { author: directoryAuthor, others: fields };
  return { author: directoryAuthor ?? reorderName(field), others: fields.toSpliced(index, 1) };
}
