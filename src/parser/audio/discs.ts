import { normalizeSpaces, trimSeparators } from '../kinds/names.js';

const NUMBER_WORDS = 'one two three four five six seven eight nine ten'.split(' ');
const NUMBER = `(\\d{1,3}|(?<= )(?:${NUMBER_WORDS.join('|')}))(?: ?(?:of|/) ?\\d{1,3})?`;
const DISC_WORD = '(?:cd|dis[ck]|disco|disque|диск)[ .-]?';
/** Lidarr names a disc's directory after its MusicBrainz format. */
const MEDIUM =
  '(?:(?:enhanced|hybrid|copy control|data|8cm|blu-spec|shm|hq|hd|sa)[ -]?)*cd(?:-r)?|digital media|(?:\\d{1,2}\\W{0,2} ?)?vinyl|lp|cassette|tape|dvd(?:-audio)?|blu-ray|medium';

/** `CD2`, `Disc 2 - Live`, `Digital Media 02` */
const DISC_DIRECTORY = new RegExp(
  `^[([]?(?:${DISC_WORD}|(?:${MEDIUM})[ .-]?)${NUMBER}(?:[)\\]]?$| ?[-–(:[]|\\.? \\D)`,
  'i',
);
/** `Album CD2`, `Album (Disc 2: Live) (1984)` */
const DISC_LABEL = new RegExp(
  `[([]${DISC_WORD}${NUMBER}(?:(?::| -) [^()[\\]]*)?[)\\]]|(?<=[ ,.-])${DISC_WORD}${NUMBER}(?=$| [([])`,
  'i',
);

const toNumber = (text: string) => NUMBER_WORDS.indexOf(text.toLowerCase()) + 1 || Number(text);

/** Separates a disc number from a directory name or an album tag. `rest` is empty if that is all it has. */
export function extractDisc(name: string): { rest: string; disc?: number } {
  const text = normalizeSpaces(name);
  const wholeNumber = DISC_DIRECTORY.exec(text)?.[1];
  // `Disco 2000` has no match, but `Disco 80 Hits` must not be disc 80.
  if (wholeNumber && !/^disco \d\d/i.test(text)) return { rest: '', disc: toNumber(wholeNumber) };
  const [label, bracketed, trailing] = DISC_LABEL.exec(text) ?? [];
  const number = bracketed ?? trailing;
  if (!label || !number || /^disco \d\d/i.test(label)) return { rest: name };
  return { rest: trimSeparators(text.replace(label, '')).replace(/\.$/, ''), disc: toNumber(number) };
}
