import { createWordMap, createWordSet } from '../tokens.js';

export interface Tag {
  /**
   * - `release`: never part of a title, so the title ends at the first one.
   * - `disc`: a release tag for a disc source, which is evidence of a movie.
   * - `broadcast`: a release tag for a TV or web source, which is evidence of an episode.
   * - `edition`: removed from the end of a movie title.
   * - `language`, `common`: also ordinary words, so removed only if case or position marks them as tags.
   */
  kind: 'release' | 'disc' | 'broadcast' | 'edition' | 'language' | 'common';
  edition?: string;
  resolution?: string;
}

const combineWords = (prefixes: string, suffixes: string): string =>
  [...createWordSet(prefixes)]
    .flatMap((prefix) => [...createWordSet(suffixes)].map((suffix) => prefix + suffix))
    .join(' ');

const RIP_SUFFIXES = 'rip mux rip-mux remux scr screener x264 x265';

const TAG_KINDS = createWordMap({
  disc: `blu-ray bd25 bd50 bdiso hd-dvd dvd dvdr dvd5 dvd9 remux hdlight 4klight mhd uhdremux
    ${combineWords('bd br blu-ray dvd hd-dvd uhd vhs ld', RIP_SUFFIXES)}`,
  broadcast: `hdtv ahdtv uhdtv pdtv sdtv ldtv dsr dvb web-dl web-hd webcap web-uhd
    ${combineWords('web web-dl hdtv ahdtv pdtv tv sat dvb ds dth', RIP_SUFFIXES)}`,
  release: `hdcam hdts hdtc telesync telecine
    workprint predvd ppv itunes-hd netflix-uhd amazon-hd amzn dsnp hmax atvp
    ${combineWords('hd dl vod ppv cam ts', RIP_SUFFIXES)}
    x264 x265 x266 h263 h264 h265 h266 hevc avc xvid divx av1 vp9 vc-1 mpeg2 mpeg4 mpg2 hi10 hi10p ma10p
    hdr10 hdr10plus dolby-vision dovi uhd fhd full-hd hfr ntsc secam mkv mp4 rmvb
    aac ac3 ac3d eac3 dts dts-hd truehd flac lpcm mp3 ddp dd5 dd2 dd7 dd51 vorbis
    vostfr vostf vost vosta subfrench truefrench swissgerman vff vfq vfi vf2 vof fastsub subforced multi-sub multi-subs
    multiple-subtitle dual-audio multi-audio hardsub hardsubs softsub esub esubs msub msubs korsub swesub nl-subs
    eng-sub eng-subs subbed dubbed dublado legendado subtitulado lektor napisy pldub plsub big5
    audio-latino vose vostr 3d-hsbs 3d-sbs 3d-hou half-sbs half-ou subita sub-ita subesp engsubs hebsub hebsubs nlsub rosub microhd
    repack rerip readnfo nfofix dirfix preair complete-series the-complete-series`,
  language: `english french german spanish italian russian japanese korean chinese dutch flemish swedish danish
    norwegian finnish polish czech hungarian turkish portuguese greek arabic hindi tamil telugu malayalam kannada
    bengali punjabi marathi thai vietnamese indonesian romanian ukrainian hebrew persian
    icelandic cantonese mandarin quebec nordic deutsch francais espanol castellano latino
    eng fre ger ita spa esp rus ukr jap jpn kor fr vf fr-en pt-br multi dual dl subs`,
  common: `web hd sd hq 4k hdr sdr bd br cam ts tc r5 r6 scr screener pal ws avi wmv atmos nf hulu sbs hsbs
    proper real internal limited complete custom festival retail stv doku docu dub sub vo om se dc pl nl hc md ld
    hybrid integrale convert`,
});

const ANNIVERSARIES = Array.from({ length: 20 }, (_, index) => `${5 * (index + 1)}th`).join(' ');

/** The display name of each edition, and its spellings in file names. */
const EDITIONS = createWordMap({
  "Director's Cut": 'directors-cut the-directors-cut director-cut directors-edition dir-cut',
  Extended: 'extended extended-cut extended-edition extended-version version-longue',
  Theatrical: 'theatrical theatrical-cut theatrical-edition theatrical-version kinofassung',
  Unrated: 'unrated unrated-cut unrated-edition',
  Uncut: 'uncut uncut-edition version-integrale',
  Uncensored: 'uncensored non-censuré version-non-censurée',
  Remastered: 'remastered remaster hd-remaster 4k-remaster 4k-remastered remastered-edition',
  Restored: 'restored-edition restored-version version-restaurée',
  IMAX: 'imax imax-edition',
  Criterion: 'criterion criterion-edition criterion-collection',
  'Final Cut': 'final-cut the-final-cut',
  'Alternate Cut': 'alternate-cut alternative-cut alternate-version alternative-version',
  'International Cut': 'international-cut international-version',
  'Special Edition': 'special-edition edition-speciale',
  "Collector's Edition": 'collectors-edition special-collectors-edition collector-edition edition-collector',
  'Ultimate Edition': 'ultimate-edition ultimate-cut',
  'Deluxe Edition': 'deluxe-edition',
  'Limited Edition': 'limited-edition',
  'Anniversary Edition': `anniversary-edition ${combineWords(ANNIVERSARIES, 'anniversary-edition')}`,
  'Open Matte': 'open-matte',
  'Fan Edit': 'fan-edit',
  Colorized: 'colorized colourised',
  Despecialized: 'despecialized despecialized-edition',
});

export const TAGS: ReadonlyMap<string, Tag> = new Map<string, Tag>([
  ...[...TAG_KINDS].map(([word, kind]) => [word, { kind }] as const),
  ...[...EDITIONS].map(([word, edition]) => [word, { kind: 'edition', edition }] as const),
  ['4k', { kind: 'common', resolution: '2160p' }],
  ['uhd', { kind: 'release', resolution: '2160p' }],
]);

/** The last word of an edition that is not in `EDITIONS`: `Moon Cut`. */
export const EDITION_SUFFIXES = createWordSet('cut edition version edit fassung');

/** A number with one of these units attached is a release tag: `700MB`, `10bit`. */
export const UNITS = createWordSet('mb gb mib gib bit bits fps kbps mbps ch');

/** Resolutions that are also written without the `p`. */
export const FRAME_HEIGHTS: ReadonlySet<number> = new Set([480, 576, 720, 1080, 2160]);

/** Prefixes that can be attached to a resolution: `BD1080p`. */
export const HEIGHT_PREFIXES = createWordSet('bd br hd m web');

/** Subtitle tags that occur mostly in anime releases, which use absolute episode numbers. */
export const FANSUB_TAGS = createWordSet('vostfr vosta fansub');

/** Languages whose releases put the language between the title and the year. */
export const LANGUAGES_BEFORE_YEAR = createWordSet('german');
