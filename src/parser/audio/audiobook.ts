import type { Properties } from '../../contracts/properties.js';
import { getTitleKey } from '../keys.js';
import { type KindInput, normalizeSpaces, trimSeparators } from '../kinds/names.js';
import type { ParseResult } from '../parse-result.js';
import { parseIndex } from '../values.js';
import { createWordSet, normalizePhrase } from '../video/tokens.js';
import { type Book, isPersonName, parseAuthorDirectory, parseBookName } from './book-name.js';
import { extractDisc } from './discs.js';

const BOOK_MARKER =
  /\b(?:(?:un)?abridged|audio ?book|h(?:ö|oe)rbuch|ungekürzt|(?:read|narrated) by|gelesen von|librivox)\b|\[B0[\dA-Z]{8}\]/i;
const CHAPTER_WORD = '(?:chapter|chap|ch|kapitel|chapitre|cap[ií]tulo|глава)';
const CHAPTER_NAME = new RegExp(`(?:^|- )${CHAPTER_WORD}[ .]*\\d`, 'i');
const PART_DIRECTORY = /^(?:part|pt|teil|partie)[ ._]*(\d{1,3})\b/i;
const FORMAT_DIRECTORY = /^(?:mp3|m4b|m4a|flac|audio|chapters)$/i;
const GENERIC_STEM = /^(?:(?:audio ?)?book|audio|full|complete|output|merged|track ?\d+)$/i;

/** The patterns of a file's number, most specific first. */
const FILE_NUMBERS = [
  /^(?:(?:cd|dis[ck]|d) ?)?(?<disc>\d{1,2})(?:[-.]| ?- ?t(?:rack)? ?| ?t(?:rack)? ?)(?<track>\d{2,3})\b/i,
  /\b(?:cd|dis[ck]) ?(?<disc>\d{1,2})(?: -)? (?:track ?)?(?<track>\d{1,3})\b/i,
  /[([]?\b(?:(?:part|pt|track|chapter)[ .]*)?(?<track>\d{1,4}) ?(?:of|von) ?\d{1,4}\b[)\]]?/i,
  /^[([]?(?<track>\d{1,4})\b[)\].]?/,
  new RegExp(`\\b(?:${CHAPTER_WORD}|part|pt|teil|track|section|file)[ .]*(?<track>\\d{1,4})\\b`, 'i'),
  /(?<= - )(?<track>\d{1,3})(?= - )|[([]?(?<![\d.])(?<track>\d{1,3})[)\]]?$/,
];

const GENRE_DIRECTORIES =
  createWordSet(`fiction non-fiction fantasy sci-fi science-fiction sf thriller thrillers crime
  mystery horror romance history biography biographies business self-help classics kids children childrens
  young-adult authors english german deutsch french spanish read unread finished`);

export function parseAudiobook({ stem, extension, location }: KindInput): ParseResult | undefined {
  const isExpected = location.category === 'audiobooks';
  const name = normalizeSpaces(stem);
  const isBookFormat = extension === 'm4b';
  const hasMarker = () =>
    [name, ...location.directories.slice(-2)].some((text) => BOOK_MARKER.test(normalizeSpaces(text)));
  const isChapter = location.category !== 'music' && CHAPTER_NAME.test(name) && !/^\d/.test(name);
  if (!isExpected && !isBookFormat && !isChapter && !hasMarker()) return undefined;

  const { directories, disc } = removeDiscDirectories(location.directories);
  const parseBook = (text: string, ancestors: string[]) =>
    parseBookName(text, findAuthor(ancestors, isExpected));
  const directory = directories.at(-1);
  const book =
    directory === undefined
      ? undefined
      : orderByFileName(parseBook(directory, directories.slice(0, -1)), name, directories.length);
  const position = parseFileName(name, book);
  // `Author/Title 01`, and `Author/Title 451`, whose number is part of the title.
  if (
    book?.title &&
    !book.author &&
    isPersonName(book.title) &&
    position.chapter &&
    /^\D.* \d+$/.test(name)
  ) {
    const isPart = /(?: 0\d+|\b(?:part|pt) ?\d+)$/i.test(name);
    const properties = parseBook(isPart ? position.chapter : name, directories);
    return buildResult({ ...properties, track: isPart ? position.track : undefined }, isExpected);
  }
  const namesBook =
    book?.title && getTitleKey(name).includes(getTitleKey(book.title)) && !isAuthorPrefix(name, book.title);
  const isNumbered = position.track !== undefined;
  // An M4B file is normally a whole book, so a number in its name counts the books of a series.
  const isWholeBook = isBookFormat
    ? !isNumbered || !isPartName(name, position)
    : !isNumbered && !book?.author;
  if (isBookFormat && isWholeBook && isNumbered && !/\d\)?$/.test(name) && disc === undefined)
    return buildResult(parseBook(position.chapter ?? name, directories), isExpected);
  if (book && (namesBook || disc !== undefined || GENERIC_STEM.test(name) || !isWholeBook)) {
    const author = book.author ?? (namesBook && !isNumbered ? parseBookName(name).author : undefined);
    const chapter = isNumbered || !namesBook ? position.chapter : undefined;
    return buildResult({ ...book, author, ...position, chapter, disc: disc ?? position.disc }, isExpected);
  }
  if (isWholeBook) return buildResult(parseBook(name, directories), isExpected);
  return buildResult(
    { ...parseBook(position.chapter ?? '', []), track: position.track, disc: position.disc },
    isExpected,
  );
}

