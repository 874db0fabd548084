import type { Location } from './location.js';

// Recognizes software, game assets and courses, whose names look like those of movies, episodes and tracks.

const PROGRAM_DIRECTORY = new RegExp(
  `/(?:${[
    'steamapps|steamlibrary|gog (?:games|galaxy)|epic games|origin games|ea games|xboxgames|riot games',
    'program files(?: \\(x86\\))?|programdata|drive_c|node_modules|site-packages|ps3_game',
    'streamingassets|[^/]+/[^/]+/content/(?:movies|audio)|[^/]+\\.app/contents|res/raw',
    '(?:assets|resources|gamedata)/(?:audio|bgm|cinematics|cutscenes|movies|music|sfx|sounds?|videos?)',
    'cutscenes|cinematics',
  ].join('|')})/`,
  'i',
);

const COURSE_VENDOR =
  /(?:^|[[(]|- ?)(?:udemy|coursera|pluralsight|lynda(?= ?-| com|$)|linkedin learning|skillshare|udacity|edx|domestika|packt(?:pub)?|o'?reilly(?= ?-|$)|frontend ?masters|egghead|cbt ?nuggets|codecademy|datacamp|khan academy|laracasts|zerotomastery|(?:free|desire|giga)(?:course|tutorial)\w*)\b|\budemy\b/i;
const COURSE_TITLE =
  /\b(?:(?:complete|full|video|online|beginners?|training|certification)\b.*\b(?:course|bootcamp|masterclass)|tutorials?|bookware|zero to (?:hero|mastery))\b/i;
const LESSON_NAME = /^(?:\d{1,3}\W+)?(?:lecture|lesson|lektion|vorlesung)\W*\d{1,3}\b/i;

const SOFTWARE_WORDS = new RegExp(
  `\\b(?:${[
    'x64|x86|amd64|arm64|aarch64|i[36]86|(?:32|64) ?bit|win(?:7|8|10|11|32|64|xp)|windows (?:\\d+|xp|vista|server)',
    'linux|ubuntu|[klx]ubuntu|debian|fedora|centos|rhel|opensuse|archlinux|linuxmint|manjaro|freebsd|proxmox|truenas',
    'macos|osx|vmware|esxi|netinst|(?:live|boot) ?cd|installer|setup|keygen|firmware|drivers|multilingual|preactivated',
    'microsoft|adobe|autodesk|autocad|matlab|visual (?:studio|basic)|sql server|office (?:pro\\w*|20\\d\\d|365)|v\\d+ \\d+|build \\d+',
    'ps[1-5xp]|xbox ?(?:360)?|wii ?u?|gamecube|dreamcast|pc ?(?:dvd|game)|goty|dlc|fitgirl|dodi|elamigos|gog',
  ].join(
    '|',
  )})\\b|-(?:codex|skidrow|reloaded|plaza|cpy|razor1911|flt|tenoke|rune|hoodlum|prophet|darksiders|empress)\\b|\\((?:usa|europe|japan)[,)]`,
  'i',
);
const VIDEO_DISC_WORDS = /\b(?:blu-?ray|bd(?:25|50|iso)|dvd[59r]|uhd|\d{3,4}[pi]|ntsc)\b/i;

const restoreSpaces = (name: string) => name.replace(/[._]/g, ' ');

export const isProgramDirectory = (path: string) => PROGRAM_DIRECTORY.test(`/${path}/`);

export function isCourseDirectory(name: string): boolean {
  const text = restoreSpaces(name);
  return COURSE_VENDOR.test(text) || COURSE_TITLE.test(text);
}

export const isLessonName = (stem: string) => LESSON_NAME.test(restoreSpaces(stem));

/** Returns true if the name of a disc image, or of its directory, is that of a program. */
export function isSoftwareImage(stem: string, { directories, category }: Location): boolean {
  const text = restoreSpaces(`${directories.at(-1) ?? ''} / ${stem}`);
  return category !== 'movies' && SOFTWARE_WORDS.test(text) && !VIDEO_DISC_WORDS.test(text);
}
