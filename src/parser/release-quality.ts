import type { Properties } from '../contracts/properties.js';
import type { VersionLabels } from '../model/classification.js';
import { getStem } from './file-type.js';
import { getTitleKey } from './keys.js';

/** What the name of a video says about its quality, apart from the resolution. */
export interface ReleaseQuality {
  /** Higher for a better medium, such as Blu-ray. 0 if the name gives none. */
  mediumRank: number;
  isStandardDefinition: boolean;
  /** It replaces a faulty release: `PROPER`, `REPACK`, `03v2`. */
  isRevision: boolean;
}

/** Matches any of `alternatives` as a whole word. A space stands for an optional separator. */
const compileTags = (alternatives: string) =>
  new RegExp(`(?<![a-z\\d])(?:${alternatives.replaceAll(' ', '[ ._-]?')})(?![a-z\\d])`, 'i');

/** The year or episode number, which ends the title. */
const TITLE_END = /(?<=[^a-z\d])(?:(?:19|20)\d\d|s\d{1,4}e\d{1,4})(?![a-z\d])/i;
const RESOLUTION = compileTags('\\d{3,4}[pi]');

/** Worst first. */
const MEDIA = [
  'dvd(?:rip|r|5|9)?|vhs(?:rip)?|[sp]dtv|tv rip',
  'hdtv|hd rip',
  'web rip',
  'web dl|web(?! rip)',
  'blu ray|b[dr] rip|bd|hd dvd',
  '(?:bd|uhd)?remux',
].map(compileTags);
const STANDARD_DEFINITION = compileTags('dvd(?:rip|r|5|9)?|vhs(?:rip)?|[sp]dtv|xvid|divx');
const REVISION = compileTags('proper|repack\\d?|rerip');
/** `03v2`, `03 [v2]`. It precedes the tags, in the file name only. */
const FANSUB_REVISION = /(?:\d|\d ?[[(])v[2-9](?![a-z\d])[^/]*$/i;

const PRE_RELEASES = Object.entries({
  CAM: 'h[dq] (?:cam|ts|tc)|(?:cam|ts)(?:rip)?|tc|telesync|telecine|pre dvd(?:rip)?|pdvd',
  Screener: '(?:dvd|bd|web)?scr(?:eener)?|workprint|r5',
}).map(([label, tags]) => [label, compileTags(tags)] as const);

const STEREO = compileTags('3d');
const STEREO_FORMATS = Object.entries({
  '3D.HSBS': 'h(?:alf)? sbs|3d hsbs',
  '3D.HTAB': 'h(?:alf)? (?:ou|tab)|3d h(?:ou|tab)',
  '3D.FSBS': 'f(?:ull)? sbs',
  '3D.FTAB': 'full (?:ou|tab)|ftab',
}).map(([label, tags]) => [label, compileTags(tags)] as const);
/** These words are formats only beside `3D`: SBS is also a broadcaster. */
const AMBIGUOUS_STEREO_FORMATS = Object.entries({ '3D.SBS': 'sbs', '3D.TAB': 'ou|tab', '3D.MVC': 'mvc' }).map(
  ([label, tags]) => [label, compileTags(tags)] as const,
);

const WEB_ADDRESS = /^(?:www\.[\w-]+\.[a-z.]{2,8}|[\w-]+\.(?:com|org|net|info|to|cc|mx|ag|lt|am|me|io|tv))$/i;
const DOWNLOAD_CREDIT = /^(?:torrent[ ._-])?downloaded[ ._-]from[ ._-]/i;
const MAX_ADVERT_BYTES = 50 * 1024 * 1024;

/** Returns the text after the title in the file's name, or in its directory's if the file's has no such text. */
function getTagText(path: string): string {
  const [name = '', directory = ''] = path.split('/').slice(-2).reverse();
  const stem = getStem(name);
  const findTags = (text: string) => {
    const match = TITLE_END.exec(text) ?? RESOLUTION.exec(text);
    return match ? text.slice(match.index) : undefined;
  };
  return TITLE_END.test(stem)
    ? (findTags(stem) ?? '')
    : `${findTags(stem) ?? ''} ${findTags(directory) ?? ''}`;
}

export function parseReleaseQuality(path: string): ReleaseQuality {
  const text = getTagText(path);
  return {
    mediumRank: MEDIA.findLastIndex((pattern) => pattern.test(text)) + 1,
    isStandardDefinition: STANDARD_DEFINITION.test(text),
    isRevision: REVISION.test(text) || FANSUB_REVISION.test(path),
  };
}

/** Returns undefined for all but movies, since the title of an episode can contain any of the words. */
export function parseVersionLabels(path: string, properties: Properties): VersionLabels | undefined {
  if (properties.kind !== 'movie' || properties.extra || properties.discPath) return undefined;
  const text = getTagText(path);
  const findLabel = (labels: typeof PRE_RELEASES) => labels.find(([, pattern]) => pattern.test(text))?.[0];
  const isStereo = STEREO.test(text) && !STEREO.test(`${properties.title} ${properties.edition}`);
  const stereoFormat =
    findLabel(STEREO_FORMATS) ?? (isStereo ? (findLabel(AMBIGUOUS_STEREO_FORMATS) ?? '3D') : undefined);
  const preRelease = findLabel(PRE_RELEASES);
  return (stereoFormat ?? preRelease) ? { stereoFormat, preRelease } : undefined;
}

/** Detects a clip that is named after a website or the release group, and has only its directory's title. */
export function isAdvert(path: string, size: number, { title = '' }: Properties): boolean {
  if (size > MAX_ADVERT_BYTES) return false;
  const [name = '', directory = ''] = path.toLowerCase().split('/').slice(-2).reverse();
  const stem = getStem(name);
  const isGroupName = directory.endsWith(`-${stem}`) && TITLE_END.test(directory) && /^[a-z]\w+$/.test(stem);
  const isSiteName = WEB_ADDRESS.test(stem) || DOWNLOAD_CREDIT.test(stem);
  return (isGroupName || isSiteName) && !getTitleKey(stem).includes(getTitleKey(title));
}