function buildResult(properties: Omit<Properties, 'kind'>, isExpected: boolean): ParseResult {
  const { title, author } = properties;
  const certainty = title && author ? 'confident' : title && isExpected ? 'likely' : 'guess';
  return { kind: 'audiobook', ...properties, certainty };
}

/** Both halves of `Title - Author` can look like a person's name. The file is named after the title. */
function orderByFileName(book: Book, name: string, depth: number): Book {
  const { author, title } = book;
  const key = getTitleKey(name);
  const isReversed = depth === 1 && author && title && key === getTitleKey(author);
  return isReversed ? { ...book, author: title, title: author } : book;
}

/** True for `Author - Title` in the directory `Author`. */
function isAuthorPrefix(name: string, directory: string): boolean {
  const { author } = parseBookName(name);
  return author !== undefined && getTitleKey(author) === getTitleKey(directory) && !/\d\)?$/.test(name);
}

const isPartName = (name: string, { chapter }: Pick<Properties, 'chapter'>) =>
  !chapter ||
  /\b(?:chapter|part|pt|track|credits|prologue|epilogue)(?:\b|\d)|\d of \d|. - \d+ - /i.test(name);

function removeDiscDirectories(names: string[]): { directories: string[]; disc?: number } {
  const directories = names.filter(
    (name, index) =>
      !GENRE_DIRECTORIES.has(normalizePhrase(name)) &&
      !FORMAT_DIRECTORY.test(name) &&
      (index > 0 || name.length > 1),
  );
  const last = directories.pop();
  if (last === undefined) return { directories };
  const part = parseIndex(PART_DIRECTORY.exec(last)?.[1]);
  const { rest, disc } = part === undefined ? extractDisc(last) : { rest: '', disc: part };
  const repeatsParent =
    disc !== undefined && getTitleKey(directories.at(-1) ?? '').includes(getTitleKey(rest));
  return { directories: rest && !repeatsParent ? [...directories, rest] : directories, disc };
}

/** In an audiobook library the outermost directory is the author, and any others are series. */
function findAuthor(ancestors: string[], isExpected: boolean): string | undefined {
  const directory = ancestors.at(isExpected ? 0 : -1);
  return directory && parseAuthorDirectory(directory, isExpected);
}

/** Finds the number of a file. What remains without the book's title and author is the chapter title. */
function parseFileName(name: string, book: Book | undefined): Pick<Properties, 'disc' | 'track' | 'chapter'> {
  let text = name.replace(/\[[\dA-Z]{10}\]|[([](?:un)?abridged[)\]]/gi, '');
  for (const known of [book?.title, book?.author])
    if (known)
      text = text.replace(
        new RegExp(`(?<=^|- )${RegExp.escape(known)}(?=$| ?[-–(\\d]| (?:part|chapter|pt|cd|disc))`, 'gi'),
        '',
      );
  text = trimSeparators(text);
  const match = FILE_NUMBERS.values()
    .map((pattern) => pattern.exec(text))
    .find(Boolean);
  const chapter = trimSeparators(
    match ? text.replace(match[0], '').replace(/^(?:part|pt) \d+ -/i, '') : text,
  );
  return {
    disc: parseIndex(match?.groups?.disc),
    track: parseIndex(match?.groups?.track),
    chapter: GENERIC_STEM.test(chapter) ? undefined : chapter || undefined,
  };
}
