import { iso6392 } from 'iso-639-2';
import { getTitleKey } from './keys.js';

/** Native language names, and nonstandard codes that subtitle sites use. */
const LANGUAGE_ALIASES = {
  ar: 'العربية',
  cs: 'čeština cz',
  da: 'dansk dk',
  de: 'deutsch',
  el: 'greek ελληνικά gr',
  es: 'español castellano esp',
  'es-419': 'latino',
  fa: 'farsi',
  fi: 'suomi',
  fil: 'fil filipino',
  fr: 'français',
  he: 'עברית',
  hu: 'magyar',
  it: 'italiano',
  ja: '日本語 jp jap',
  ko: '한국어',
  nb: 'bokmål',
  nl: 'nederlands',
  no: 'norsk',
  pl: 'polski',
  pt: 'português',
  'pt-BR': 'brazilian pb pob ptbr',
  ro: 'română',
  ru: 'русский',
  sv: 'svenska',
  tr: 'türkçe',
  uk: 'українська',
  yue: 'yue cantonese',
  zh: '中文',
  'zh-Hans': 'chs zhs 简体 简体中文',
  'zh-Hant': 'cht zht 繁體 繁體中文',
};

/** Only languages with an ISO 639-1 code: the three-letter codes of the rest are often ordinary words. */
const TAG_BY_NAME = new Map<string, string>([
  ...iso6392.flatMap(({ name, iso6391, iso6392B, iso6392T = iso6392B }) =>
    iso6391 ? createTagEntries(iso6391, [iso6391, iso6392B, iso6392T, ...name.split('; ')]) : [],
  ),
  ...Object.entries(LANGUAGE_ALIASES).flatMap(([tag, names]) => createTagEntries(tag, names.split(' '))),
]);

const CODE_WITH_SUBTAG = /^([a-z]{2,3})[-_](?:([a-z]{2}|419)|han([st]))$/i;

/** Not language codes: `Let.It.Be` does not end in Italian and Belarusian. */
const CAPITALIZED_TWO_LETTERS = /^[A-Z][a-z]$/;

/** Returns the BCP 47 tag for a code or name: `en` for `eng` or `English`, `pt-BR` for `pt_br`. */
export function getLanguageTag(word: string): string | undefined {
  const [, code, region, script] = CODE_WITH_SUBTAG.exec(word) ?? [];
  if (!code) return CAPITALIZED_TWO_LETTERS.test(word) ? undefined : TAG_BY_NAME.get(getTitleKey(word));
  const language = TAG_BY_NAME.get(code.toLowerCase());
  if (!language || language.includes('-')) return language;
  return `${language}-${region?.toUpperCase() ?? `Han${script?.toLowerCase()}`}`;
}

function createTagEntries(tag: string, names: string[]): [string, string][] {
  return names.map((name) => [getTitleKey(name), tag]);
}
