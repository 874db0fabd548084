import { SUBTITLE_FLAGS, type SubtitleFlag, type SubtitleLabels } from '../../model/sidecar-role.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { getNameKey } from '../keys.js';
import { getLanguageTag } from '../language.js';

/** One way to split the name of a subtitle or audio track into the video's stem, which may be empty, and labels. */
export interface LabeledName {
  stem: string;
  labels: SubtitleLabels;
  /** The words after the stem that are no labels, such as the name of a dubbing studio. */
  title?: string;
}

const FLAG_BY_WORD = new Map<string, SubtitleFlag>([
  ...SUBTITLE_FLAGS.map((flag) => [flag, flag] as const),
  ['foreign', 'forced'],
  ['cc', 'sdh'],
  ['hoh', 'sdh'],
  ...['signs', 'forzado', 'forzados', 'forzati', 'forcé', 'надписи', 'форсированные'].map(
    (word) => [word, 'forced'] as const,
  ),
]);
const IGNORED_LABELS = new Set(['full', 'sub', 'subs', 'subtitle', 'subtitles', 'und', 'utf8', 'полные']);
/** What release groups write instead of a language code. A bilingual Chinese subtitle is labeled as Chinese. */
const LANGUAGE_BY_LABEL = new Map(
  Object.entries({
    'zh-Hans': 'simplified sc gb jpsc scjp 简 简中 简日 简英 简体双语 简日双语 简英双语 中英 中英双语',
    'zh-Hant': 'traditional tc big5 jptc tcjp 繁 繁中 繁日 繁英 繁体 繁日雙語 繁英雙語',
    en: 'англ английский английские английская',
    ru: 'рус русские русская',
    uk: 'укр украинский украинские українські',
  }).flatMap(([tag, labels]) => labels.split(' ').map((label) => [label, tag])),
);
const MAX_LABEL_COUNT = 5;
const SEPARATORS = ' ._-,()[]&+';
const LAST_WORD = /[^ ._,()[\]&+-]{1,20}$/;
const LAST_LANGUAGE_TAG = /(?<![^ ._,([-])[a-z]{2,3}[-_][a-z\d]{2,4}$/i;

const LATIN_AMERICA = /\blatin[ ._]?american?\b/i;
const MAX_FREE_TEXT_SPLITS = 8;
const FREE_TEXT_START = /[._]| - | (?=[([])/g;
/** After a video's stem, these words name another video. */
const OTHER_VIDEO =
  /\b(?:(?:19|20)\d\d|(?:s\d+)?e\d+|(?:cd|dis[ck]|part|pt) ?\d+|trailer|teaser|sample|featurette|making|extras?)\b/i;

const getLabelLanguage = (word: string) => LANGUAGE_BY_LABEL.get(word.toLowerCase()) ?? getLanguageTag(word);

export const splitWords = (text: string) => text.split(/[ ._,()[\]{}&+-]+/).filter(Boolean);

export function isLabel(word: string): boolean {
  const key = getNameKey(word);
  return (
    FLAG_BY_WORD.has(key) ||
    IGNORED_LABELS.has(key) ||
    parseTrackNumber(word) !== undefined ||
    getLabelLanguage(word) !== undefined
  );
}

/** Splits a name such as `Show.S01E01.Studio.rus`, longest stem first. A stem without a number is too ambiguous. */
export function splitAtFreeText(name: string): LabeledName[] {
  const indexes = name
    .matchAll(FREE_TEXT_START)
    .map(({ index }) => index)
    .toArray();
  return indexes
    .slice(-MAX_FREE_TEXT_SPLITS)
    .toReversed()
    .flatMap((index) => {
      const [stem, text] = [name.slice(0, index), name.slice(index + 1)];
      const continuesNumber = /^\d/.test(text) && /(?<![\de])\d{1,3}$/i.test(stem);
      if (!/\d/.test(stem) || continuesNumber || OTHER_VIDEO.test(text.replaceAll('_', ' '))) return [];
      const trailing = splitLabels(text).findLast(({ labels }) => labels.track === undefined) as LabeledName;
      const words = splitWords(trailing.stem);
      const leading = parseLabels(
        words.splice(
          0,
          Math.max(
            words.findIndex((word) => !isLabel(word)),
            0,
          ),
        ),
      );
      return { stem, labels: { ...leading, ...trailing.labels }, title: words.join(' ') };
    });
}

/** Returns every possible split, longest stem first, because any label could be part of the title. */
export function splitLabels(name: string): LabeledName[] {
  const splits: LabeledName[] = [{ stem: name, labels: {} }];
  const words: string[] = [];
  let rest = name.replace(LATIN_AMERICA, 'latino');
  while (words.length < MAX_LABEL_COUNT) {
    rest = trimTrailing(SEPARATORS, rest);
    const word = findLastLabel(rest);
    if (!word) break;
    words.unshift(word);
    rest = rest.slice(0, -word.length);
    // A closing bracket before the label belongs to the video's name: `Heat (1995).en`.
    splits.push({ stem: trimTrailing(' ._-,([', rest), labels: parseLabels(words) });
  }
  return splits.filter(({ stem, labels }) => labels.track === undefined || isTrackNumber(stem, labels));
}

/** 2 is a track number in `Rocky.1976.2.en` and `2_English`, but not in `Rocky.2.en` or `Title.2019.2`. */
function isTrackNumber(stem: string, { language }: SubtitleLabels): boolean {
  return stem === '' || (language !== undefined && /\d/.test(stem));
}

function findLastLabel(text: string): string | undefined {
  const tail = text.slice(-32);
  const languageTag = LAST_LANGUAGE_TAG.exec(tail)?.[0];
  if (languageTag && !/[-_](?:hi|cc)$/i.test(languageTag) && getLanguageTag(languageTag)) return languageTag;
  const word = LAST_WORD.exec(tail)?.[0];
  return word && isLabel(word) ? word : undefined;
}

export function parseLabels(words: string[]): SubtitleLabels {
  const languages = words.flatMap((word) => getLabelLanguage(word) ?? []);
  const presentFlags = new Set(words.map((word) => FLAG_BY_WORD.get(getNameKey(word))));
  // `hi` means Hindi on its own, and "hearing impaired" after another language.
  if (languages.length > 1 && words.some((word) => word.toLowerCase() === 'hi') && languages[0] !== 'hi') {
    presentFlags.add('sdh');
    languages.splice(languages.lastIndexOf('hi'), 1);
  }
  const flags = SUBTITLE_FLAGS.filter((flag) => presentFlags.has(flag));
  return omitUndefined({
    language: languages.find((tag) => tag.includes('-')) ?? languages.at(-1),
    flags: flags.length > 0 ? flags : undefined,
    track: words.map(parseTrackNumber).find((track) => track !== undefined),
  });
}

function parseTrackNumber(word: string): number | undefined {
  const digits = /^(?:track)?(\d{1,2})$/i.exec(word)?.[1];
  return digits ? Number(digits) : undefined;
}

function trimTrailing(characters: string, text: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}
